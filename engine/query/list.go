package query

import (
	"context"
	"runtime"
	"slices"

	"sitecensus/engine/census"
)

// List is a view's URLs as lines, in the order of a result. It comes in pieces that are sorted only
// as they are asked for, and written from the copies that sorting makes. Sorting first would have to
// fetch every path from memory a second time.
type List struct {
	rows      []uint32
	store     *census.Rows
	pieces    []piece
	finishers []*finisher
}

// piece is rows[from:to], with those of its spans that are not in order yet.
type piece struct {
	from, to int
	spans    []span
}

const longList = 500_000

// NewList reorders the view's rows.
func NewList(ctx context.Context, view View) (*List, error) {
	s := &sorter{ranking: rankingOf(view.Run, view.Rows, Order{}), rows: view.Rows}
	spans, err := s.splitAll(ctx)
	if err != nil {
		return nil, err
	}
	if len(view.Rows) >= longList {
		runtime.GC() // the pieces can then use the memory of splitting, instead of adding to it
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	l := &List{rows: view.Rows, store: view.Run.Rows, finishers: PerWorker(s.newFinisher)}
	for from := 0; from < len(view.Rows); {
		to, taken := min(from+BlockRows, len(view.Rows)), 0
		for ; taken < len(spans) && spans[taken].from < to; taken++ {
			to = max(to, spans[taken].to)
		}
		l.pieces = append(l.pieces, piece{from, to, spans[:taken]})
		from, spans = to, spans[taken:]
	}
	return l, nil
}

// Pieces is the number of pieces.
func (l *List) Pieces() int { return len(l.pieces) }

// Append appends a piece, and says how many lines it has. Worker is as in Parallel.
func (l *List) Append(b []byte, worker, number int) (_ []byte, lines int) {
	p, f, rows := l.pieces[number], l.finishers[worker], l.rows
	done := p.from
	appendUpTo := func(end int) {
		for batch := range slices.Chunk(rows[done:end], census.WarmRows) {
			l.store.WarmAddresses(batch)
			for _, row := range batch {
				b = append(l.store.AppendURL(b, int(row)), '\n')
			}
		}
	}
	f.sorted = func(tie span, items []uint32) {
		appendUpTo(tie.from)
		b, done = l.appendTie(b, f, tie, items), tie.to
	}
	for _, next := range p.spans {
		f.sort(next)
	}
	appendUpTo(p.to)
	return b, p.to - p.from
}

// appendTie appends rows that differ only in what f has copied of their paths.
func (l *List) appendTie(b []byte, f *finisher, tie span, items []uint32) []byte {
	first := l.store.Address(int(f.rows[tie.from]))
	shared := min(f.position(tie.level), len(first.Path))
	size, start := len(first.Origin)+len(first.Path)+1, len(b)
	b = slices.Grow(b, size*len(items))
	// The start that all lines share is built where the first line will have it.
	lead := append(append(b[start:], first.Origin...), first.Path[:shared]...)
	for _, item := range items {
		b = append(append(append(b, lead...), f.texts[int(item)*keyBytes:][:len(first.Path)-shared]...), '\n')
	}
	return b
}
