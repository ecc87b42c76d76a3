package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// bench is one run of the whole benchmark.
type bench struct {
	config
	ctx                        context.Context
	self, folder               string
	window, floor, newestFloor func() (program string, err error)
}

// trial is the timing of one served site.
type trial struct {
	*bench
	site
	scratch string
	rows    []*row
	// These are made when a row first needs them. The library's run 1 is the site as it is, and its
	// run 2 the site with some pages moved.
	allURLs   func() digest
	library   func() (path string, err error)
	secondRun func() error
}

// row is one command on one site.
type row struct {
	feature
	peer       bool
	runs, done int // a benchmark that is stopped does fewer than it planned
	samples    figures
}

// benchmark times every site in turn. A row that fails is left out of the tables, and is an error
// at the end, so that it does not cost the other figures.
func benchmark(ctx context.Context, c config, out io.Writer) (err error) {
	b := &bench{config: c, ctx: ctx}
	if b.cli, err = exec.LookPath(c.cli); err != nil {
		return err
	}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.folder, err = os.MkdirTemp("", "sitecensus-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	b.window = b.lazyBuild("ui.test", "test", "-c", "-tags", "ci", "sitecensus/ui")
	b.floor = b.lazyBuild("floor", "build", "-modfile", c.floorModule, floorPackage)
	b.newestFloor = b.lazyBuild("newest-floor", "build", floorPackage)
	r, started := report{config: c, results: map[string]result{}}, time.Now()
	var failures []error
	for _, group := range groups() {
		var trials []*trial
		for _, s := range group {
			if rows := b.rowsOf(s); rows != nil {
				trials = append(trials, &trial{bench: b, site: site{shape: s.scaled(c.scale), seed: b.seed}, rows: rows})
			}
		}
		if trials != nil && ctx.Err() == nil {
			failures = append(failures, b.timeSites(trials))
		}
		for _, t := range trials {
			r.add(t.shape, t.rows)
		}
	}
	if failures == nil {
		return errors.New("no row is left to time; -help says how rows are named")
	}
	r.floorLibrary, r.newestLibrary = unpackerOf(b.floor), unpackerOf(b.newestFloor)
	r.write(out, time.Since(started))
	return errors.Join(failures...)
}

// groups lists the sites that take turns. Those whose times are compared must share the machine's moods.
func groups() (all [][]shape) {
	for _, s := range shapes {
		if s.name == "huge" {
			all[len(all)-1] = append(all[len(all)-1], s)
		} else {
			all = append(all, []shape{s})
		}
	}
	return all
}

// rowsOf lists the floor and the wanted rows of a site, or nothing.
func (b *bench) rowsOf(s shape) (rows []*row) {
	for _, f := range featuresOf(s) {
		if !b.wants(s.name + "/" + f.name) {
			continue
		}
		runs := b.runs
		if s.name == "many" || s.name == "huge" && f.name != mapping.name {
			runs = (runs + 1) / 2
		}
		rows = append(rows, &row{feature: f, runs: runs})
		for _, p := range b.peers {
			if f.name == mapping.name && slices.Contains(p.shapes, s.name) {
				rows = append(rows, &row{feature: p.feature(), peer: true, runs: runs})
			}
		}
	}
	if rows == nil {
		return nil
	}
	if s.twist == http2 && (runtime.GOOS == "windows" || runtime.GOOS == "darwin") {
		log.Print("https is left out: programs ignore SSL_CERT_FILE on this system")
		return nil
	}
	floor := &row{feature: flooring, runs: b.runs}
	if s.latency > 0 { // a floor that the network decides hardly varies
		floor.runs = rows[0].runs
	}
	if s.gzipped && s.floors > 0 {
		rows = slices.Insert(rows, 0, &row{feature: newestFlooring, runs: floor.runs})
	}
	return slices.Insert(rows, 0, floor)
}

func (p peer) feature() feature {
	return feature{name: filepath.Base(p.command[0]), measure: func(t *trial) (figures, error) {
		var command []string
		for _, word := range p.command {
			command = append(command, strings.ReplaceAll(word, "{}", t.origin))
		}
		return t.checked(wholeLine, t.allURLs(), command...)
	}}
}

// timeSites lets the rows take turns, so that they share the machine's noise.
func (b *bench) timeSites(trials []*trial) error {
	for _, t := range trials {
		end, err := t.begin()
		if err != nil {
			return err
		}
		defer end()
	}
	var failures []error
	for turn := range b.runs {
		for _, t := range trials {
			for _, r := range t.rows {
				// A row with fewer runs spreads them over the turns.
				if turn*r.runs%b.runs < r.runs && b.ctx.Err() == nil {
					failures = append(failures, t.time(r))
				}
			}
		}
	}
	return cmp.Or(b.ctx.Err(), errors.Join(failures...))
}

// begin serves the site, and makes its folder.
func (t *trial) begin() (end func(), err error) {
	t.allURLs = sync.OnceValue(func() digest { return digestOf(t.urlsWhere(always)) })
	t.library = sync.OnceValues(func() (string, error) { return t.file("saved.db"), t.saveMap(t.file("saved.db")) })
	t.secondRun = sync.OnceValue(t.saveChurnedRun)
	if t.scratch, err = os.MkdirTemp(t.folder, t.name); err != nil {
		return nil, err
	}
	log.Printf("%s: making %s URLs", t.name, number(t.urls()))
	stop, err := t.startServer()
	return func() {
		stop()
		_ = os.RemoveAll(t.scratch)
	}, err
}

func (t *trial) time(r *row) error {
	taken, err := r.measure(t)
	if err != nil {
		r.runs, r.samples = 0, nil
		log.Printf("%s/%s: failed", t.name, r.name)
		return fmt.Errorf("%s/%s: %w", t.name, r.name, err)
	}
	r.samples, r.done = append(r.samples, taken...), r.done+1
	log.Printf("%s/%s: %.3f s", t.name, r.name, taken.worstMedian().seconds)
	return nil
}

func (t *trial) startServer() (stop func(), err error) {
	server := exec.CommandContext(t.ctx, t.self, "-serve", t.name,
		"-scale", fmt.Sprint(t.scale), "-seed", fmt.Sprint(t.seed), "-cert", t.certificate())
	server.Stderr = os.Stderr
	printed, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		stop()
		return nil, fmt.Errorf("the site %s did not start: %w", t.name, err)
	}
	t.origin = strings.TrimSpace(line)
	return stop, nil
}

func (t *trial) file(name string) string { return filepath.Join(t.scratch, name) }
func (t *trial) output() string          { return filepath.Join(t.folder, "output") }
func (t *trial) certificate() string     { return t.file("certificate.pem") }
