package query

import (
	"cmp"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/engine/query/querytest"
	"sitecensus/engine/weburl"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomFilter(r *rand.Rand, only *Set) (f Filter) {
	july := time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)
	for range r.IntN(3) {
		switch r.IntN(12) {
		case 0:
			f.Place = pick(r, Place{Host: "example.com"}, Place{Folder: "/blog/"}, Place{Folder: "/", Direct: true},
				Place{Host: "example.com", Folder: "/blog/", Direct: true}, Place{Folder: "/blog/a/"})
		case 1:
			f.Source = new(census.Source(r.IntN(3)))
		case 2:
			f.Sitemap = 1 + r.IntN(6)
		case 3:
			f.Depth = new(r.IntN(3))
		case 4:
			f.From = july.Add(pick(r, 0, time.Millisecond, -time.Second, -9000*time.Hour))
		case 5:
			f.To = pick(r, july, july.Add(time.Millisecond), july.AddDate(9000, 0, 0))
		case 6:
			f.Undated = true
		case 7:
			f.Status = pick(r, "200", "301", "403", "404", CouldNotCheck, NotChecked)
		case 8:
			f.Only = only
		default:
			f.Text += pick(r, " ", " ", " -") + pick(r, "b", "BLOG", "blogroll", "É", "café", "製", "a9", "m/blog", "https://example.com/a", "s://",
				"/shop.", "bücher", "xn--", "ΟΔΟΣ", "pie", "", "8443/", "example/")
		}
	}
	return f
}

func passes(run *census.Run, row int, f Filter) bool {
	store := run.Rows
	url, path, lastmod := store.URL(row), store.Path(row), store.Lastmod(row)
	seen := lower(weburl.Readable(url) + "\n" + weburl.Decode(url) + "\n" + store.Title(row))
	for _, word := range strings.Fields(lower(f.Text)) {
		if word, excluded := strings.CutPrefix(word, "-"); word != "" && strings.Contains(seen, word) == excluded {
			return false
		}
	}
	under := func(file int) bool {
		for ; file != 0 && file != f.Sitemap; file = run.Sitemap(file).Parent {
		}
		return file != 0
	}
	rest, inFolder := strings.CutPrefix(path, cmp.Or(f.Place.Folder, "/"))
	rest, _, _ = strings.Cut(rest, "?")
	return (f.Place.Host == "" || weburl.Host(url) == f.Place.Host) && inFolder &&
		(!f.Place.Direct || !strings.Contains(strings.TrimLeft(rest, "/"), "/")) &&
		(f.Source == nil || store.Marks(row).Source() == *f.Source) &&
		(f.Sitemap == 0 || under(store.File(row)) || slices.ContainsFunc(store.AlsoIn(row), under)) &&
		(f.Depth == nil || weburl.Depth(path) == *f.Depth) &&
		(f.From.IsZero() || lastmod != 0 && !lastmod.Time().Before(f.From)) &&
		(f.To.IsZero() || lastmod != 0 && lastmod.Time().Before(f.To)) &&
		(!f.Undated || lastmod == 0) && (f.Status == "" || statusOf(run.Rows, row).String() == f.Status) &&
		(f.Only == nil || row%3 == 0)
}

func where(rows []uint32, keep func(row int) bool) []uint32 {
	return slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return !keep(int(row)) })
}

func everyThird(run *census.Run) *Set {
	return NewSet(where(All(run), func(row int) bool { return row%3 == 0 }))
}

func TestSelectAgreesWithPlainFilter(t *testing.T) {
	run, r := querytest.Awkward(2, 3500), rand.New(rand.NewPCG(1, 1))
	rows := someRows(run, 2)
	for range 200 {
		f := randomFilter(r, everyThird(run))
		got, want := must(Select(t.Context(), run, rows, f)), where(rows, func(row int) bool { return passes(run, row, f) })
		if !slices.Equal(got, want) {
			t.Errorf("%+v kept %d rows, want %d", f, len(got), len(want))
		}
	}
	if !slices.Equal(rows, someRows(run, 2)) {
		t.Error("Select changed its input")
	}
}

func TestNarrowsOnlyWhenRowsAreAmongThePrevious(t *testing.T) {
	run, r := querytest.Awkward(3, 600), rand.New(rand.NewPCG(2, 2))
	only := everyThird(run)
	filters := []Filter{{Text: "caf%C3"}, {Text: "caf%C3%A9"}, {Text: "caf"}, {Text: "a", Regex: true}, {Text: "a|b", Regex: true}}
	for range 400 {
		filters = append(filters, randomFilter(r, only))
	}
	var kept [][]uint32
	for _, f := range filters {
		kept = append(kept, must(Select(t.Context(), run, All(run), f)))
	}
	for i, previous := range filters {
		before := NewSet(kept[i])
		for j, f := range filters {
			if f.Narrows(previous) && len(before.among(kept[j])) != len(kept[j]) {
				t.Fatalf("%+v is said to narrow %+v", f, previous)
			}
		}
	}
	for previous, next := range map[string]string{"": "b", "bl": "Blo", "blog": "blog -", "blog ": "blog -x", "-blog": "-blo"} {
		if !(Filter{Text: next}).Narrows(Filter{Text: previous}) {
			t.Errorf("%q should narrow %q", next, previous)
		}
	}
}

func TestPastedURLFindsItsRow(t *testing.T) {
	run := querytest.Awkward(4, 300)
	for row := range run.Rows.Len() {
		url := run.Rows.URL(row)
		for _, f := range []Filter{
			{Text: url}, {Text: weburl.Readable(url)}, {Text: url[:len(url)-1]},
			{Text: "^" + regexp.QuoteMeta(url) + "$", Regex: true},
			{Text: "^" + regexp.QuoteMeta(weburl.Readable(url)) + "$", Regex: true},
		} {
			if !slices.Contains(must(Select(t.Context(), run, All(run), f)), uint32(row)) {
				t.Errorf("%q does not find %s", f.Text, url)
			}
		}
	}
}

func TestRegexIgnoresCaseAndRefusesBadPatterns(t *testing.T) {
	run := runOf("/Blog/1 /blog/x /caf%C3%A9")
	if got := paths(run, must(Select(t.Context(), run, All(run), Filter{Text: `blog/\d|É$`, Regex: true}))); got != "/Blog/1 /caf%C3%A9" {
		t.Errorf("got %s", got)
	}
	bad := Filter{Text: "(", Regex: true}
	if _, err := Select(t.Context(), run, All(run), bad); !fault.Is(err, fault.Validation) || bad.Validate() == nil {
		t.Errorf("a bad pattern gave %v", err)
	}
	if err := (Filter{Text: "("}).Validate(); err != nil {
		t.Errorf("a plain word gave %v", err)
	}
}

func TestKeepCountsEachFilter(t *testing.T) {
	run, o := querytest.Awkward(5, 5000), options.Default()
	o.MaxPathDepth, o.Include, o.Exclude, o.Robots = 2, "o.*o", "shop", options.RobotsFilter
	rows, filter := someRows(run, 5), must(options.NewFilter(o, run.Root))
	var wantRemoved census.Removed
	want := where(rows, func(row int) bool {
		reason := must(filter.Judge(run.Rows.Origin(row), run.Rows.Address(row).Path))
		wantRemoved.Count(reason, 1)
		if reason == options.Kept && run.Rows.Marks(row).Has(census.RobotsBlocked) {
			wantRemoved.Robots++
			return false
		}
		return reason == options.Kept
	})
	got, removed, err := Keep(t.Context(), run, rows, o)
	if err != nil || !slices.Equal(got, want) || removed != wantRemoved || len(removed.Shares()) != 5 {
		t.Errorf("kept %d and removed %+v (%v), want %d and %+v", len(got), removed, err, len(want), wantRemoved)
	}
}

func TestSearchAgreesWithPlainRanking(t *testing.T) {
	run := querytest.Awkward(6, 5000)
	rows := someRows(run, 6)
	for _, text := range []string{"BLOG", "apple pie", "x y", " Café  éclair ", "製品", "example", "long share"} {
		words := strings.Fields(lower(text))
		rank := func(row int) int {
			fields := []string{lower(weburl.Decode(run.Rows.Path(row))), lower(run.Rows.Title(row)), lower(run.Rows.Description(row))}
			for i, field := range slices.Concat(fields, fields) {
				if i < 3 && strings.Contains(field, strings.Join(words, " ")) ||
					i >= 3 && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(field, word) }) {
					return i
				}
			}
			return -1
		}
		var want []uint32
		for wanted := range 6 {
			want = append(want, plainSort(run, where(rows, func(row int) bool { return rank(row) == wanted }), Order{})...)
		}
		if got := must(Search(t.Context(), run, rows, text)); !slices.Equal(got, want) {
			t.Errorf("%q found %d rows, want %d in another order", text, len(got), len(want))
		}
	}
}

func TestEveryEscapedCharacterFoldsAsItsPlainForm(t *testing.T) {
	for r := rune(utf8.RuneSelf); r < 0x11000; r++ {
		plain := "a" + string(r) + string(r) + "Я-" + string(r)
		if got := fold(url.PathEscape(plain), true); got != lower(plain) {
			t.Fatalf("%U folds to %q, want %q", r, got, lower(plain))
		}
	}
}

func FuzzFold(f *testing.F) {
	for _, text := range append([]string{"/CAF%C3%89/%E8%A3%BD%E5?%", "//a//b/?c/d", "/%F0%9F%98%80%C0%80%20"}, querytest.Texts...) {
		f.Add(text, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, enough uint8) {
		if got := fold(text, false); got != lower(text) {
			t.Errorf("folded to %q", got)
		}
		link := fold(text, true)
		if !utf8.ValidString(link) || fold(weburl.Decode(text), true) != link {
			t.Errorf("the link folds to %q, and as it reads to %q", link, fold(weburl.Decode(text), true))
		}
		if head := new(folder).prefix(text, true, int(enough)); !strings.HasPrefix(link, head) || len(head) < min(int(enough), len(link)) {
			t.Errorf("the first %d bytes fold to %q", enough, head)
		}
	})
}
