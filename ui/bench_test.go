package ui

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/natefinch/atomic"

	"sitecensus/engine/census"
	"sitecensus/engine/jobs"
	"sitecensus/engine/options"
	"sitecensus/engine/query/querytest"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
	"sitecensus/store"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
	"sitecensus/ui/look/looktest"
	"sitecensus/ui/tabs"
)

// cmd/sitecensus-bench runs these benchmarks by name, each in a process of its own, and sets these
// variables. Without them, the benchmarks make a small site and a library for themselves.
const (
	benchSiteVariable    = "SITECENSUS_BENCH_SITE"
	benchLibraryVariable = "SITECENSUS_BENCH_LIBRARY" // its run 1 is a map of the site; BenchmarkMap makes it
)

func benchSite(b *testing.B) string {
	if address := os.Getenv(benchSiteVariable); address != "" {
		return address
	}
	var sitemap string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/sitemap.xml" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, sitemap)
	}))
	b.Cleanup(server.Close)
	var urls []string
	for n := range 20_000 {
		urls = append(urls, fmt.Sprintf("%s/%s/%s-%d", server.URL, []string{"blog", "shop/coats"}[n%2], []string{"leather", "linen", "jacket"}[n%3], n))
	}
	sitemap = urlset(urls...)
	return server.URL
}

func benchLibrary(b *testing.B) string {
	if path := os.Getenv(benchLibraryVariable); path != "" {
		return path
	}
	path := filepath.Join(b.TempDir(), "library.db")
	s := newStopwatch(b, path)
	s.prepareMap(benchSite(b))()
	s.shutDown()
	return path
}

// stopwatch is a window whose UI thread wakes as soon as there is work, as the real one does.
type stopwatch struct {
	analyst
	b     *testing.B
	calls chan func()
}

func newStopwatch(b *testing.B, library string) *stopwatch {
	jobs.TuneMemory()
	calls, app := make(chan func(), 1024), looktest.Start(b)
	look.Redirect(func(f func()) { calls <- f })
	s := &stopwatch{analyst: analyst{Window: New(app, store.Open(library), b.TempDir())}, b: b, calls: calls}
	b.Cleanup(s.shutDown)
	s.await("the library", func() bool { return s.library.listed })
	return s
}

// await plays the UI thread until ready.
func (s *stopwatch) await(what string, ready func() bool) {
	for patience := time.After(5 * time.Minute); !ready(); {
		select {
		case call := <-s.calls:
			call()
		case <-patience:
			s.b.Fatalf("gave up waiting for %s; on screen: %s", what, s.screen())
		}
	}
}

// rest plays the UI thread until no worker is left, and says when it last had something to do.
// The workers of the tabs are private to them, so it looks for their goroutines.
func (s *stopwatch) rest() (last time.Time) {
	last, stacks := time.Now(), make([]byte, 1<<20)
	for {
		select {
		case call := <-s.calls:
			call()
			last = time.Now()
		case <-time.After(50 * time.Millisecond):
			if !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("ui/look.Go[")) && len(s.calls) == 0 {
				return last
			}
		}
	}
}

// untilRest times an action with all the work that it sets off.
func (s *stopwatch) untilRest(action func()) time.Duration {
	started := time.Now()
	action()
	return s.rest().Sub(started)
}

// repeat reports the mean of the times that once gives, which leave out its setting up and checking.
func repeat(b *testing.B, once func() time.Duration) {
	var total time.Duration
	for b.Loop() {
		total += once()
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
}

func onScreen[T fyne.CanvasObject](s *stopwatch, wanted func(T) bool) (found T) {
	for _, object := range s.visible() {
		if found, is := object.(T); is && wanted(found) {
			return found
		}
	}
	s.b.Fatalf("no such %T in: %s", found, s.screen())
	return found
}

func (s *stopwatch) button(label string) *widget.Button {
	return onScreen(s, func(button *widget.Button) bool { return button.Text == label })
}

// retype replaces the text of the input that has the focus.
func (s *stopwatch) retype(text string) {
	input := s.window.Canvas().Focused()
	input.(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutSelectAll{})
	input.TypedKey(&fyne.KeyEvent{Name: fyne.KeyBackspace})
	test.Type(input, text)
}

func (s *stopwatch) table() *grid.Grid {
	return onScreen(s, func(g *grid.Grid) bool { return g.OnSort != nil })
}

// showsAll reports whether the grid has all the rows of a finished run, shortest path first.
func (s *stopwatch) showsAll() bool {
	run := s.view.run
	if run == nil || run.Status == census.Running || s.status.count.Text != words.Count(run.Rows.Len(), "URL") {
		return false
	}
	return s.inOrder(func(x, y int) int {
		p, q := run.Rows.Path(x), run.Rows.Path(y)
		return cmp.Or(weburl.Depth(p)-weburl.Depth(q), len(p)-len(q))
	})
}

// inOrder looks at some 200 rows of the view.
func (s *stopwatch) inOrder(compare func(x, y int) int) bool {
	rows := s.view.tabs.ViewRows()
	var sample []int
	for i := 0; i < len(rows); i += len(rows)/200 + 1 {
		sample = append(sample, int(rows[i]))
	}
	return len(rows) == s.view.run.Rows.Len() && slices.IsSortedFunc(sample, compare)
}

// prepareMap fills in the seed bar, and gives the action that maps the site.
func (s *stopwatch) prepareMap(site string) func() {
	s.bar.focus()
	s.retype(site)
	s.bar.showOptions("allow-private")
	s.window.Canvas().Focused().(*checkbox).SetChecked(true)
	test.Tap(s.button("Done"))
	s.rest()
	button, before := s.button("Map"), s.view.item
	return func() {
		test.Tap(button)
		s.await("the map", func() bool { return s.view.item != before && !hasTask(s.view.item) && s.showsAll() })
		if run := s.view.run; run.Status != census.Complete || run.ID == 0 {
			s.b.Fatalf("the map is not complete and saved: %s", s.screen())
		}
	}
}

// openFirst opens run 1, and returns when its rows show.
func (s *stopwatch) openFirst() {
	s.library.open(s.library.find(1))
	s.await("the rows", s.showsAll)
}

func (s *stopwatch) closeRun() {
	s.view.show(nil)
	s.view.tabs.Select(tabs.URLs)
	s.rest()
	runtime.GC()
}

func BenchmarkMap(b *testing.B) {
	s, site := newStopwatch(b, cmp.Or(os.Getenv(benchLibraryVariable), filepath.Join(b.TempDir(), "library.db"))), benchSite(b)
	repeat(b, func() time.Duration {
		defer s.rest()
		mapIt, started := s.prepareMap(site), time.Now()
		mapIt()
		return time.Since(started)
	})
}

func BenchmarkOpen(b *testing.B) {
	s := newStopwatch(b, benchLibrary(b))
	repeat(b, func() time.Duration {
		s.closeRun()
		started := time.Now()
		s.openFirst()
		return time.Since(started)
	})
}

// BenchmarkOverview adds up the wait for the tree of sections, once the rows show, and that for the charts.
func BenchmarkOverview(b *testing.B) {
	s := newStopwatch(b, benchLibrary(b))
	repeat(b, func() time.Duration {
		s.closeRun()
		s.openFirst()
		started := time.Now()
		tree := onScreen(s, func(g *grid.Grid) bool { return g.OnToggle != nil })
		s.await("the sections", func() bool { return tree.Len() > 1 && tree.Cell(1, 1).Text != "" })
		took := time.Since(started)
		s.rest()
		took += s.untilRest(func() { s.view.tabs.Select(tabs.Overview) })
		if screen := s.screen(); strings.Contains(screen, "Counting…") || !strings.Contains(screen, "/blog/") {
			b.Fatalf("the charts are not there: %s", screen)
		}
		return took
	})
}

func BenchmarkSort(b *testing.B) {
	s := newStopwatch(b, benchLibrary(b))
	s.openFirst()
	s.rest()
	table := s.table()
	choose := func(position int, label string) func() {
		items := table.HeaderMenu(position)
		return items[slices.IndexFunc(items, func(item *fyne.MenuItem) bool { return item.Label == label })].Action
	}
	choose(0, "Choose columns…")()
	list := onScreen(s, func(*grid.Grid) bool { return true })
	for row := range list.Len() {
		if list.Cell(row, 0).Icon == theme.CheckButtonIcon() {
			list.OnOpen(row)
		}
	}
	list.OnEscape()
	for _, column := range census.Columns {
		b.Run(column.Name, func(b *testing.B) {
			position := slices.IndexFunc(table.Columns(), func(c grid.Column) bool { return c.Title == column.Title })
			if position < 0 {
				b.Fatal("the grid does not show this column")
			}
			ascend, sorted := choose(position, "Sort ascending"), false
			repeat(b, func() time.Duration {
				if sorted { // a sort that is there already might cost nothing
					s.untilRest(choose(position, "Sort descending"))
				}
				sorted = true
				took := s.untilRest(ascend)
				if !s.inOrder(ascending(s.view.run, column)) {
					b.Fatal("the rows are out of order")
				}
				return took
			})
		})
	}
}

// ascending compares the cells of two rows, with empty ones last.
func ascending(run *census.Run, column *census.Column) func(x, y int) int {
	return func(x, y int) int {
		p, q := asRead(string(column.Append(nil, run, x))), asRead(string(column.Append(nil, run, y)))
		switch {
		case p == "" || q == "":
			return len(q) - len(p)
		case column.Text == nil:
			m, _ := column.Number(run, x)
			n, _ := column.Number(run, y)
			return cmp.Compare(m, n)
		}
		return strings.Compare(p, q)
	}
}

func asRead(text string) string { return strings.ToLower(strings.ToUpper(weburl.Decode(text))) }

func BenchmarkKeystroke(b *testing.B) {
	s := newStopwatch(b, benchLibrary(b))
	s.openFirst()
	s.view.tabs.FocusFilter()
	box := s.window.Canvas().Focused()
	for _, stroke := range []struct {
		name, before, after string
		press               func()
	}{
		{"first-letter", "", "k", func() { box.TypedRune('k') }},
		{"second-letter", "e", "ea", func() { box.TypedRune('a') }},
		{"second-word", "leather ", "leather j", func() { box.TypedRune('j') }},
		{"backspace", "leather", "leathe", func() { box.TypedKey(&fyne.KeyEvent{Name: fyne.KeyBackspace}) }},
	} {
		b.Run(stroke.name, func(b *testing.B) {
			want := countMatches(s.view.run, strings.Fields(stroke.after))
			repeat(b, func() time.Duration {
				s.retype(stroke.before)
				s.rest()
				took := s.untilRest(stroke.press)
				if got := s.table().Len(); got != want {
					b.Fatalf("%q shows %d rows, want %d", stroke.after, got, want)
				}
				return took
			})
		})
	}
}

// countMatches leaves no garbage, which would be collected while a keystroke is timed.
func countMatches(run *census.Run, terms []string) (count int) {
	for row := range run.Rows.Len() {
		if !slices.ContainsFunc(terms, func(term string) bool {
			return !strings.Contains(run.Rows.Origin(row), term) && !strings.Contains(run.Rows.Path(row), term) &&
				!strings.Contains(strings.ToLower(run.Rows.Title(row)), term)
		}) {
			count++
		}
	}
	return count
}

// BenchmarkStart goes from making the app to a picture of the window with its library listed.
// Fyne's software painter draws it; the real window has OpenGL to start instead.
func BenchmarkStart(b *testing.B) {
	const runs = 200
	path := filepath.Join(b.TempDir(), "library.db")
	if err := copyFile(benchLibrary(b), path); err != nil {
		b.Fatal(err)
	}
	library := store.Open(path)
	for id := 0; id < runs; {
		origin := fmt.Sprintf("https://client%d.test", id%25)
		run := querytest.Of(300, func(n int) (string, string) { return origin, fmt.Sprint("/page-", n) })
		run.Info = census.Info{
			Seed: origin + "/", Root: origin + "/", Domain: weburl.Host(origin), Started: time.Now().AddDate(0, 0, id-runs),
			Options: options.Default(), Status: census.Complete, Count: run.Rows.Len(),
		}
		var err error
		if id, err = library.Add(b.Context(), run); err != nil {
			b.Fatal(err)
		}
	}
	repeat(b, func() time.Duration {
		started := time.Now()
		s := newStopwatch(b, path)
		defer s.shutDown()
		s.window.Canvas().Capture()
		took := time.Since(started)
		if len(s.library.items) != runs {
			b.Fatalf("%d runs are listed, want %d", len(s.library.items), runs)
		}
		return took
	})
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return atomic.WriteFile(to, source)
}
