package query

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// sorter is a stable radix sort, most significant digit first. All workers together split a large
// span of rows; the small spans are then finished side by side, each within one core's cache.
// Splitting takes a key and a spare row number, 12 bytes a row; finishing, a copy of a small span's texts.
type sorter struct {
	*ranking
	rows, spare []uint32
	keys        []uint64
	digits      []digitTable // one for each worker's share of a span
}

// span is rows[from:to], which tie at every level before this one.
type span struct{ from, to, level int }

const (
	// A longer span is split by a wider digit, so that its parts still fit a core's cache.
	fewestSplitBits, mostSplitBits = 12, 16
	splitDigits                    = 1 << mostSplitBits
	smallSpanRows                  = 1 << 15
	// smallSpans is how many pieces a large sort is cut into at least, to keep all workers busy.
	smallSpans = 32
)

// digitTable has, for each digit, a count that becomes a place, and the bits that any of its keys
// has set and has clear.
type digitTable [splitDigits]struct {
	place      int
	set, clear uint64
}

func radixSort(ctx context.Context, rows []uint32, r *ranking) error {
	s := &sorter{ranking: r, rows: rows}
	spans, err := s.splitAll(ctx)
	if err != nil {
		return err
	}
	// Largest first: no worker is left with a long task at the end, and buffers seldom grow.
	slices.SortFunc(spans, func(a, b span) int { return (b.to - b.from) - (a.to - a.from) })
	finishers := PerWorker(s.newFinisher)
	return Parallel(ctx, len(spans), func(worker, task int) error {
		finishers[worker].sort(spans[task])
		return nil
	})
}

// splitAll leaves only small spans out of order, and returns them.
func (s *sorter) splitAll(ctx context.Context) (ready []span, err error) {
	if s.ranking == nil || len(s.rows) < 2 {
		return nil, ctx.Err()
	}
	small := max(smallSpanRows, len(s.rows)/smallSpans)
	if len(s.rows) > small {
		s.spare, s.keys = make([]uint32, len(s.rows)), make([]uint64, len(s.rows))
		defer func() { s.spare, s.keys = nil, nil }()
	}
	for waiting := []span{{0, len(s.rows), 0}}; len(waiting) > 0; {
		next := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if next.to-next.from <= small {
			ready = append(ready, next)
			continue
		}
		parts, err := s.split(ctx, next)
		if err != nil {
			return nil, err
		}
		waiting = append(waiting, parts...)
	}
	return ready, nil
}

func rangeOf(keys []uint64) (low, high uint64) {
	low = math.MaxUint64
	for _, key := range keys {
		low, high = min(low, key), max(high, key)
	}
	return low, high
}

// shiftFor makes (key - low) >> shift a digit of so many bits.
func shiftFor(low, high uint64, digitBits int) uint {
	return uint(max(bits.Len64(high-low)-digitBits, 0)) % 64
}

func (s *sorter) loadAll(ctx context.Context, whole span) (low, high uint64, err error) {
	rows, keys := s.rows[whole.from:whole.to], s.keys[whole.from:whole.to]
	lows, highs := slices.Repeat([]uint64{math.MaxUint64}, workers), make([]uint64, workers)
	err = Blocks(ctx, len(rows), func(worker, from, to int) error {
		s.load(keys[from:to], rows[from:to], whole.level)
		low, high := rangeOf(keys[from:to])
		lows[worker], highs[worker] = min(lows[worker], low), max(highs[worker], high)
		return nil
	})
	return slices.Min(lows), slices.Max(highs), err
}

// skipShared moves a span past all that its texts have in common, in one sweep however long that is.
func (s *sorter) skipShared(ctx context.Context, whole span) ([]span, error) {
	rows, position := s.rows[whole.from:whole.to], s.position(whole.level)
	first := s.text(new(folder), int(rows[0]), math.MaxInt)
	shared := slices.Repeat([]int{len(first)}, workers)
	err := Blocks(ctx, len(rows), func(worker, from, to int) error {
		prefix := first[:shared[worker]]
		s.eachText(rows[from:to], len(prefix), func(_ int, text string) {
			for !strings.HasPrefix(text, prefix) {
				prefix = prefix[:min(len(prefix)-1, len(text))]
			}
		})
		shared[worker] = len(prefix)
		return nil
	})
	whole.level += max(slices.Min(shared)-position, 0)
	return []span{whole}, err
}

// split orders a span by the first digit in which its keys differ, and returns the parts that are
// not in order yet.
func (s *sorter) split(ctx context.Context, whole span) ([]span, error) {
	low, high, err := s.loadAll(ctx, whole)
	if err != nil {
		return nil, err
	}
	if low == high {
		next, undecided := s.after(whole.level, low)
		if !undecided {
			return nil, nil
		} else if s.isText(whole.level) {
			return s.skipShared(ctx, span{whole.from, whole.to, next})
		}
		return []span{{whole.from, whole.to, next}}, nil
	}
	if s.digits == nil {
		s.digits = make([]digitTable, workers)
	}
	shift := shiftFor(low, high, min(max(bits.Len(uint(whole.to-whole.from)>>7), fewestSplitBits), mostSplitBits))
	used := int((high-low)>>shift) + 1
	share := func(task int) (from, to int) {
		size := whole.to - whole.from
		return whole.from + size*task/workers, whole.from + size*(task+1)/workers
	}
	err = Parallel(ctx, workers, func(_, task int) error {
		from, to := share(task)
		table := &s.digits[task]
		clear(table[:used])
		for _, key := range s.keys[from:to] {
			digit := &table[(key-low)>>shift%splitDigits]
			digit.place, digit.set, digit.clear = digit.place+1, digit.set|key, digit.clear|^key
		}
		copy(s.spare[from:to], s.rows[from:to])
		return nil
	})
	if err != nil {
		return nil, err
	}
	parts := s.placeDigits(whole, used)
	return parts, Parallel(ctx, workers, func(_, task int) error {
		from, to := share(task)
		table, source, rows := &s.digits[task], s.spare[from:to], s.rows
		for i, key := range s.keys[from:to] {
			digit := &table[(key-low)>>shift%splitDigits]
			rows[digit.place] = source[i]
			digit.place++
		}
		return nil
	})
}

// placeDigits turns the counts into places, and lists the parts that will need more sorting.
func (s *sorter) placeDigits(whole span, used int) (parts []span) {
	end := whole.from
	for value := range used {
		part := span{from: end, level: whole.level}
		var set, unset uint64
		for task := range s.digits {
			digit := &s.digits[task][value]
			digit.place, end = end, end+digit.place
			set, unset = set|digit.set, unset|digit.clear
		}
		undecided := true
		if tie := set&unset>>s.hintBits(whole.level) == 0; tie {
			part.level, undecided = s.after(whole.level, set)
		}
		if part.to = end; part.to-part.from > 1 && undecided {
			parts = append(parts, part)
		}
	}
	return parts
}
