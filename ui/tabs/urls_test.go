package tabs

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"sitecensus/engine/census"
	"sitecensus/engine/query"
	"sitecensus/ui/look/looktest"
)

func TestNarrowSortCopyAndExport(t *testing.T) {
	d := newDesk(t, shop())
	urls := d.urls.table
	d.wantPaths(urls, "/", "/blog/old", "/shop/boots", "/blog/caf%C3%A9", "/blog/2026/winter")
	d.wantText(d.urls.sections.grid, "All URLs 5 blog 3")
	d.click(d.urls.sections.grid, "blog")
	d.facet(urls, "Date", "Last 90 days")
	d.wantStatus("2 of 5 URLs")
	d.wantText(urls.filters.chips, "Section: /blog/", "Date: last 90 days")

	d.click(urls.grid, "Last modified")
	d.wantPaths(urls, "/blog/caf%C3%A9", "/blog/2026/winter")
	d.click(urls.grid, "Last modified")
	d.press(fyne.KeyEnd, fyne.KeyReturn)
	d.wantStatus("2 of 5 URLs, 1 selected")
	d.wantText(urls.grid, site+"/blog/café")
	d.wantText(urls.details, "/blog/café", "/blog/caf%C3%A9", "Depth 2", "/sitemap.xml")
	d.Copy()
	d.wantStatus("2 of 5 URLs, 1 selected. Copied 1 row")
	exact := site + "/blog/caf%C3%A9"
	if got := d.app.Clipboard().Content(); !strings.HasPrefix(got, exact+"\t") || !slices.Equal(d.app.opened, []string{exact}) {
		t.Errorf("copied %q and opened %q", got, d.app.opened)
	}
	if offer := d.Offer(); offer.What != "the current view" || !slices.Equal(offer.View.Rows, []uint32{0, 1}) || !slices.Equal(offer.Selection, []uint32{1}) {
		t.Errorf("offered %+v", offer)
	}

	test.TapAt(urls.filters.chips, d.find(urls.filters.chips, "Section"))
	d.wantStatus("3 of 5 URLs, 1 selected")
	test.TapAt(urls.filters.chips, d.find(urls.filters.chips, "Clear all"))
	d.wantStatus("5 URLs, 1 selected")
	if !slices.Equal(urls.selection(), []uint32{1}) || urls.filters.chips.Visible() || urls.filters.dates.from.Text != "" {
		t.Error("clearing the filters lost the selection or left one of them showing")
	}
}

func TestFilterBox(t *testing.T) {
	d := newDesk(t, shop())
	urls, box := d.urls.table, d.urls.table.filters.box
	d.FocusFilter()
	test.Type(box, "BLOG -old")
	d.wantPaths(urls, "/blog/caf%C3%A9", "/blog/2026/winter")
	box.SetText("nothing")
	d.wantText(urls.grid, "No URL matches")
	d.press(fyne.KeyEscape)
	d.wantStatus("5 URLs")

	test.Tap(urls.filters.regex)
	box.SetText(`\d{4}|boots$`)
	d.wantPaths(urls, "/shop/boots", "/blog/2026/winter")
	box.SetText(`boots(`)
	d.wantPaths(urls, "/shop/boots", "/blog/2026/winter")
	if !urls.filters.frame.Visible() || textOf(urls.filters.problem) == "" || len(d.errs) > 0 {
		t.Error("a bad pattern is not marked in place")
	}
	d.facet(urls, "Date", "Last 7 days")
	d.wantPaths(urls, "/blog/2026/winter")
	if box.SetText(`boots`); urls.filters.frame.Visible() || urls.filters.problem.Visible() {
		t.Error("the mark outlives the bad pattern")
	}
}

func TestTypedDates(t *testing.T) {
	d := newDesk(t, shop())
	urls, dates := d.urls.table, d.urls.table.filters.dates
	test.Tap(urls.filters.more)
	dates.from.SetText(daysAgo(60).Time().Format("2 January 2006"))
	dates.to.SetText(daysAgo(20).Time().Format("2006-01-02"))
	d.wantPaths(urls, "/shop/boots", "/blog/caf%C3%A9")
	for text, problem := range map[string]string{"03/04/2026": "not a clear date", "1999": "ends before it starts"} {
		dates.to.SetText(text)
		d.wantText(urls.filters.problem, problem)
		d.wantStatus("2 of 5 URLs")
	}
	d.facet(urls, "Date", "No date")
	d.wantPaths(urls, "/")
}

func TestColumnsAreRemembered(t *testing.T) {
	d := newDesk(t, shop())
	d.wantText(d.urls.table.grid, "URL Last modified Sitemap")
	d.urls.table.headerMenu(2)[3].Action()
	d.pick(d.urls.table.filters.columns, "Priority")
	d.press(fyne.KeyEscape)
	g := d.urls.table.grid
	edge := d.find(g, "Last modified").SubtractXY(20+7, 0)
	g.MouseDown(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: edge}, Button: desktop.MouseButtonPrimary})
	g.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: fyne.NewPos(250, edge.Y)}})
	d.SaveLayout()

	d.start()
	d.wantText(d.urls.table.grid, "URL Last modified Priority")
	if got := d.urls.table.grid.Columns()[0]; got.Width != 250 || got.Stretch {
		t.Errorf("the URL column came back as %+v", got)
	}
	d.pick(d.urls.table.filters.columns, "Automatic")
	d.wantText(d.urls.table.grid, "URL Last modified Sitemap")
}

func TestRowsArriveWithoutJumping(t *testing.T) {
	b := grow(census.NewBuilder(), 500, 3)
	running := func() *census.Run {
		run := runOf(b)
		run.Status = census.Running
		return run
	}
	d := newDesk(t, running())
	urls := d.urls.table
	urls.filters.box.SetText("section1")
	d.settle()
	urls.grid.Select(100)
	selected, screen := urls.selection()[0], textOf(urls.grid)
	for range 3 {
		grow(b, 500, 3)
		d.Update(running())
	}
	d.settle()
	want, _ := query.Select(t.Context(), d.run, query.All(d.run), query.Filter{Text: "section1"})
	if !slices.Equal(d.ViewRows(), want) || textOf(urls.grid) != screen {
		t.Fatalf("the view has %d rows of %d, or moved", len(d.ViewRows()), len(want))
	}

	line := urls.grid.Current() - urls.grid.Top()
	d.Update(runOf(b))
	if d.settle(); slices.IsSorted(d.ViewRows()) || !slices.Equal(urls.selection(), []uint32{selected}) || urls.grid.Current()-urls.grid.Top() != line {
		t.Error("the finished run is not sorted, or its selected row moved on the screen")
	}
	// A limit or a search renumbers the rows of the finished run.
	d.Update(listed(site, "/section1/a", "/b"))
	d.wantStatus("1 of 2 URLs")
}

func TestAnotherRunDropsFiltersAndLateResults(t *testing.T) {
	d := newDesk(t, runOf(grow(census.NewBuilder(), 20_000, 3)))
	d.urls.table.filters.box.SetText("section1")
	d.urls.table.cycleOrder(0)
	d.Show(shop())
	d.wantStatus("5 URLs")
	d.Show(nil)
	for tab := range Changes + 1 {
		d.open(tab)
		d.Copy()
		d.SelectAll()
	}
	d.wantStatus("")
}

func TestAClosedRunIsFreed(t *testing.T) {
	d := newDesk(t, listed(site, "/", "/gone"), listed(site, "/", "/a?gclid=1"))
	held := []weak.Pointer[census.Rows]{weak.Make(d.library[0].Rows), weak.Make(d.library[1].Rows)}
	d.facet(d.urls.table, "Sitemap", "sitemap.xml")
	d.facet(d.urls.table, "Finding", "tracking")
	d.urls.table.grid.Select(0)
	for tab := range Changes + 1 {
		d.open(tab)
	}
	d.facet(d.changes.table, "Sitemap", "sitemap.xml")
	d.pick(d.changes.saves, "whole comparison")
	d.Show(nil)
	d.library, d.offers = nil, nil
	looktest.Until(t, "both runs to be freed", func() bool {
		runtime.GC()
		return held[0].Value() == nil && held[1].Value() == nil
	})
	runtime.KeepAlive(d)
}

func TestTreeOpensLazilyAndShowsMore(t *testing.T) {
	b := grow(census.NewBuilder(), 5000, firstChildren+20)
	add(b, "https://help.example.com", "/faq", 0)
	d := newDesk(t, runOf(b))
	tree := d.urls.sections
	d.wantText(tree.grid, "All URLs 5,001 example.com 5,000 help.example.com 1")
	d.click(tree.grid, "example.com")
	d.press(fyne.KeyRight, fyne.KeyEnd, fyne.KeyUp)
	if len(tree.lines) != 3+firstChildren+20 || len(tree.levels) != 2 {
		t.Fatalf("%d lines from %d counted levels", len(tree.lines), len(tree.levels))
	}
	d.press(fyne.KeyRight, fyne.KeyDown)
	if line := tree.lines[tree.grid.Current()]; line.depth != 2 || line.Count != len(d.ViewRows()) {
		t.Errorf("%+v shows %d rows", line, len(d.ViewRows()))
	}
}

func TestTreeFollowsAGrowingRun(t *testing.T) {
	b := census.NewBuilder()
	add(b, site, "/blog/a", 0)
	d := newDesk(t, runOf(b))
	for _, step := range []struct{ origin, path, want string }{
		{site, "/blog/b", "All URLs 2 blog 2"},
		{site, "/shop/c", "All URLs 3 blog 2 shop 1"},
		{"https://help.example.com", "/faq", "All URLs 4 example.com 3 help.example.com 1"},
		{site, "/shop/d", "All URLs 5 example.com 4 help.example.com 1"},
	} {
		add(b, step.origin, step.path, 0)
		d.Update(runOf(b))
		d.wantText(d.urls.sections.grid, step.want)
	}
}

func TestCopyIsWholeOrRefused(t *testing.T) {
	d := newDesk(t, runOf(grow(census.NewBuilder(), maxCopiedRows+1, 100)))
	d.SelectAll()
	d.Copy()
	if d.settle(); len(d.errs) != 1 || !strings.Contains(d.errs[0].Error(), "Export") || d.app.Clipboard().Content() != "" {
		t.Fatalf("copying too much gave %v", d.errs)
	}
	d.click(d.urls.sections.grid, "section")
	d.Copy()
	if d.settle(); strings.Count(d.app.Clipboard().Content(), "\n")+1 != len(d.ViewRows()) {
		t.Error("the clipboard does not have a line for each row")
	}
}

func TestHostileTextBreaksNoLayout(t *testing.T) {
	b := census.NewBuilder()
	for _, piece := range []string{"W", "%E8%A3%BD", "%D9%85", "%0A%E2%80%AE"} {
		row := add(b, site, "/"+strings.Repeat(piece, 7900/len(piece))+"/?utm_source=x", 0)
		b.Learn(row, census.Details{}.WithTitle([]byte("="+strings.Repeat("製 مرحبا\n\x1b\u202e", 800))))
	}
	run := runOf(b)
	run.Notes, run.Sitemaps[0].URL = []string{strings.Repeat("n\n", 4000)}, site+"/"+strings.Repeat("s", 8000)
	d := newDesk(t, listed(site, "/"), run)
	d.urls.table.replaceCriteria(criteria{Filter: query.Filter{Sitemap: 1}})
	test.Tap(d.urls.table.filters.more)
	d.click(d.urls.sections.grid, "WWW")
	for tab := range Changes + 1 {
		if d.open(tab); d.activeGrid() != nil {
			d.activeGrid().Select(0)
		}
		if size := d.Content().MinSize(); size.Width > 1000 || size.Height > 480 {
			t.Errorf("tab %d needs %v", tab, size)
		}
		for _, text := range drawn(d.Content()) {
			if text.MinSize().Width > 1040 || strings.ContainsAny(text.Text, "\n\x1b\u202e") {
				t.Errorf("tab %d draws %.40q", tab, text.Text)
			}
		}
	}
}

func TestRowMenu(t *testing.T) {
	d := newDesk(t, shop())
	urls := d.urls.table
	test.TapSecondaryAt(urls.grid, d.find(urls.grid, "boots"))
	d.wantText(d.window.Canvas().Overlays().Top(), "Open in browser", "Copy URL")
	for _, item := range urls.rowMenu(urls.grid.Current(), 0) {
		if slices.Contains([]string{"Copy URL", "Show only this section", "Check URL…"}, item.Label) {
			item.Action()
		}
	}
	d.wantPaths(urls, "/shop/boots")
	if got := d.app.Clipboard().Content(); got != site+"/shop/boots" || len(d.checks) != 1 || !slices.Equal(d.checks[0], []uint32{2}) {
		t.Errorf("copied %q and checked %v", got, d.checks)
	}
	if d.openInBrowser("file:///etc/passwd"); len(d.app.opened) > 0 || len(d.errs) != 1 {
		t.Error("an address that is not on the web was opened")
	}
}

func TestASelectionMadeWhileFilteringSurvives(t *testing.T) {
	d := newDesk(t, runOf(grow(census.NewBuilder(), instantRows+1, 3)))
	urls := d.urls.table
	urls.filters.box.SetText("section1")
	if d.SelectAll(); !strings.Contains(textOf(urls.filters.content), "Filtering…") {
		t.Error("nothing says that the table is busy")
	}
	if d.settle(); len(d.ViewRows()) > instantRows/2 || urls.grid.Selection().Len() != len(d.ViewRows()) {
		t.Errorf("%d of %d rows are selected", urls.grid.Selection().Len(), len(d.ViewRows()))
	}
}
