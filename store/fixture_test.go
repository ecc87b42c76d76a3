package store

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"sitecensus/engine/census"
	"sitecensus/engine/date"
	"sitecensus/engine/fault"
	"sitecensus/engine/options"
)

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of the current format; never replace that of a released version")

func fixturePath(format int) string { return fmt.Sprintf("testdata/format-%d.db", format) }

// everything is what the fixture of format 1 holds: a map with every field and every kind of
// detail, an import of more than one chunk, and a map that was interrupted.
func everything() []*census.Run {
	day, problem := date.FromTime(someDay), fault.New(fault.FetchFailed, "The server answered 503", "Try later").About("rate")
	home, b := census.AddressOf("https://example.com/caf%C3%A9/a?b=1"), census.NewBuilder()
	b.Add(&census.Entry{
		Address: home, Lastmod: day, File: 1, Priority: census.PriorityOf(0.8),
		Marks: census.FrequencyMarks([]byte("daily")) | census.RobotsKnown | census.RobotsBlocked | census.RelativeLoc | census.LooseLastmod,
		Details: census.Details(nil).WithTitle([]byte("Café 製品")).WithDescription([]byte("About")).WithPublished(day-4).
			WithImage(&home, new(census.AddressOf("https://cdn.example.com/a.jpg"))).WithVideo(&home, new(census.AddressOf("https://example.com/a.mp4"))).
			WithAlternate(&home, []byte("de"), new(census.AddressOf("https://example.com/de/caf%C3%A9/a?b=1"))),
	}, 0)
	b.Add(&census.Entry{
		Address: census.AddressOf("http://example.com:8080/"), File: 1,
		Details: census.Details(nil).WithLastmodRaw([]byte("01/02/03")).WithChangefreq([]byte("fortnightly")),
	}, 0)
	b.Relist(1, &census.Entry{File: 2, Marks: census.RelativeLoc, Lastmod: day - 1, Priority: census.PriorityOf(0)})
	for _, source := range []census.Source{census.FromHreflang, census.FromLinks, census.FromRendered} {
		b.Add(&census.Entry{Address: census.AddressOf("https://example.com/" + source.String()), Marks: source.Marks()}, 0)
	}
	b.Learn(3, census.Details(nil).WithLink(home.String()).WithLinkText([]byte("More")))
	b.Learn(4, census.Details(nil).WithPage(&census.Page{
		Status: 301, Redirects: []string{"https://example.com/x", "https://example.com/y"}, FinalStatus: 429, Unchecked: "Busy",
		HTML: true, Title: "Title", Description: "Description", Canonical: "https://example.com/y", Noindex: true, CheckedAt: day,
	}))
	mapped := &census.Run{Rows: b.Snapshot(), Info: census.Info{
		ID: 1, Name: "Everything", Seed: "https://example.org/", Root: "https://example.com/", Domain: "example.org", Direct: true, Imported: true,
		Headers: []string{"Clicks"}, Started: someDay, Took: time.Second, HadLogin: true,
		Options: options.Options{
			Scope: options.ScopeHost, Folder: true, MaxPathDepth: 3, Include: "a", Exclude: "b", Search: "c", Limit: 5, IgnoreQuery: true,
			Sources: options.SourcesBoth, Alternates: true, MaxPages: 6, Robots: options.RobotsIgnore, Render: options.RenderNever,
			OwnSitemapsOnly: true, Reuse: time.Hour, Connections: 7, Rate: 0.5, UserAgent: "agent", AllowPrivate: true, ConnectTo: "127.0.0.1:8",
			MaxLevels: 9, MaxSitemaps: 10, MaxRequests: 11, MaxBytes: 12 << 30, MaxTime: time.Minute,
		},
		Status: census.Partial, Reason: "a reason", Error: problem, Notes: []string{"A note."},
		Read:   []census.Reading{census.ReadSitemaps, census.ReadSeedPage, census.ReadWalk},
		Remedy: &census.Remedy{Label: "Slow down", Option: "rate", Value: "1"}, Limited: true, Ranked: true, Sample: 20,
		Count: 5, TotalDiscovered: 26, Pages: 2, Sources: census.SourceCounts{Sitemap: 1, Hreflang: 2, Links: 3, Rendered: 4, Import: 5},
		Removed: census.Removed{Scope: 1, Depth: 2, Include: 3, Exclude: 4, Search: 5, Robots: 6},
	}, Ledger: census.Ledger{
		Sitemaps: []*census.File{{URL: "https://example.com/index.xml", Level: 1, Found: census.FoundDeclared, Outcome: census.FileRead}, {
			URL: "https://example.com/a.xml", FinalURL: "https://example.com/b.xml", Parent: 1, Level: 2, Found: census.FoundListed, Kind: "urlset",
			Outcome: census.FileCut, HTTPStatus: 200, Error: problem, Notes: []string{"note"}, Repairs: []string{"repair"}, Took: time.Millisecond,
			Bytes: 1, Unpacked: 2, URLs: 3, Children: 4, News: 5, Dated: 6, OnlyLastmod: day, Unusable: 7, UnusableLocs: []string{"mailto:a"},
			AlsoLists: []string{"https://example.com/index.xml"},
		}},
		Robots:  []census.RobotsFile{{Origin: "https://example.com", HTTPStatus: 200, Known: true, Body: []byte("Disallow: /\xff\n")}},
		OffSite: []census.HostCount{{Host: "example.net", Count: 2, Example: "https://example.net/"}},
	}}

	b = census.NewBuilder()
	for row := range census.ChunkRows + 1 {
		b.Add(&census.Entry{Address: census.AddressOf(fmt.Sprint("https://example.com/", row)), Marks: census.FromImport.Marks()}, 0)
		b.Learn(row, census.Details(nil).WithCells([]string{fmt.Sprint(row % 7), "=1+1"}))
	}
	imported := &census.Run{Rows: b.Snapshot(), Info: census.Info{
		Seed: "pages.csv", Imported: true, Headers: []string{"Clicks", "Sum"}, Started: someDay, Status: census.Complete, Count: b.Len(),
	}}
	return []*census.Run{mapped, imported, {Rows: census.NewBuilder().Snapshot(), Info: census.Info{Started: someDay, Status: census.Running}}}
}

func TestTheLibraryOfFormat1Opens(t *testing.T) {
	if *writeFixture {
		makeFixture(t)
	}
	l, want := checkedLibrary(t), everything()
	succeed(t, os.WriteFile(l.path, must(os.ReadFile(fixturePath(1))), 0o600))
	want[2].Interrupt()
	for i, run := range want {
		assertHolds(t, l, i+1, run)
	}
	assertHolds(t, l, 4, want[1])
	if reusable := must(l.Reusable()); len(reusable) != 3 {
		t.Errorf("%d runs are reusable", len(reusable))
	}
	if id := must(l.Add(t.Context(), shopRun(1, 1))); id != 6 {
		t.Errorf("the next number is %d", id)
	}
}

// makeFixture saves everything, then a copy of run 2 from a run file, then a run that it deletes.
func makeFixture(t *testing.T) {
	l, runs := newLibrary(t), everything()
	for _, value := range []any{runs[0].Info, runs[0].Ledger} {
		assertFilled(t, reflect.ValueOf(value), fmt.Sprintf("%T", value))
	}
	var fields census.Fields
	for _, run := range runs {
		must(l.Add(t.Context(), run))
		for row := range run.Rows.Len() {
			fields |= run.Rows.Fields(row)
		}
	}
	if fields&(fields+1) != 0 {
		t.Fatalf("a kind of detail is missing from %b", fields)
	}
	runFile := newLibrary(t).path
	succeed(t, WriteRuns(t.Context(), runFile, runs[1:2]))
	must(l.ImportRuns(t.Context(), runFile))
	succeed(t, l.Delete(must(l.Add(t.Context(), runs[2]))))
	succeed(t, os.WriteFile(fixturePath(formatVersion), must(os.ReadFile(l.path)), 0o644))
}

func assertFilled(t *testing.T, v reflect.Value, name string) {
	switch {
	case v.IsZero():
		t.Fatalf("the fixture lacks %s", name)
	case v.Kind() == reflect.Pointer:
		assertFilled(t, v.Elem(), name)
	case v.Kind() == reflect.Slice:
		assertFilled(t, v.Index(v.Len()-1), name)
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				assertFilled(t, value, name+"."+field.Name)
			}
		}
	}
}
