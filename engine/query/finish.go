package query

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

const (
	finishBits    = 8
	finishDigits  = 1 << finishBits
	insertionRows = 24
)

// finisher sorts small spans on one goroutine.
type finisher struct {
	*ranking
	rows              []uint32
	keys, spareKeys   []uint64
	items, spareItems []uint32
	// texts holds what is left of a span's texts, side by side, so that each is made and fetched only
	// once. Each follows its row's number, and ends with zeros that fill its last word. An item is
	// the number of a text's first word.
	texts []byte
	// sorted, if set, is called in order for each span that its texts have decided.
	sorted func(s span, items []uint32)
}

func (s *sorter) newFinisher() *finisher { return &finisher{ranking: s.ranking, rows: s.rows} }

func (f *finisher) sort(s span) {
	size := s.to - s.from
	if len(f.keys) < size {
		room := max(size, 2*len(f.keys))
		f.keys, f.spareKeys, f.items, f.spareItems = make([]uint64, room), make([]uint64, room), make([]uint32, room), make([]uint32, room)
	}
	f.sortWith(f.keys[:size], s)
}

func (f *finisher) sortWith(keys []uint64, s span) {
	rows := f.rows[s.from:s.to]
	if f.isText(s.level) {
		items := f.items[:len(rows)]
		if f.sortByText(keys, rows, items, f.position(s.level)); f.sorted != nil {
			f.sorted(s, items)
		}
		return
	}
	f.load(keys, rows, s.level)
	f.sortByKeys(keys, rows)
	if next, undecided := f.after(s.level, 0); undecided {
		for from, to := range ties(keys) {
			f.sortWith(keys[from:to], span{s.from + from, s.from + to, next})
		}
	}
}

// ties yields each stretch of two or more equal keys, which the caller may overwrite.
func ties(keys []uint64) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; from < len(keys); from, to = to, to+1 {
			for to < len(keys) && keys[to] == keys[from] {
				to++
			}
			if to-from > 1 && !yield(from, to) {
				return
			}
		}
	}
}

func (f *finisher) sortByText(keys []uint64, rows, items []uint32, position int) {
	texts := f.texts[:0]
	f.eachText(rows, math.MaxInt, func(i int, text string) {
		text = text[min(position, len(text)):]
		start, size := len(texts), (len(text)/keyBytes+2)*keyBytes
		if cap(texts)-start < size { // append alone would grow a large buffer in many steps
			texts = slices.Grow(texts, start+size)
		}
		texts = texts[:start+size]
		binary.LittleEndian.PutUint32(texts[start:], rows[i])
		binary.LittleEndian.PutUint64(texts[start+size-keyBytes:], 0)
		copy(texts[start+keyBytes:], text)
		items[i] = uint32(start/keyBytes + 1)
	})
	f.texts = texts
	f.sortItems(keys, items, 0, position)
	for i, item := range items {
		rows[i] = uint32(f.word(item - 1))
	}
}

func (f *finisher) word(number uint32) uint64 {
	at := int(number) * keyBytes
	return binary.LittleEndian.Uint64(f.texts[at : at+keyBytes])
}

// sortItems orders copied texts that agree in their first so many words.
func (f *finisher) sortItems(keys []uint64, items []uint32, agreed uint32, position int) {
	keys = keys[:len(items)]
	for i, item := range items {
		keys[i] = f.word(item + agreed)
	}
	for i, word := range keys {
		keys[i] = f.textKey(word, position)
	}
	f.sortByKeys(keys, items)
	for from, to := range ties(keys) {
		if f.textGoesOn(keys[from]) {
			f.sortItems(keys[from:to], items[from:to], agreed+1, position+keyBytes)
		}
	}
}

func (f *finisher) sortByKeys(keys []uint64, items []uint32) {
	if len(keys) <= insertionRows {
		insertionSort(keys, items)
		return
	}
	low, high := rangeOf(keys)
	if low == high {
		return
	}
	shift := shiftFor(low, high, finishBits)
	var places [finishDigits]uint32
	for _, key := range keys {
		places[(key-low)>>shift%finishDigits]++
	}
	used := places[:(high-low)>>shift+1]
	var start uint32
	for digit, count := range used {
		used[digit], start = start, start+count
	}
	spareKeys, spareItems := f.spareKeys[:len(keys)], f.spareItems[:len(keys)]
	copy(spareKeys, keys)
	copy(spareItems, items)
	for i, key := range spareKeys {
		place := &places[(key-low)>>shift%finishDigits]
		keys[*place], items[*place] = key, spareItems[i]
		*place++
	}
	start = 0
	for _, end := range used {
		if end-start > 1 && shift > 0 {
			f.sortByKeys(keys[start:end], items[start:end])
		}
		start = end
	}
}

func insertionSort(keys []uint64, items []uint32) {
	items = items[:len(keys)]
	for i := 1; i < len(keys); i++ {
		key, item, at := keys[i], items[i], i
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at], items[at] = keys[at-1], items[at-1]
		}
		keys[at], items[at] = key, item
	}
}
