package census

import (
	"errors"
	"iter"
	"slices"

	"sitecensus/engine/date"
)

// Rows is a snapshot of a run's rows, numbered from 0 in the order in which they were found. It
// is safe for concurrent use. Its strings and slices share the snapshot's memory: never change them.
type Rows struct {
	// Lineage is equal in snapshots of which one only adds rows and facts to the other.
	Lineage uint64
	Origins []string
	// Prefixes are the encoded languages and origins that details refer to by number.
	Prefixes []string
	Chunks   []*Chunk
	Facts    []*FactChunk

	count, facts int
	// latest has, for each row, 1 + the position of its newest fact; nil for a chunk with none.
	latest []*[ChunkRows]uint32
}

var errUnsound = errors.New("its rows do not fit together")

// Assemble checks saved chunks and makes them a snapshot again.
func Assemble(lineage uint64, origins, prefixes []string, chunks []*Chunk, facts []*FactChunk) (*Rows, error) {
	r := &Rows{Lineage: lineage, Origins: origins, Prefixes: prefixes, Chunks: chunks, Facts: facts}
	for _, c := range chunks {
		n := len(c.Origins)
		if r.count%ChunkRows != 0 || n == 0 || n > ChunkRows || int(slices.Max(c.Origins)) >= len(origins) ||
			len(c.Stats) != n || len(c.Paths.Ends) != n || !c.Paths.sound(n) || !c.Details.sound(n) {
			return nil, errUnsound
		}
		r.count += n
	}
	r.latest = make([]*[ChunkRows]uint32, len(chunks))
	for _, c := range facts {
		n := len(c.Rows)
		if r.facts%ChunkRows != 0 || n == 0 || n > ChunkRows || int(slices.Max(c.Rows)) >= r.count || !c.Details.sound(n) {
			return nil, errUnsound
		}
		c.earlier = make([]uint32, 0, n)
		for _, row := range c.Rows {
			r.chain(c, int(row))
		}
	}
	return r, nil
}

// chain makes the fact that is next in c the newest one of row.
func (r *Rows) chain(c *FactChunk, row int) {
	if r.latest[row/ChunkRows] == nil {
		r.latest[row/ChunkRows] = new([ChunkRows]uint32)
	}
	newest := &r.latest[row/ChunkRows][row%ChunkRows]
	c.earlier = append(c.earlier, *newest)
	r.facts++
	*newest = uint32(r.facts)
}

// Len is the number of rows.
func (r *Rows) Len() int { return r.count }

// FactCount is the number of facts that arrived after their rows.
func (r *Rows) FactCount() int { return r.facts }

func (r *Rows) locate(row int) (*Chunk, int) {
	return r.Chunks[uint(row)/ChunkRows], int(uint(row) % ChunkRows)
}

// OriginNumber is the position of the row's origin in Origins.
func (r *Rows) OriginNumber(row int) int {
	if len(r.Origins) == 1 { // as on most sites; this spares a cache miss
		return 0
	}
	c, i := r.locate(row)
	return int(c.Origins[i])
}

// Origin is the row's scheme, host and port.
func (r *Rows) Origin(row int) string { return r.Origins[r.OriginNumber(row)] }

// Path is the row's path and query.
func (r *Rows) Path(row int) string {
	c, i := r.locate(row)
	return view(c.Paths.at(i))
}

// Address is the row's URL in two parts, without a copy.
func (r *Rows) Address(row int) Address {
	c, i := r.locate(row)
	return Address{r.Origin(row), c.Paths.at(i)}
}

// URL is the row's normalised URL.
func (r *Rows) URL(row int) string { return r.Origin(row) + r.Path(row) }

// AppendURL appends the row's URL to b.
func (r *Rows) AppendURL(b []byte, row int) []byte {
	a := r.Address(row)
	return append(append(b, a.Origin...), a.Path...)
}

// Marks holds the row's source and flags.
func (r *Rows) Marks(row int) Marks {
	c, i := r.locate(row)
	return c.Stats[i].Marks
}

// File is the number of the first sitemap that lists the row, or 0.
func (r *Rows) File(row int) int {
	c, i := r.locate(row)
	return int(c.Stats[i].File)
}

// Lastmod is the first readable date of change that a sitemap gave, or 0.
func (r *Rows) Lastmod(row int) date.Date {
	if c, i := r.locate(row); c.Stats[i].Lastmod != 0 {
		return c.Stats[i].Lastmod
	}
	return date.Date(r.firstNumber(row, tagLastmod))
}

// Priority is the first priority that a sitemap gave.
func (r *Rows) Priority(row int) Priority {
	if c, i := r.locate(row); c.Stats[i].Priority != 0 {
		return c.Stats[i].Priority
	}
	return Priority(r.firstNumber(row, tagPriority))
}

// Changefreq is the first change frequency that a sitemap gave.
func (r *Rows) Changefreq(row int) string {
	if standard := r.Marks(row).frequency(); standard != "" {
		return standard
	}
	return view(r.first(row, tagChangefreq))
}

// HasDetails is a quick way to skip the rows for which every accessor below gives nothing.
func (r *Rows) HasDetails(row int) bool {
	c, i := r.locate(row)
	return len(c.Details.at(i)) > 0 || r.newestFact(row) != 0
}

// Published is the date of a feed item or news entry, or 0.
func (r *Rows) Published(row int) date.Date { return date.Date(r.firstNumber(row, tagPublished)) }

// LastmodRaw is a lastmod that could not be read, as it was written.
func (r *Rows) LastmodRaw(row int) string { return view(r.first(row, tagLastmodRaw)) }

// LinkedFrom is the first fetched page that links to the row, or "" if none does.
func (r *Rows) LinkedFrom(row int) string { return view(r.first(row, tagLinkedFrom)) }

// Title is the page's own title, else that of a feed or news entry, else the first link text.
func (r *Rows) Title(row int) string {
	if !r.HasDetails(row) {
		return ""
	}
	if page, _ := r.Page(row); page.Title != "" {
		return page.Title
	}
	if listed := r.first(row, tagTitle); listed != nil {
		return view(listed)
	}
	return view(r.first(row, tagLinkText))
}

// Description is the page's own description, else that of a feed.
func (r *Rows) Description(row int) string {
	if !r.HasDetails(row) {
		return ""
	}
	if page, _ := r.Page(row); page.Description != "" {
		return page.Description
	}
	return view(r.first(row, tagDescription))
}

// Page is what the latest fetch of the row showed, if it was ever tried.
func (r *Rows) Page(row int) (page Page, tried bool) {
	var latest decoder
	r.each(row, tagPage, func(value decoder) bool {
		latest = value
		return true
	})
	if latest == nil {
		return Page{}, false
	}
	return latest.page(), true
}

// Listings yields the number of a sitemap each time that it listed the row again. A number may
// repeat, or equal File, if one file lists the row twice.
func (r *Rows) Listings(row int) iter.Seq[int] {
	return func(yield func(int) bool) {
		r.each(row, tagAlsoIn, func(value decoder) bool { return yield(int(value.number())) })
	}
}

// AlsoIn lists the other sitemaps that list the row, each once.
func (r *Rows) AlsoIn(row int) []int {
	var files []int
	last := r.File(row)
	for file := range r.Listings(row) {
		if file != last { // files arrive in order, so repeats are adjacent
			files, last = append(files, file), file
		}
	}
	return files
}

// MarkedIn is the number of the first sitemap whose entry for the row had RelativeLoc or
// LooseLastmod, whichever flag is, or 0.
func (r *Rows) MarkedIn(row int, flag Marks) (file int) {
	if r.Marks(row).Has(flag) {
		return r.File(row)
	}
	r.each(row, tagAlsoIn, func(value decoder) bool {
		if number := value.number(); Marks(value.number()).Has(flag) {
			file = int(number)
		}
		return file == 0
	})
	return file
}

// ListedIn reports whether the sitemap with this number lists the row.
func (r *Rows) ListedIn(row, file int) bool {
	found := r.File(row) == file
	if !found {
		r.each(row, tagAlsoIn, func(value decoder) bool {
			found = int(value.number()) == file
			return !found
		})
	}
	return found
}

// Images yields the row's images. Each path is valid until the next.
func (r *Rows) Images(row int) iter.Seq2[string, Address] { return r.urls(row, tagImage) }

// Videos yields the row's videos. Each path is valid until the next.
func (r *Rows) Videos(row int) iter.Seq2[string, Address] { return r.urls(row, tagVideo) }

// Alternates yields the language and address of each hreflang alternate. Each path is valid
// until the next.
func (r *Rows) Alternates(row int) iter.Seq2[string, Address] { return r.urls(row, tagAlternate) }

func (r *Rows) urls(row int, t tag) iter.Seq2[string, Address] {
	return func(yield func(string, Address) bool) {
		var buffer []byte
		r.each(row, t, func(value decoder) bool {
			label, url := r.url(value, r.Address(row), buffer[:0])
			buffer = url.Path
			return yield(label, url)
		})
	}
}

// Cell is an imported row's text under Info.Headers[column].
func (r *Rows) Cell(row, column int) string {
	cells := r.first(row, tagCells)
	for range column {
		cells.bytes()
	}
	return cells.text()
}

func (r *Rows) newestFact(row int) uint32 {
	if latest := r.latest[uint(row)/ChunkRows]; latest != nil {
		return latest[uint(row)%ChunkRows]
	}
	return 0
}

// details appends everything encoded about a row to found, newest first.
func (r *Rows) details(found []decoder, row int) []decoder {
	for fact := r.newestFact(row); fact != 0; {
		c, i := r.Facts[(fact-1)/ChunkRows], int((fact-1)%ChunkRows)
		found, fact = append(found, c.Details.at(i)), c.earlier[i]
	}
	c, i := r.locate(row)
	return append(found, c.Details.at(i))
}

// each visits the row's values with one tag, oldest first, until visit returns false.
func (r *Rows) each(row int, wanted tag, visit func(decoder) bool) {
	if !r.HasDetails(row) {
		return
	}
	var scratch [6]decoder
	all := r.details(scratch[:0], row)
	for i := len(all) - 1; i >= 0; i-- {
		for d := all[i]; len(d) > 0; {
			if t, value := d.field(); t == wanted && !visit(value) {
				return
			}
		}
	}
}

func (r *Rows) first(row int, t tag) (found decoder) {
	r.each(row, t, func(value decoder) bool {
		found = value
		return false
	})
	return found
}

func (r *Rows) firstNumber(row int, t tag) uint64 {
	value := r.first(row, t)
	return value.number()
}
