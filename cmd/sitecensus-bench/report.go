package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// result is the medians of a row.
type result struct {
	sample
	runs int
}

type peerResult struct {
	result
	site, name string
}

// report turns results into tables. A row that was not timed has the zero result, and figures that
// depend on it stay blank.
type report struct {
	config
	results map[string]result // by row name
	rivals  []peerResult
	// These are what the floor unpacks with, and what SiteCensus does.
	floorLibrary, newestLibrary string
}

func (r *report) add(s shape, rows []*row) {
	for _, row := range rows {
		medians := result{row.samples.worstMedian(), row.done}
		switch {
		case row.samples == nil:
		case row.peer:
			r.rivals = append(r.rivals, peerResult{medians, s.name, row.name})
		default:
			r.results[s.name+"/"+row.name] = medians
		}
	}
}

func (r *report) write(out io.Writer, took time.Duration) {
	fmt.Fprintf(out, "%s. Medians; seed %d; %s in all.\n", machine(), r.seed, took.Round(time.Second))
	fmt.Fprintf(out, "A floor is the time to only download and unpack the same site in the same run, with %s.\n", r.floorLibrary)
	if !r.cold {
		fmt.Fprintln(out, "Memory was touched before each timed run; -cold leaves that out.")
	}
	if r.scale != 1 {
		fmt.Fprintf(out, "**A trial on sites shrunk to %g of their size: no target is judged.**\n", r.scale)
	}
	for _, t := range []table{r.maps(), r.peerMaps(), r.onBulk(), r.onOtherSizes(), r.untuned()} {
		t.write(out)
	}
}

func (r *report) maps() table {
	t := table{title: "Mapping", header: "Site | URLs | Runs | Floor s | Seconds | Floors | Target | CPU s | Peak MiB | Target"}
	for _, s := range shapes {
		if m, timed := r.results[s.name+"/map"]; timed && s.floors > 0 {
			floors := r.floors(s.name, m)
			t.add(append(r.mapCells(s, m), r.verdict(floors, s.floors), fixed(m.cpuSeconds, 2), fixed(m.peakMiB, 0), r.verdict(m.peakMiB, s.peakMiB))...)
			if newest := r.results[s.name+"/newest-floor"].seconds; newest > 0 {
				t.note("`%s` takes %.2f times the %.3f s of a floor with %s.", s.name, m.seconds/newest, newest, r.newestLibrary)
			}
		}
	}
	return t
}

func (r *report) untuned() table {
	t := table{title: "Mapping other inputs", header: "Site | URLs | Runs | Floor s | Seconds | Floors | CPU s | Peak MiB"}
	for _, s := range shapes {
		if m, timed := r.results[s.name+"/map"]; timed && s.floors == 0 {
			t.add(append(r.mapCells(s, m), fixed(m.cpuSeconds, 2), fixed(m.peakMiB, 0))...)
		}
	}
	return t
}

func (r *report) mapCells(s shape, m result) []string {
	return []string{
		"`" + s.name + "`: " + s.about, number(s.scaled(r.scale).urls()), number(m.runs),
		fixed(r.results[s.name+"/floor"].seconds, 3), fixed(m.seconds, 3), fixed(r.floors(s.name, m), 2),
	}
}

func (r *report) peerMaps() table {
	t := table{title: "Peers", header: "Site | Peer | Runs | Seconds | Floors | CPU s | Peak MiB | Its time over ours"}
	for _, p := range r.rivals {
		t.add("`"+p.site+"`", p.name, number(p.runs), fixed(p.seconds, 3), fixed(r.floors(p.site, p.result), 2),
			fixed(p.cpuSeconds, 2), fixed(p.peakMiB, 0), fixed(ratio(p.seconds, r.results[p.site+"/map"].seconds), 2))
	}
	return t
}

func (r *report) onBulk() table {
	t := table{title: "Features on `bulk`", header: "Feature | Runs | Seconds | Floors | Target | CPU s | Peak MiB"}
	for _, f := range features {
		if m, timed := r.results["bulk/"+f.name]; timed {
			floors := r.floors("bulk", m)
			t.add(f.label+worstPart(m), number(m.runs), fixed(m.seconds, 3), fixed(floors, 2), r.verdict(floors, f.floors), fixed(m.cpuSeconds, 2), fixed(m.peakMiB, 0))
		}
	}
	for _, site := range []string{"bulk", "huge"} {
		if size := r.results[site+"/save"].bytesAURL; size > 0 {
			t.note("Bytes a URL in the library file, on `%s`: %.1f. Target: %s.", site, size, r.verdict(size, mostBytesAURL))
		}
	}
	for _, site := range []string{"bulk", "rich"} {
		audit := r.results[site+"/audit"]
		if maps := ratio(audit.seconds, r.results[site+"/map"].seconds); maps > 0 {
			t.note("`audit` on `%s`: %.3f s, or %.2f floors, and %.2f times its map. Target: %s.", site, audit.seconds, r.floors(site, audit), maps, r.verdict(maps, mostMapsAnAudit))
		}
	}
	return t
}

func (r *report) onOtherSizes() table {
	t := table{title: "Features on `huge` and on 300 URLs", header: "Feature | Runs on `huge` | Seconds | Times `bulk` | Target | CPU s | Peak MiB | Target | 300 URLs, ms"}
	for _, f := range features {
		huge, tiny := r.results["huge/"+f.name], r.results["tiny/"+f.name]
		if huge.runs+tiny.runs == 0 {
			continue
		}
		times, mostMiB := ratio(huge.seconds, r.results["bulk/"+f.name].seconds), 0.0
		if strings.HasPrefix(f.name, "window") {
			mostMiB = mostWindowMiB
		}
		t.add(f.label+worstPart(huge), fixed(float64(huge.runs), 0), fixed(huge.seconds, 2), fixed(times, 1), r.verdict(times, mostTimesBulk),
			fixed(huge.cpuSeconds, 2), fixed(huge.peakMiB, 0), r.verdict(huge.peakMiB, mostMiB), fixed(tiny.seconds*1000, 1))
	}
	return t
}

func worstPart(m result) string {
	if m.part == "" {
		return ""
	}
	return " (worst: `" + m.part + "`)"
}

func (r *report) floors(site string, m result) float64 {
	return ratio(m.seconds, r.results[site+"/floor"].seconds)
}

func (r *report) verdict(value, target float64) string {
	switch {
	case value == 0 || target == 0:
		return ""
	case r.scale != 1:
		return fmt.Sprintf("%.4g", target)
	case value <= target:
		return fmt.Sprintf("%.4g, met", target)
	}
	return fmt.Sprintf("%.4g, **missed**", target)
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func fixed(value float64, decimals int) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func machine() string {
	name := fmt.Sprintf("%d cores, %s/%s, %s", runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
	processors, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(processors); model != nil {
		return string(model[1]) + ", " + name
	}
	return name
}

type table struct {
	title, header string
	rows, notes   []string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, strings.Join(cells, " | ")) }

func (t *table) note(format string, values ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, values...))
}

func (t *table) write(out io.Writer) {
	if t.rows != nil {
		fmt.Fprintf(out, "\n## %s\n\n| %s |\n|---|%s\n| %s |\n", t.title, t.header,
			strings.Repeat("--:|", strings.Count(t.header, "|")), strings.Join(t.rows, " |\n| "))
	}
	if t.notes != nil {
		fmt.Fprintf(out, "\n- %s\n", strings.Join(t.notes, "\n- "))
	}
}
