package census

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"sitecensus/engine/date"
)

// Entry is a row as a source gives it.
type Entry struct {
	Address
	Lastmod  date.Date
	File     uint32
	Priority Priority
	Marks    Marks
	Details  Details
}

// Builder grows a run's rows. It is for one goroutine at a time, which may also read through it.
type Builder struct {
	Rows
	index      *Index
	origins    map[string]uint32
	lastOrigin uint32
	// owned says which tables of newest facts no snapshot shares; the others are copied on write.
	owned    []bool
	scratch  Details
	prefixes prefixTable
}

// NewBuilder starts with no rows.
func NewBuilder() *Builder { return (&Rows{Lineage: rand.Uint64()}).Continue() }

// Continue returns a builder that adds to a copy of the snapshot.
func (r *Rows) Continue() *Builder {
	b := &Builder{Rows: *r.copy(), origins: map[string]uint32{}, owned: make([]bool, len(r.Chunks))}
	for number, origin := range r.Origins {
		b.origins[origin] = uint32(number)
	}
	return b
}

// Snapshot freezes the rows so far, at the cost of copying the lists of chunks.
func (b *Builder) Snapshot() *Rows {
	clear(b.owned)
	return b.copy()
}

// copy clips the last chunks, so that appending to either copy never shows in the other.
func (r *Rows) copy() *Rows {
	twin := *r
	twin.Origins, twin.Prefixes = slices.Clip(r.Origins), slices.Clip(r.Prefixes)
	twin.Chunks, twin.Facts, twin.latest = slices.Clone(r.Chunks), slices.Clone(r.Facts), slices.Clone(r.latest)
	if last := len(r.Chunks) - 1; last >= 0 {
		c := r.Chunks[last]
		twin.Chunks[last] = &Chunk{slices.Clip(c.Origins), c.Paths.clip(), slices.Clip(c.Stats), c.Details.clip()}
	}
	if last := len(r.Facts) - 1; last >= 0 {
		c := r.Facts[last]
		twin.Facts[last] = &FactChunk{slices.Clip(c.Rows), c.Details.clip(), slices.Clip(c.earlier)}
	}
	return &twin
}

func (t *Texts) clip() Texts { return Texts{slices.Clip(t.Bytes), slices.Clip(t.Ends)} }

// Index finds the builder's rows by URL. From the first call on, Add keeps it up to date.
func (b *Builder) Index() *Index {
	if b.index == nil {
		b.index = NewIndex(&b.Rows)
	}
	return b.index
}

// Add appends a row that is not there yet, and returns its number. Hash is e.Hash().
func (b *Builder) Add(e *Entry, hash uint32) int {
	row := b.count
	if row%ChunkRows == 0 {
		b.startChunk()
	}
	c, i := b.locate(row)
	c.Origins = append(c.Origins, b.originNumber(e.Origin))
	c.Paths.put(i, e.Path)
	c.Stats = append(c.Stats, Stats{e.Lastmod, e.File, e.Priority, e.Marks})
	if len(e.Details) > 0 {
		c.Details.put(i, b.sharePrefixes(e.Details))
	}
	b.count++
	if b.index != nil {
		b.index.add(hash, row)
	}
	return row
}

func (b *Builder) startChunk() {
	c := &Chunk{}
	if len(b.Chunks) > 0 {
		previous := b.Chunks[len(b.Chunks)-1]
		c = &Chunk{make([]uint32, 0, ChunkRows), previous.Paths.next(), make([]Stats, 0, ChunkRows), previous.Details.next()}
	}
	b.Chunks, b.latest, b.owned = append(b.Chunks, c), append(b.latest, nil), append(b.owned, true)
}

func (b *Builder) originNumber(origin string) uint32 {
	if len(b.Origins) > 0 && b.Origins[b.lastOrigin] == origin {
		return b.lastOrigin
	}
	number, known := b.origins[origin]
	if !known {
		number = uint32(len(b.Origins))
		b.origins[origin] = number
		b.Origins = append(b.Origins, origin)
	}
	b.lastOrigin = number
	return number
}

// Learn adds details to a row that is there already.
func (b *Builder) Learn(row int, details Details) {
	if len(details) == 0 {
		return
	}
	if chunk := row / ChunkRows; !b.owned[chunk] {
		if b.latest[chunk] != nil {
			b.latest[chunk] = new(*b.latest[chunk])
		}
		b.owned[chunk] = true
	}
	if b.facts%ChunkRows == 0 {
		b.Facts = append(b.Facts, &FactChunk{})
	}
	c := b.Facts[len(b.Facts)-1]
	c.Details.put(len(c.Rows), details)
	c.Rows = append(c.Rows, uint32(row))
	b.chain(c, row)
}

// MaxListings is how many further listings of one URL bring their details. Later ones are only
// recorded, which keeps a file that repeats a URL without end from costing quadratic time.
const MaxListings = 16

// Relist records that a sitemap lists a row again, and keeps what the new entry adds to it.
func (b *Builder) Relist(row int, e *Entry) {
	var room [2 * binary.MaxVarintLen32]byte
	listing := binary.AppendUvarint(room[:0], uint64(e.File))
	if flaws := e.Marks & (RelativeLoc | LooseLastmod); flaws != 0 {
		listing = binary.AppendUvarint(listing, uint64(flaws))
	}
	fact := withText(b.scratch[:0], tagAlsoIn, listing)
	earlier, repeats := b.recentListings(row, e.File)
	if earlier < MaxListings {
		fact = b.appendNews(fact, row, e)
	} else if repeats {
		return
	}
	b.Learn(row, fact)
	b.scratch = fact
}

// recentListings counts the row's facts up to MaxListings, and says whether the newest is from file.
func (b *Builder) recentListings(row int, file uint32) (count int, fromFile bool) {
	for fact := b.newestFact(row); fact != 0 && count < MaxListings; count++ {
		c, i := b.Facts[(fact-1)/ChunkRows], int((fact-1)%ChunkRows)
		if d := decoder(c.Details.at(i)); count == 0 {
			t, value := d.field()
			fromFile = t == tagAlsoIn && value.number() == uint64(file)
		}
		fact = c.earlier[i]
	}
	return count, fromFile
}

// appendNews appends the fields of e that the row does not have yet.
func (b *Builder) appendNews(fact Details, row int, e *Entry) Details {
	if b.Lastmod(row) == 0 {
		fact = fact.withNumber(tagLastmod, uint64(e.Lastmod))
	}
	if b.Priority(row) == 0 {
		fact = fact.withNumber(tagPriority, uint64(e.Priority))
	}
	if b.Changefreq(row) == "" {
		fact = withText(fact, tagChangefreq, e.Marks.frequency())
	}
	for d := decoder(b.sharePrefixes(e.Details)); len(d) > 0; {
		t, value := d.field()
		known := false
		b.each(row, t, func(have decoder) bool {
			known = string(have) == string(value)
			return !known
		})
		if !known {
			fact = withText(fact, t, value)
		}
	}
	return fact
}

// Select copies some rows, with all that is known of them, into new rows in the given order.
func (r *Rows) Select(rows []uint32) *Rows {
	b := NewBuilder()
	b.Prefixes = slices.Clip(r.Prefixes)
	var all []decoder
	for _, from := range rows {
		c, i := r.locate(int(from))
		all = r.details(all[:0], int(from))
		row := b.Add(&Entry{
			r.Address(int(from)), c.Stats[i].Lastmod, c.Stats[i].File, c.Stats[i].Priority, c.Stats[i].Marks, Details(all[len(all)-1]),
		}, 0)
		for fact := len(all) - 2; fact >= 0; fact-- {
			b.Learn(row, Details(all[fact]))
		}
	}
	return b.Snapshot()
}

// Count adds one row from a source.
func (s *SourceCounts) Count(source Source) {
	switch source {
	case FromSitemap:
		s.Sitemap++
	case FromHreflang:
		s.Hreflang++
	case FromLinks:
		s.Links++
	case FromRendered:
		s.Rendered++
	case FromImport:
		s.Import++
	}
}
