package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
)

// A feature is something to time on a site.
type feature struct {
	name, label string
	floors      float64 // the target on bulk
	measure     func(*trial) (figures, error)
}

const (
	mostTimesBulk   = 12 // how much longer a feature may take on huge
	mostBytesAURL   = 35
	mostMapsAnAudit = 2
	mostWindowMiB   = 2048
	includePattern  = `/(products|blog|docs)/`
	excludePattern  = `-(winter|summer)-\d+$`
	searchText      = "leather jacket"
)

var mapping = feature{name: "map", measure: func(t *trial) (figures, error) {
	return t.checked(wholeLine, t.allURLs(), t.mapCommand()...)
}}

var features = []feature{
	{"save", "`map --save`", 4.5, (*trial).save},
	{"patterns", "`map --include --exclude`", 4.5, func(t *trial) (figures, error) {
		return t.checked(wholeLine, digestOf(t.urlsWhere(passesPatterns)), t.mapCommand("--include", includePattern, "--exclude", excludePattern)...)
	}},
	{"search", "`map --search`", 4.5, func(t *trial) (figures, error) {
		return t.checked(wholeLine, digestOf(t.urlsWhere(t.passesSearch())), t.mapCommand("--search", searchText)...)
	}},
	{"export-csv", "`export` as CSV", 4, func(t *trial) (figures, error) {
		return t.onSaved(firstCell, t.allURLs(), "export", "1", "--format", "csv")
	}},
	{"export-json", "`export` as JSON", 4, func(t *trial) (figures, error) {
		return t.onSaved(linkOfJSON, t.allURLs(), "export", "1", "--format", "json")
	}},
	{"audit", "`audit`", 4, (*trial).audit},
	{"compare", "`compare`, 5% of pages moved", 4, (*trial).compare},
	{"import", "`import` of a CSV", 6, (*trial).importList},
	{"window-map", "Window: Map to the saved run", 6, (*trial).mapInWindow},
	{"window-open", "Window: open a run", 1.5, inWindow("BenchmarkOpen")},
	{"window-sort", "Window: sort", 1.5, inWindow("BenchmarkSort")},
	{"window-overview", "Window: sections and charts", 1.5, inWindow("BenchmarkOverview")},
	{"window-keystroke", "Window: a keystroke", 0.25, inWindow("BenchmarkKeystroke")},
	{"window-start", "Window: first paint, 200 runs", 2.5, inWindow("BenchmarkStart")},
}

// featuresOf lists what is timed on a site.
func featuresOf(s shape) []feature {
	return append([]feature{mapping}, slices.DeleteFunc(slices.Clone(features), func(f feature) bool {
		switch s.name {
		case "bulk", "huge", "tiny":
			return false
		case "rich":
			return f.name != "audit"
		}
		return true
	})...)
}

// passesPatterns says without a regular expression what includePattern and excludePattern keep.
func passesPatterns(_ int, url string) bool {
	stem := strings.TrimRight(url, "0123456789")
	return (strings.Contains(url, "/products/") || strings.Contains(url, "/blog/") || strings.Contains(url, "/docs/")) &&
		!strings.HasSuffix(stem, "-winter-") && !strings.HasSuffix(stem, "-summer-")
}

// passesSearch also looks at the home page's menu, whose texts become the titles of their pages.
func (s site) passesSearch() func(int, string) bool {
	first, second, _ := strings.Cut(searchText, " ")
	titles, _ := s.menu()
	return func(n int, text string) bool {
		if n > 0 && n < len(titles) {
			text += " " + titles[n]
		}
		return strings.Contains(text, first) || strings.Contains(text, second)
	}
}

func (t *trial) mapCommand(flags ...string) []string {
	command := append([]string{t.cli, "map", "--allow-private"}, flags...)
	if t.unlisted {
		command = append(command, "--rate", "0", "--max-pages", fmt.Sprint(t.urls()))
	}
	if t.twist == manyHosts { // whatever is asked of those hosts stays on this machine
		command = append(command, "--scope", "any", "--connect-to", strings.TrimPrefix(t.origin, "http://"))
	}
	return append(command, t.origin)
}

// saveMap adds a run of the site to a library.
func (t *trial) saveMap(library string) error {
	_, err := t.run(job{command: t.mapCommand("--save", "--library", library)})
	return err
}

func (t *trial) onSaved(pick picker, want digest, args ...string) (figures, error) {
	library, err := t.library()
	if err != nil {
		return nil, err
	}
	return t.checked(pick, want, append([]string{t.cli, "--library", library}, args...)...)
}

// checkSaved checks the only run of a library.
func (t *trial) checkSaved(library string) error {
	_, err := t.runChecked(job{command: []string{t.cli, "export", "1", "--library", library}}, wholeLine, t.allURLs())
	return err
}

func (t *trial) save() (figures, error) {
	library := t.file("new.db")
	defer os.Remove(library)
	result, err := t.checked(wholeLine, t.allURLs(), t.mapCommand("--save", "--library", library)...)
	if err != nil {
		return nil, err
	}
	file, err := os.Stat(library)
	if err != nil {
		return nil, err
	}
	result[0].bytesAURL = float64(file.Size()) / float64(t.urls())
	return result, t.checkSaved(library)
}

func (t *trial) audit() (figures, error) {
	want := []string{"0 errors, 0 warnings and 0 notices"}
	if t.twist == alternates { // the one fault of any of these sites
		want = []string{"0 errors, 1 warning and 0 notices", "hreflang-no-self " + number(t.urls())}
	}
	return t.onSaved(auditCounts, digestOf(slices.Values(want)), "audit", "1")
}

func (t *trial) compare() (figures, error) {
	if err := t.secondRun(); err != nil {
		return nil, err
	}
	return t.onSaved(changeRecord, digestOf(t.changes), "compare", "1", "2", "--format", "csv")
}

func (t *trial) saveChurnedRun() error {
	library, err := t.library()
	if err != nil {
		return err
	}
	if err := t.toggleChurn(); err != nil {
		return err
	}
	if err := t.saveMap(library); err != nil {
		return err
	}
	return t.toggleChurn()
}

func (t *trial) toggleChurn() error {
	response, err := http.Get(t.origin + churnPath)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (t *trial) importList() (figures, error) {
	list, library := t.file("list.csv"), t.file("new.db")
	defer os.Remove(list)
	defer os.Remove(library)
	if err := t.writeList(list); err != nil {
		return nil, err
	}
	result, err := t.run(job{command: []string{t.cli, "import", "--library", library, list}, warm: true})
	if err != nil {
		return nil, err
	}
	return result, t.checkSaved(library)
}

// writeList writes the site's URLs with the columns of Search Console's table of pages.
func (t *trial) writeList(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w := bufio.NewWriterSize(file, 1<<16)
	fmt.Fprintln(w, "Top pages,Clicks,Impressions,CTR,Position")
	for n := range t.urls() {
		fmt.Fprintf(w, "%s,%d,%d,%d.%02d%%,%d.%d\n", t.url(n), n%97, n%9973, n%11, n%89, 1+n%61, n%7)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return file.Sync() // or the import would wait for the disk to take its input
}
