// Command sitecensus-bench times SiteCensus on generated sites that it serves on loopback, checks
// every result against the site, and prints the figures as Markdown.
//
// It imports nothing of the product: the truth must not come from the code under test.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
)

const usage = `Usage: sitecensus-bench -cli FILE [flags], from the root of the project

Rows are named SITE/FEATURE, such as bulk/map, huge/export-csv or tiny/window-sort.
Sites: %s.

`

type config struct {
	cli, floorModule string
	cold             bool
	runs             int
	only, skip       *regexp.Regexp
	scale            float64
	seed             uint64
	peers            []peer
}

// peer is another mapper, which prints a site's URLs a line each.
type peer struct{ shapes, command []string }

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		log.Fatal("sitecensus-bench: ", err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var c config
	flags := flag.NewFlagSet("sitecensus-bench", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprintf(flags.Output(), usage, shapeNames())
		flags.PrintDefaults()
	}
	flags.StringVar(&c.cli, "cli", "", "the sitecensus-cli `FILE` to time")
	flags.IntVar(&c.runs, "runs", 5, "runs of each row; the slowest rows get half of them")
	flags.Func("only", "time only the rows whose names match this `REGEX`", compileInto(&c.only))
	flags.Func("skip", "leave out the rows whose names match this `REGEX`", compileInto(&c.skip))
	flags.Float64Var(&c.scale, "scale", 1, "shrink the sites to this share, for a quick trial")
	flags.Uint64Var(&c.seed, "seed", 1, "another seed gives other URLs")
	flags.Func("peer", "also time `'SITE,SITE=COMMAND {}'`, where {} is the site's address; may be repeated", c.addPeer)
	flags.StringVar(&c.floorModule, "floor-mod", pinnedModule, "the module `FILE` to build the floor with")
	flags.BoolVar(&c.cold, "cold", false, "do not touch memory before each run; docs/performance.md says why that is done")
	served := flags.String("serve", "", "only serve this `SITE`, and print its address")
	certificate := flags.String("cert", "", "with -serve https, the `FILE` to write the certificate to, for SSL_CERT_FILE")
	touched := flags.Int("touch", 0, "only write to this many `BYTES` of memory")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	case c.runs < 1 || !(c.scale > 0 && c.scale <= 1):
		return errors.New("-runs must be at least 1, and -scale above 0 and at most 1")
	case *touched > 0:
		touch(*touched)
		return nil
	case *served != "":
		of, err := shapeNamed(*served)
		if err != nil {
			return err
		}
		return serve(ctx, site{shape: of.scaled(c.scale), seed: c.seed}, *certificate, out)
	case c.cli == "":
		return errors.New("-cli must name the program to time; make bench builds it")
	}
	return benchmark(ctx, c, out)
}

func compileInto(pattern **regexp.Regexp) func(string) error {
	return func(text string) (err error) {
		*pattern, err = regexp.Compile(text)
		return err
	}
}

func (c *config) addPeer(text string) error {
	names, command, _ := strings.Cut(text, "=")
	if !strings.Contains(command, "{}") {
		return errors.New("write it as 'bulk,rich=COMMAND {}'")
	}
	added := peer{strings.Split(names, ","), strings.Fields(command)}
	for _, name := range added.shapes {
		if _, err := shapeNamed(name); err != nil {
			return err
		}
	}
	c.peers = append(c.peers, added)
	return nil
}

func (c *config) wants(row string) bool {
	return (c.only == nil || c.only.MatchString(row)) && (c.skip == nil || !c.skip.MatchString(row))
}
