// Package querytest makes runs for tests and benchmarks: awkward ones, and large ones of a usual shape.
package querytest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"sitecensus/engine/census"
	"sitecensus/engine/date"
	"sitecensus/engine/options"
)

// Origin is the origin of every run's seed.
const Origin = "https://example.com"

// Started is when every run began.
var Started = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

// Finish makes a complete run of rows. Its sitemaps are an index (1) over a file (2) and a nested
// index (3) with a file (4), and a file (5) that stands alone.
func Finish(b *census.Builder) *census.Run {
	run := &census.Run{Rows: b.Snapshot(), Info: census.Info{
		Seed: Origin + "/", Root: Origin + "/", Domain: "example.com", Started: Started, Options: options.Default(),
		Status: census.Complete, Read: []census.Reading{census.ReadSitemaps}, Count: b.Len(), TotalDiscovered: b.Len(),
	}}
	for i, parent := range []int{0, 1, 1, 3, 0} {
		run.Sitemaps = append(run.Sitemaps, &census.File{
			URL: fmt.Sprintf("%s/sitemaps/part-%d.xml", Origin, i+1), Parent: parent, Level: 1 + min(parent, 2),
			Found: census.FoundDeclared, Outcome: census.FileRead, HTTPStatus: 200,
		})
	}
	return run
}

// Of makes a run of count rows that differ only in their URLs.
func Of(count int, url func(n int) (origin, path string)) *census.Run {
	b := census.NewBuilder()
	for n := range count {
		origin, path := url(n)
		b.Add(&census.Entry{Address: census.Address{Origin: origin, Path: []byte(path)}, File: 2}, 0)
	}
	return Finish(b)
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// Texts are titles that have broken exports and sorts.
var Texts = []string{
	"Apple pie", "apple PIE", "Zebra", "éclair", "Éclair au café", "製品の一覧", "مرحبا بالعالم", "ΟΔΟΣ", "οδος", "İstanbul",
	"=1+1", "+44 20", "-5", "@home", "\tindented", "\rreturn", `say "hi"`, `"=2+2"`, "a,b;c", "two\nlines", "100%", "a%20b",
	"<b>&amp;</b>", `back\slash`, "esc\x1b[31m\x07", "bad \xff byte", "_x0041_", " padded ", "\u202eflip", "0042",
	"A long title that many pages share, one", "A long title that many pages share, two",
}

// Awkward makes up to count distinct rows with every kind of detail, on several hosts.
func Awkward(seed uint64, count int) *census.Run {
	r := rand.New(rand.NewPCG(seed, 1))
	b, seen := census.NewBuilder(), map[string]bool{}
	for range count {
		address := awkwardAddress(r)
		if seen[address.String()] {
			continue
		}
		seen[address.String()] = true
		row := b.Add(awkwardEntry(r, address), 0)
		if r.IntN(8) == 0 {
			b.Relist(row, &census.Entry{File: pick[uint32](r, 4, 5), Lastmod: awkwardDate(r)})
		}
		if r.IntN(4) == 0 {
			b.Learn(row, census.Details(nil).WithLink(Origin+"/").WithLinkText([]byte(pick(r, Texts...))))
		}
		if r.IntN(4) == 0 {
			b.Learn(row, census.Details(nil).WithPage(awkwardPage(r)))
		}
	}
	return Finish(b)
}

func awkwardAddress(r *rand.Rand) census.Address {
	path := ""
	for range r.IntN(5) {
		path += "/" + pick(r, "blog", "Blog", "blogroll", "a", "", "shop", "caf%C3%A9", "CAF%C3%89", "%E8%A3%BD%E5%93%81", "x%20y",
			"a%2Fb", "50%", "%FF", "it's,1;2", "a-very-long-segment-that-many-share", fmt.Sprint(r.IntN(300)))
	}
	if path == "" || r.IntN(4) == 0 {
		path += "/"
	}
	if r.IntN(6) == 0 {
		path += pick(r, "?", "?a=1&b=/c/d", `?q=\`)
	}
	origin := pick(r, Origin, Origin, Origin, "http://example.com", Origin+":8443", Origin+".au", "https://shop.example.com", "https://xn--bcher-kva.example")
	return census.Address{Origin: origin, Path: []byte(path)}
}

func awkwardDate(r *rand.Rand) date.Date {
	when, _ := date.Parse([]byte(pick(r, "", "2026", "2026-07", "2026-07-01", "2026-07-01T00:00:00Z", "2026-06-30T23:59:59Z", "1850-03-04", "9999-12-31",
		Started.Add(-time.Duration(r.IntN(1e8))*time.Second).Format(time.RFC3339))))
	return when
}

func awkwardEntry(r *rand.Rand, address census.Address) *census.Entry {
	e := &census.Entry{
		Address: address, Lastmod: awkwardDate(r), File: pick[uint32](r, 0, 2, 2, 4),
		Priority: census.PriorityOf(pick[float32](r, -1, 0, 0.05, 0.8, 1)),
		Marks: census.Source(r.IntN(4)).Marks() | census.FrequencyMarks([]byte(pick(r, "", "daily", "never"))) |
			pick(r, 0, census.RobotsKnown, census.RobotsKnown|census.RobotsBlocked),
	}
	switch r.IntN(8) {
	case 0:
		e.Details = e.Details.WithTitle([]byte(pick(r, Texts...))).WithDescription([]byte(pick(r, Texts...))).WithPublished(awkwardDate(r))
	case 1:
		e.Details = e.Details.WithLastmodRaw([]byte("last week")).WithChangefreq([]byte("sometimes"))
	case 2:
		e.Details = e.Details.WithImage(&address, new(awkwardAddress(r))).WithImage(&address, new(awkwardAddress(r))).WithVideo(&address, new(awkwardAddress(r)))
	case 3:
		e.Details = e.Details.WithAlternate(&address, []byte("de"), new(awkwardAddress(r))).WithAlternate(&address, []byte(`en "UK"`), &address)
	}
	return e
}

func awkwardPage(r *rand.Rand) *census.Page {
	page := pick(r,
		census.Page{Status: 200, FinalStatus: 200, HTML: true, Title: pick(r, Texts...), Description: pick(r, Texts...)},
		census.Page{Status: 200, FinalStatus: 200, HTML: true, Noindex: true, Canonical: Origin + "/a"},
		census.Page{Status: 301, FinalStatus: 404, Redirects: []string{Origin + "/b", Origin + "/c"}},
		census.Page{Status: 404, FinalStatus: 404},
		census.Page{Status: 403, FinalStatus: 403, Unchecked: "refused"},
	)
	page.CheckedAt = date.FromTime(Started)
	return &page
}

var nouns = strings.Fields(`anchor apron barrel bench bicycle bottle bridge bucket candle carpet castle chair clock compass
	cradle curtain cushion drawer engine feather fiddle funnel glove hammer helmet island jigsaw ladder lemon magnet mantle
	mitten needle orchard paddle pebble pencil pillow planet quartz rabbit ribbon rocket saddle scarf shovel spindle stable
	sundial teapot thimble trolley tunnel umbrella valley violin wagon walrus whistle window wrench yarn zipper`)

// Shop makes a large shop with dated rows. A rich one has eight alternates and an image on each.
func Shop(count int, rich bool) *census.Run {
	r := rand.New(rand.NewPCG(1, 2))
	b := census.NewBuilder()
	var e census.Entry
	for n := range count {
		path := append(append(e.Path[:0], '/'), pick(r, "products", "products", "products", "blog", "docs", "category", "news", "help", "brands", "stores")...)
		for range r.IntN(3) {
			path = append(append(path, '/'), pick(r, nouns...)...)
		}
		path = append(path, '/')
		for range 2 + r.IntN(4) {
			path = append(append(path, pick(r, nouns...)...), '-')
		}
		e = census.Entry{
			Address: census.Address{Origin: Origin, Path: fmt.Append(path, n)}, File: pick[uint32](r, 2, 4), Details: e.Details[:0],
			Lastmod:  date.FromTime(Started.Add(-time.Duration(r.IntN(1e8)) * time.Second)),
			Priority: census.PriorityOf(float32(1+r.IntN(9)) / 10), Marks: census.FrequencyMarks([]byte("weekly")) | census.RobotsKnown,
		}
		if rich {
			for _, language := range []string{"de", "fr", "es", "it", "nl", "pl", "ja", "x-default"} {
				e.Details = e.Details.WithAlternate(&e.Address, []byte(language), &census.Address{Origin: "https://" + language + ".shop.example", Path: e.Path})
			}
			e.Details = e.Details.WithImage(&e.Address, &census.Address{Origin: Origin, Path: fmt.Appendf(nil, "/media/%x.jpg?w=800&q=70", r.Uint64())})
		}
		b.Add(&e, 0)
	}
	return Finish(b)
}
