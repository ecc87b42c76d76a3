package query

import (
	"context"
	"math"
	"slices"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/weburl"
)

// Order says how rows are sorted. Empty cells come last in either direction, and rows that tie
// stay in the order in which they were found.
type Order struct {
	// Column sorts as it reads: decoded, and ignoring case. Nil is the order of a result: fewest
	// segments, then shortest path, then the URL's bytes; or best first for a ranked run.
	Column     *census.Column
	Descending bool
}

// Sort orders rows in place and returns them. After an error their order is undefined.
func Sort(ctx context.Context, run *census.Run, rows []uint32, order Order) ([]uint32, error) {
	by := rankingOf(run, rows, order)
	if by == nil && order.Descending {
		slices.Reverse(rows)
	}
	if err := radixSort(ctx, rows, by); err != nil {
		return nil, err
	}
	return rows, nil
}

// rankingOf puts rows in the order of storage, and returns what sorts them. It is nil if that is their order.
func rankingOf(run *census.Run, rows []uint32, order Order) *ranking {
	ascend(rows)
	var flip uint64
	if order.Descending {
		flip = math.MaxUint64
	}
	switch column := order.Column; {
	case column == nil && run.Ranked:
		return nil
	case column == nil:
		return shortestFirst(run.Rows, flip)
	case column == census.URLColumn:
		return alphabetical(run.Rows, flip)
	case column.Text == nil:
		return byNumber(run, column, flip)
	case holdsNumbers(run, rows, column):
		return byNumber(run, asNumbers(column), flip)
	default:
		return byText(run, column, flip)
	}
}

// ascend puts rows in the order of storage, so that ties do not depend on an earlier sort and the
// first keys are read in one sweep.
func ascend(rows []uint32) {
	if slices.IsSorted(rows) {
		return
	}
	if set := NewSet(rows); set.Len() == len(rows) {
		set.appendWords(rows[:0], 0, len(set.words))
	} else {
		slices.Sort(rows)
	}
}

// shortestFirst ranks by segments and length; then by origin and path. On the usual site, one
// digit can hold all of that up to the start of the path.
func shortestFirst(store *census.Rows, flip uint64) *ranking {
	const fewOrigins, letterBits = 8, 7 // paths are ASCII
	lengths, ranks := uint64(longestPath(store))+1, originRanks(store, func(origin string) string { return origin })
	size := func(path string) uint64 { return uint64(weburl.Depth(path))*lengths + uint64(len(path)) }
	r := &ranking{start: len("/"), warm: store.WarmPaths, flip: flip, text: func(_ *folder, row, _ int) string { return store.Path(row) }}
	if len(ranks) > fewOrigins {
		r.numbers = append(r.numbers, func(keys []uint64, rows []uint32) {
			for i, row := range rows {
				keys[i] = size(store.Path(int(row))) ^ flip
			}
		}, byOrigin(store, ranks, flip))
		return r
	}
	r.hinted = letterBits
	r.numbers = append(r.numbers, func(keys []uint64, rows []uint32) {
		for i, row := range rows {
			path := store.Path(int(row))
			key := (size(path)*uint64(len(ranks)) + uint64(ranks[store.OriginNumber(int(row))])) << letterBits
			if len(path) > r.start {
				key |= uint64(path[r.start] % (1 << letterBits))
			}
			keys[i] = key ^ flip
		}
	})
	return r
}

func longestPath(store *census.Rows) (longest uint32) {
	for _, chunk := range store.Chunks {
		var start uint32
		for _, end := range chunk.Paths.Ends {
			longest, start = max(longest, end-start), end
		}
	}
	return longest
}

func alphabetical(store *census.Rows, flip uint64) *ranking {
	r := &ranking{start: len("/"), warm: store.WarmPaths, flip: flip}
	r.text = func(f *folder, row, enough int) string { return f.prefix(store.Path(row), true, enough) }
	if len(store.Origins) > 1 {
		r.numbers = append(r.numbers, byOrigin(store, originRanks(store, weburl.Readable), flip))
	}
	return r
}

// originRanks gives each origin's place in the order of the origins, as spelled by name.
func originRanks(store *census.Rows, name func(origin string) string) []uint32 {
	// The slash that starts every path decides between "a.com" and "a.com.au".
	names, order := make([]string, len(store.Origins)), make([]uint32, len(store.Origins))
	for number, origin := range store.Origins {
		names[number], order[number] = name(origin)+"/", uint32(number)
	}
	slices.SortFunc(order, func(a, b uint32) int { return strings.Compare(names[a], names[b]) })
	ranks := make([]uint32, len(order))
	for rank, number := range order {
		ranks[number] = uint32(rank)
	}
	return ranks
}

func byOrigin(store *census.Rows, ranks []uint32, flip uint64) func(keys []uint64, rows []uint32) {
	return func(keys []uint64, rows []uint32) {
		for i, row := range rows {
			keys[i] = uint64(ranks[store.OriginNumber(int(row))]) ^ flip
		}
	}
}

func byNumber(run *census.Run, column *census.Column, flip uint64) *ranking {
	const sign = 1 << 63
	r := &ranking{}
	r.numbers = append(r.numbers, func(keys []uint64, rows []uint32) {
		for i, row := range rows {
			keys[i] = emptyKey
			if column.Sparse && !run.Rows.HasDetails(int(row)) {
				continue
			}
			if value, present := column.Number(run, int(row)); present {
				keys[i] = uint64(value) ^ sign ^ flip
			}
		}
	})
	return r
}

func byText(run *census.Run, column *census.Column, flip uint64) *ranking {
	r := &ranking{flip: flip, text: func(f *folder, row, enough int) string {
		return f.prefix(textOf(run, column, row), column.Kind == census.Link, enough)
	}}
	if strings.HasSuffix(column.Name, "section") { // cut from the path
		r.warm = run.Rows.WarmPaths
	}
	return r
}

func textOf(run *census.Run, column *census.Column, row int) string {
	if column.Sparse && !run.Rows.HasDetails(row) {
		return ""
	}
	return column.Text(run, row)
}
