package query

import (
	"math"
	"math/bits"
	"slices"

	"sitecensus/engine/census"
)

// ranking is what rows sort by: some numbers, and then perhaps a text. It gives that as 64-bit keys,
// a level at a time. Each number is a level; the levels after them are positions in the text.
type ranking struct {
	numbers []func(keys []uint64, rows []uint32)
	// hinted is how many low bits of the last number only foretell the text. They let a split make
	// smaller parts, but rows that differ only in them can be left to the text.
	hinted uint
	// text gives at least so many bytes of a row's text, if it has them.
	text func(f *folder, row, enough int) string
	// start is where the texts begin to differ. With 0, an empty text sorts last.
	start int
	// warm, if set, fetches ahead what the texts are made from.
	warm func(rows []uint32)
	// flip is all ones to reverse the order of the texts.
	flip uint64
}

const (
	keyBytes = 8
	emptyKey = math.MaxUint64
)

func (r *ranking) isText(level int) bool { return level >= len(r.numbers) }

func (r *ranking) hintBits(level int) uint {
	if level != len(r.numbers)-1 {
		return 0
	}
	return r.hinted
}

// position is where in the texts a level's keys begin.
func (r *ranking) position(level int) int { return r.start + level - len(r.numbers) }

// after gives the level that decides between rows that share a key, if any does.
func (r *ranking) after(level int, key uint64) (next int, undecided bool) {
	if r.isText(level) {
		return level + keyBytes, r.textGoesOn(key)
	}
	return level + 1, r.text != nil || level+1 < len(r.numbers)
}

func (r *ranking) textGoesOn(key uint64) bool { return byte(key^r.flip) != 0 && key != emptyKey }

// textKey makes a key of the bytes from a position on, which wordAt has read.
func (r *ranking) textKey(word uint64, position int) uint64 {
	if position == 0 && word == 0 {
		return emptyKey
	}
	return bits.ReverseBytes64(word) ^ r.flip
}

func (r *ranking) load(keys []uint64, rows []uint32, level int) {
	if !r.isText(level) {
		r.numbers[level](keys, rows)
		return
	}
	position := r.position(level)
	r.eachText(rows, position+keyBytes, func(i int, text string) { keys[i] = r.textKey(wordAt(text, position), position) })
}

func (r *ranking) eachText(rows []uint32, enough int, visit func(i int, text string)) {
	var f folder
	i := 0
	for batch := range slices.Chunk(rows, census.WarmRows) {
		if r.warm != nil {
			r.warm(batch)
		}
		for _, row := range batch {
			visit(i, r.text(&f, int(row), enough))
			i++
		}
	}
}
