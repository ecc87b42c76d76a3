package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sitecensus/engine/census"
	"sitecensus/engine/query/querytest"
	"sitecensus/engine/weburl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lower(text string) string { return strings.ToLower(strings.ToUpper(text)) }

// someRows is about two thirds of a run's rows, shuffled.
func someRows(run *census.Run, seed uint64) []uint32 {
	rows := All(run)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows[:len(rows)-len(rows)/3]
}

func plainSort(run *census.Run, rows []uint32, order Order) []uint32 {
	type cell struct {
		empty          bool
		number, length int64
		text           string
	}
	cells := make([]cell, run.Rows.Len())
	for _, row := range rows {
		c, path := &cells[row], run.Rows.Path(int(row))
		switch column := order.Column; {
		case column == nil:
			c.number, c.length, c.text = int64(weburl.Depth(path)), int64(len(path)), run.Rows.URL(int(row))
		case column.Text == nil:
			if number, present := column.Number(run, int(row)); present {
				c.number = number
			} else {
				c.empty = true
			}
		default:
			if c.text = column.Text(run, int(row)); column == census.URLColumn {
				c.text = weburl.Readable(c.text)
			} else if column.Kind == census.Link {
				c.text = weburl.Decode(c.text)
			}
			c.text, c.empty = lower(c.text), c.text == ""
		}
	}
	return slices.SortedFunc(slices.Values(rows), func(x, y uint32) int {
		a, b := &cells[x], &cells[y]
		if a.empty != b.empty {
			return map[bool]int{true: 1, false: -1}[a.empty]
		}
		if order.Descending {
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.length, b.length), cmp.Compare(a.text, b.text), cmp.Compare(x, y))
	})
}

func checkSort(t *testing.T, run *census.Run, order Order) {
	t.Helper()
	rows := someRows(run, 1)
	want := plainSort(run, rows, order)
	if got := must(Sort(t.Context(), run, rows, order)); !slices.Equal(got, want) {
		t.Errorf("%d rows by %+v, descending %v: not the order of a comparison sort", len(rows), order.Column, order.Descending)
	}
	if order == (Order{}) {
		checkList(t, View{run, someRows(run, 1)}, want)
	}
}

func checkList(t *testing.T, view View, sorted []uint32) {
	t.Helper()
	var got, want []byte
	list, lines := must(NewList(t.Context(), view)), 0
	for piece := range list.Pieces() {
		var count int
		got, count = list.Append(got, piece%Workers(), piece)
		lines += count
	}
	for _, row := range sorted {
		want = append(view.Run.Rows.AppendURL(want, int(row)), '\n')
	}
	if string(got) != string(want) || lines != len(sorted) {
		t.Errorf("the list of %d rows has %d lines, or other ones than a sort gives", len(sorted), lines)
	}
}

func TestSortAgreesWithComparisonSort(t *testing.T) {
	for seed, count := range []int{0, 1, 2, 30, 4000} {
		run := querytest.Awkward(uint64(seed), count)
		for _, column := range append([]*census.Column{nil}, census.Columns...) {
			checkSort(t, run, Order{Column: column})
			checkSort(t, run, Order{Column: column, Descending: true})
		}
	}
}

func TestSortSplitsLargeSpans(t *testing.T) {
	const count = 2 * smallSpanRows
	run := querytest.Shop(count, false)
	for i, name := range []string{"", "url", "title", "lastmod", "priority", "sitemap", "subsection"} {
		checkSort(t, run, Order{Column: run.Column(name), Descending: i%2 == 1})
	}
	for _, name := range []string{"prefix", "bucket", "sections"} {
		run := querytest.Of(count, shapes[name])
		checkSort(t, run, Order{})
		checkSort(t, run, Order{Column: census.URLColumn})
	}
	checkSort(t, querytest.Awkward(1, 2*count), Order{})
	// A few long paths leave a digit room for all, some or none of a key's hint.
	for i, longest := range []int{10, 60, 8000} {
		for _, origins := range []int{1, 3, 20} {
			run := querytest.Of(count, func(n int) (string, string) {
				path := fmt.Sprintf("/%c%x", "09AZaz~%"[n%8], uint32(n)*2654435761)
				if n%5000 == 0 {
					path += strings.Repeat("/x", longest/2)
				}
				return fmt.Sprintf("https://h%d.test", n%origins*7%20), path
			})
			checkSort(t, run, Order{Descending: (i+origins)%2 == 0})
		}
	}
}

func paths(run *census.Run, rows []uint32) string {
	var all []string
	for _, row := range rows {
		all = append(all, run.Rows.Path(int(row)))
	}
	return strings.Join(all, " ")
}

func runOf(paths string) *census.Run {
	all := strings.Fields(paths)
	return querytest.Of(len(all), func(n int) (string, string) { return querytest.Origin, all[n] })
}

func TestDefaultOrder(t *testing.T) {
	run := runOf("/a/b/c /docs/intro / /docs /b /a /?q=/x/y")
	if got := paths(run, must(Sort(t.Context(), run, All(run), Order{}))); got != "/ /?q=/x/y /a /b /docs /docs/intro /a/b/c" {
		t.Errorf("shortest first gave %s", got)
	}
	run.Ranked = true
	if got := must(Sort(t.Context(), run, []uint32{4, 0, 2}, Order{})); !slices.Equal(got, []uint32{0, 2, 4}) {
		t.Errorf("a ranked run gave %v", got)
	}
	checkList(t, View{run, []uint32{4, 0, 2}}, []uint32{0, 2, 4})
}

func TestImportedNumbersSortByValue(t *testing.T) {
	b := census.NewBuilder()
	for _, cells := range [][]string{{"10", "4,5 %", "10"}, {"", "", "n/a"}, {"1,200", "12,25 %", "9"}, {"9", "0,125 %", ""}, {"-3.5", "1.000,5", "b"}} {
		b.Add(&census.Entry{Address: census.Address{Origin: querytest.Origin, Path: []byte("/")}, Details: census.Details(nil).WithCells(cells)}, 0)
	}
	run := querytest.Finish(b)
	run.Headers = []string{"Clicks", "CTR", "Mixed"}
	for name, want := range map[string][]uint32{"clicks": {4, 3, 0, 2, 1}, "ctr": {3, 0, 2, 4, 1}, "mixed": {0, 2, 4, 1, 3}} {
		if got := must(Sort(t.Context(), run, All(run), Order{Column: run.Column(name)})); !slices.Equal(got, want) {
			t.Errorf("by %s: got %v, want %v", name, got, want)
		}
	}
}

func TestEndedContextStopsEverything(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	run := querytest.Awkward(1, 50)
	_, sortErr := Sort(ctx, run, All(run), Order{})
	_, selectErr := Select(ctx, run, All(run), Filter{Text: "a"})
	_, searchErr := Search(ctx, run, All(run), "a")
	_, _, keepErr := Keep(ctx, run, All(run), run.Options)
	_, childrenErr := Children(ctx, run, All(run), Place{})
	_, summariseErr := Summarise(ctx, run, All(run))
	for i, err := range []error{sortErr, selectErr, searchErr, keepErr, childrenErr, summariseErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}
