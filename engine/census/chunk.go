package census

import (
	"unsafe"

	"sitecensus/engine/date"
)

// ChunkRows is the number of rows, or of facts, in every chunk but the last.
const ChunkRows = 8192

// Chunk holds rows in columns without pointers, so the garbage collector never walks a row and a
// row costs 24 bytes beside its path. Chunks only grow at their end; what is learnt about a row
// later goes into a FactChunk.
type Chunk struct {
	Origins []uint32 // positions in Rows.Origins
	Paths   Texts
	Stats   []Stats
	Details Texts // each an encoded Details
}

// Stats are the small fields of a row. They lie together, so that a row read out of order misses
// the cache once for them, not once for each.
type Stats struct {
	Lastmod  date.Date
	File     uint32 // the number of the first sitemap that lists the row
	Priority Priority
	Marks    Marks
}

// FactChunk holds facts that arrived after their rows, in order of arrival.
type FactChunk struct {
	Rows    []uint32
	Details Texts

	earlier []uint32 // 1 + the position of the same row's previous fact, or 0
}

// Texts is a column of byte strings. Ends may stop short: the remaining strings are empty.
type Texts struct {
	Bytes []byte
	Ends  []uint32
}

func (t *Texts) at(i int) []byte {
	if i >= len(t.Ends) {
		return nil
	}
	var start uint32
	if i > 0 {
		start = t.Ends[i-1]
	}
	return t.Bytes[start:t.Ends[i]:t.Ends[i]]
}

func (t *Texts) put(i int, text []byte) {
	if len(text) == 0 {
		return
	}
	for len(t.Ends) < i {
		t.Ends = append(t.Ends, uint32(len(t.Bytes)))
	}
	t.Bytes = append(t.Bytes, text...)
	t.Ends = append(t.Ends, uint32(len(t.Bytes)))
}

// next makes room for a chunk like this one, so that it seldom has to grow.
func (t *Texts) next() Texts {
	return Texts{Bytes: make([]byte, 0, len(t.Bytes)+len(t.Bytes)/32), Ends: make([]uint32, 0, len(t.Ends))}
}

func (t *Texts) sound(rows int) bool {
	var last uint32
	for _, end := range t.Ends {
		if end < last {
			return false
		}
		last = end
	}
	return len(t.Ends) <= rows && int(last) == len(t.Bytes)
}

// view reads stored bytes as a string without a copy, which is sound because they never change.
func view(stored []byte) string { return unsafe.String(unsafe.SliceData(stored), len(stored)) }

// Priority is a sitemap priority: 0 for none, else one more than its ten-thousandths.
type Priority uint16

const priorityScale = 10_000

// PriorityOf stores a priority from 0 to 1; any other value is none.
func PriorityOf(value float32) Priority {
	if !(value >= 0 && value <= 1) {
		return 0
	}
	return Priority(float64(value)*priorityScale+0.5) + 1
}

// Value returns the priority, if there is one.
func (p Priority) Value() (float64, bool) { return (float64(p) - 1) / priorityScale, p != 0 }

// Source is where a row was first found.
type Source uint8

// The sources of a row.
const (
	FromSitemap Source = iota
	FromHreflang
	FromLinks
	FromRendered
	FromImport
)

var sourceNames = [8]string{"sitemap", "hreflang", "links", "rendered", "import"}

func (s Source) String() string { return sourceNames[s&7] }

// Marks packs a row's source (3 bits), change frequency (3 bits) and flags.
type Marks uint16

// The flags of a row.
const (
	// RobotsKnown is set if the rules of the row's origin were read.
	RobotsKnown Marks = 1 << (6 + iota)
	// RobotsBlocked is set if those rules close the row to Googlebot.
	RobotsBlocked
	// RelativeLoc is set if its sitemap gave no absolute URL.
	RelativeLoc
	// LooseLastmod is set if its lastmod was not spelled as a W3C date.
	LooseLastmod
)

var frequencies = [8]string{"", "always", "hourly", "daily", "weekly", "monthly", "yearly", "never"}

// Marks returns the marks of a row from this source.
func (s Source) Marks() Marks { return Marks(s) }

// FrequencyMarks returns the marks for a standard change frequency, or 0 for any other text.
func FrequencyMarks(text []byte) Marks {
	if len(text) > 0 {
		if number := frequencyByInitial[text[0]]; frequencies[number&7] == string(text) {
			return Marks(number) << 3
		}
	}
	return 0
}

var frequencyByInitial = func() (numbers [256]uint8) {
	for number, name := range frequencies[1:] {
		numbers[name[0]] = uint8(number + 1)
	}
	return numbers
}()

// Source returns where the row was first found.
func (m Marks) Source() Source { return Source(m & 7) }

// Has reports whether a flag is set.
func (m Marks) Has(flag Marks) bool { return m&flag != 0 }

func (m Marks) frequency() string { return frequencies[m>>3&7] }
