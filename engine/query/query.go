// Package query filters, searches, sorts and groups the rows of a run. It works on row numbers and
// never copies a row.
package query

import (
	"math/bits"
	"slices"

	"sitecensus/engine/census"
)

// View is some of a run's rows, in the order in which they are shown or written.
type View struct {
	Run  *census.Run
	Rows []uint32
}

// All lists every row of a run, in the order in which they were found.
func All(run *census.Run) []uint32 { return Since(run, 0) }

// Since lists the rows that were found after the first so many.
func Since(run *census.Run, first int) []uint32 { return numbered(first, run.Rows.Len()) }

func numbered(from, to int) []uint32 {
	rows := make([]uint32, to-from)
	for i := range rows {
		rows[i] = uint32(from + i)
	}
	return rows
}

// Set is a set of row numbers, at one bit a row.
type Set struct {
	words []uint64
}

const wordRows = 64

// NewSet holds these rows.
func NewSet(rows []uint32) *Set {
	if len(rows) == 0 {
		return &Set{}
	}
	s := &Set{words: make([]uint64, slices.Max(rows)/wordRows+1)}
	for _, row := range rows {
		s.words[row/wordRows] |= 1 << (row % wordRows)
	}
	return s
}

// Has reports whether the row is in the set.
func (s *Set) Has(row int) bool { return s.bit(uint32(row)) != 0 }

func (s *Set) bit(row uint32) int {
	if word := int(row / wordRows); word < len(s.words) {
		return int(s.words[word] >> (row % wordRows) & 1)
	}
	return 0
}

// Len is the number of rows in the set.
func (s *Set) Len() int {
	count := 0
	for _, word := range s.words {
		count += bits.OnesCount64(word)
	}
	return count
}

// appendWords appends, in ascending order, the rows that words[from:to] hold.
func (s *Set) appendWords(rows []uint32, from, to int) []uint32 {
	for i := from; i < to; i++ {
		for word := s.words[i]; word != 0; word &= word - 1 {
			rows = append(rows, uint32(i*wordRows+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// among lists those of rows that are in the set, in their order.
func (s *Set) among(rows []uint32) []uint32 {
	kept, count := make([]uint32, s.Len()+1), 0
	for _, row := range rows {
		if count == len(kept) { // only if rows repeat
			kept = append(kept, 0)
		}
		// Writing every row and advancing only past the members leaves no branch to mispredict.
		kept[count] = row
		count += s.bit(row)
	}
	return kept[:count]
}
