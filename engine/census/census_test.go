package census

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"sitecensus/engine/date"
)

func at(path string) Address { return Address{"https://example.test", []byte(path)} }

func add(b *Builder, e Entry) int { return b.Add(&e, e.Hash()) }

func cell(rows *Rows, name string, row int) string {
	run := &Run{Rows: rows, Ledger: Ledger{Sitemaps: []*File{{URL: "one"}, {URL: "two"}}}}
	return string(run.Column(name).Append(nil, run, row))
}

func TestIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	b, model := NewBuilder(), map[string]int{}
	for range 5 * ChunkRows {
		a := Address{fmt.Sprint("https://h", random.IntN(3)), fmt.Appendf(nil, "/%d", random.IntN(ChunkRows))}
		row, found := b.Index().Find(a)
		if want, known := model[a.String()]; found != known || row != want {
			t.Fatalf("%s: row %d, found %t", a, row, found)
		}
		if !found {
			model[a.String()] = add(b, Entry{Address: a})
		}
	}
	rows := b.Snapshot()
	index := NewIndex(rows)
	for url, row := range model {
		if found, _ := index.Find(rows.Address(row)); found != row || rows.URL(row) != url {
			t.Fatalf("row %d reads %s, want %s", row, rows.URL(row), url)
		}
	}
}

func TestEqualHashesAreConfirmedOnTheBytes(t *testing.T) {
	b := NewBuilder()
	b.Index()
	b.Add(&Entry{Address: at("/a")}, 7)
	if _, found := b.Index().FindHashed(new(at("/b")), 7); found {
		t.Error("/b was taken for /a")
	}
}

func TestSnapshotsNeverChange(t *testing.T) {
	b := NewBuilder()
	add(b, Entry{Address: at("/a")})
	b.Learn(0, Details(nil).WithLinkText([]byte("link")))
	before := b.Snapshot()
	branch := before.Continue()
	add(branch, Entry{Address: at("/branch")})
	add(b, Entry{Address: at("/b")})
	b.Learn(0, Details(nil).WithPage(&Page{Status: 200, Title: "page"}))
	branch.Learn(0, Details(nil).WithTitle([]byte("feed")))

	got := []string{before.Title(0), b.Title(0), branch.Title(0), b.Path(1), branch.Path(1)}
	if want := []string{"link", "page", "feed", "/b", "/branch"}; before.Len() != 1 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestURLsSurviveBeingStoredAsDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	some := func() Address {
		path := []byte("/")
		for range random.IntN(6) {
			path = append(path, "ab/"[random.IntN(3)])
		}
		return Address{fmt.Sprint("https://h", random.IntN(2)), path}
	}
	b := NewBuilder()
	var want []string
	var backwards []uint32
	for range 3 * maxPrefixes {
		row, other, language := some(), some(), fmt.Sprint(random.IntN(maxPrefixes))
		number := add(b, Entry{Address: row, Details: Details(nil).WithAlternate(&row, []byte(language), &other)})
		want, backwards = append(want, language+"="+other.String()), append(backwards, uint32(number))
	}
	slices.Reverse(backwards)
	copied := b.Select(backwards)
	for row, number := range backwards {
		if got := cell(copied, "alternates", row); got != want[number] {
			t.Fatalf("%s beside %s came back as %s", want[number], copied.URL(row), got)
		}
	}
}

func TestASecondListingOnlyAdds(t *testing.T) {
	first, _ := date.Parse([]byte("2026-07"))
	second, _ := date.Parse([]byte("2020"))
	image := Details(nil).WithImage(new(at("/a")), new(at("/a.jpg")))
	b := NewBuilder()
	add(b, Entry{Address: at("/a"), File: 1, Lastmod: first, Details: image})
	for range 100 {
		b.Relist(0, &Entry{Address: at("/a"), File: 2, Lastmod: second, Priority: PriorityOf(0.85), Marks: FrequencyMarks([]byte("daily")),
			Details: slices.Clone(image).WithTitle([]byte("News"))})
	}
	for _, rows := range []*Rows{b.Snapshot(), b.Select([]uint32{0})} {
		for name, want := range map[string]string{
			"lastmod": "2026-07", "priority": "0.85", "changefreq": "daily", "title": "News",
			"images": "https://example.test/a.jpg", "sitemap": "one", "also_in": "two", "linked": "",
		} {
			if got := cell(rows, name, 0); got != want {
				t.Errorf("%s is %q, want %q", name, got, want)
			}
		}
	}
	if b.FactCount() > MaxListings {
		t.Errorf("%d facts for one row", b.FactCount())
	}
}

func TestTheLatestPageCounts(t *testing.T) {
	want := Page{Status: 301, Redirects: []string{"https://a/", "https://b/"}, FinalStatus: 404, Noindex: true, Canonical: "c", CheckedAt: 9}
	b := NewBuilder()
	add(b, Entry{Address: at("/a")})
	b.Learn(0, Details(nil).WithPage(&Page{Status: 429, Unchecked: "busy"}))
	b.Learn(0, Details(nil).WithPage(&want))
	if got, _ := b.Page(0); !reflect.DeepEqual(got, want) || !got.Broken() {
		t.Errorf("got %+v", got)
	}
}

func TestAssembleRefusesChunksThatDoNotFit(t *testing.T) {
	for name, damage := range map[string]func(*Rows){
		"":       func(*Rows) {},
		"origin": func(r *Rows) { r.Origins = nil },
		"column": func(r *Rows) { r.Chunks[0].Stats = nil },
		"offset": func(r *Rows) { r.Chunks[0].Paths.Ends[0] = 99 },
		"fact":   func(r *Rows) { r.Facts[0].Rows[0] = 1 },
		"short":  func(r *Rows) { r.Chunks = append(r.Chunks, r.Chunks[0]) },
	} {
		b := NewBuilder()
		b.Learn(add(b, Entry{Address: at("/a")}), Details(nil).WithLink("home"))
		saved := b.Snapshot()
		damage(saved)
		if rows, err := Assemble(saved.Lineage, saved.Origins, saved.Prefixes, saved.Chunks, saved.Facts); (err == nil) != (name == "") {
			t.Errorf("%q: %v", name, err)
		} else if err == nil && rows.LinkedFrom(0) != "home" {
			t.Error("the fact was lost")
		}
	}
}

func TestPreviousPrefersTheSameSeedAndSkipsFailures(t *testing.T) {
	listing := []Info{
		{ID: 1, Domain: "a", Seed: "a/", Count: 1}, {ID: 2, Domain: "a", Seed: "a/news.xml", Count: 1}, {ID: 3, Domain: "a", Seed: "a/", Status: Failed},
		{ID: 4, Domain: "b", Seed: "b/", Count: 1}, {ID: 5, Domain: "a", Seed: "a/", Count: 1},
	}
	for id, want := range map[int]int{5: 1, 2: 1, 1: 0, 4: 0} {
		if got, _ := listing[id-1].Previous(listing); got.ID != want {
			t.Errorf("before %d comes %d, want %d", id, got.ID, want)
		}
	}
}

// Details come back from a file, so no bytes may make a column panic or leave its row.
func FuzzDetails(f *testing.F) {
	f.Add([]byte(Details(nil).WithPage(&Page{Status: 200, Title: "t"}).WithImage(new(at("/a")), new(at("/b"))).WithCells([]string{"x"})))
	f.Fuzz(func(t *testing.T, details []byte) {
		b := NewBuilder()
		add(b, Entry{Address: at("/a"), Details: details})
		add(b, Entry{Address: at("/b")})
		run := &Run{Info: Info{Headers: []string{"x", "y"}}, Rows: b.Snapshot()}
		for _, column := range run.AllColumns() {
			column.Append(nil, run, 0)
			if column.Sparse && len(column.Append(nil, run, 1)) > 0 {
				t.Errorf("%s leaks into the next row", column.Name)
			}
		}
	})
}
