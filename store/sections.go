package store

import (
	"reflect"
	"slices"

	"sitecensus/engine/census"
	"sitecensus/engine/date"
)

// body is what a run keeps in parts.
type body struct {
	lineage  uint64
	origins  []string
	prefixes []string
	chunks   []*census.Chunk
	facts    []*census.FactChunk
	ledger   census.Ledger
}

// bodyOf copies the ledger's lists, which their owner may go on to change.
func bodyOf(run *census.Run) *body {
	b := &body{ledger: census.Ledger{
		Sitemaps: slices.Clone(run.Sitemaps), Robots: slices.Clone(run.Robots), OffSite: slices.Clone(run.OffSite),
	}}
	if rows := run.Rows; rows != nil {
		b.lineage, b.origins, b.prefixes, b.chunks, b.facts = rows.Lineage, rows.Origins, rows.Prefixes, rows.Chunks, rows.Facts
	}
	return b
}

// A section is one of a body's lists, cut into parts.
type section interface {
	name() string
	parts(b *body) int
	// unchanged reports whether a part of an earlier save serves the later one too.
	unchanged(earlier, later *body, part int) bool
	encode(e *encoder, b *body, part int)
	// decoder returns a function that decodes one of so many parts, on any goroutine, and one that
	// puts them all into a body.
	decoder(parts int) (decode func(d *decoder, part int), gather func(b *body))
}

// ledgerItems is how many sitemaps or hosts share a part, and so are rewritten together.
const ledgerItems = 1024

var sections = []section{
	&list[string]{"origins", census.ChunkRows, func(b *body) *[]string { return &b.origins },
		sameItems[string], encodeStrings, decodeStrings},
	&list[string]{"prefixes", census.ChunkRows, func(b *body) *[]string { return &b.prefixes },
		sameItems[string], encodeStrings, decodeStrings},
	&list[*census.Chunk]{"rows", 1, func(b *body) *[]*census.Chunk { return &b.chunks },
		sameLength(func(c *census.Chunk) int { return len(c.Origins) }), encodeRows, decodeRows},
	&list[*census.FactChunk]{"facts", 1, func(b *body) *[]*census.FactChunk { return &b.facts },
		sameLength(func(c *census.FactChunk) int { return len(c.Rows) }), encodeFacts, decodeFacts},
	jsonList("sitemaps", ledgerItems, func(b *body) *[]*census.File { return &b.ledger.Sitemaps }),
	jsonList("robots", 4, func(b *body) *[]census.RobotsFile { return &b.ledger.Robots }),
	jsonList("off_site", ledgerItems, func(b *body) *[]census.HostCount { return &b.ledger.OffSite }),
}

type list[T any] struct {
	key     string
	perPart int
	items   func(*body) *[]T
	same    func(earlier, later []T, sameLineage bool) bool
	write   func(*encoder, []T)
	read    func(*decoder) []T
}

func (l *list[T]) name() string      { return l.key }
func (l *list[T]) parts(b *body) int { return (len(*l.items(b)) + l.perPart - 1) / l.perPart }

func (l *list[T]) part(b *body, part int) []T {
	items := (*l.items(b))[part*l.perPart:]
	return items[:min(len(items), l.perPart)]
}

func (l *list[T]) unchanged(earlier, later *body, part int) bool {
	return part < l.parts(earlier) && l.same(l.part(earlier, part), l.part(later, part), earlier.lineage == later.lineage)
}

func (l *list[T]) encode(e *encoder, b *body, part int) { l.write(e, l.part(b, part)) }

func (l *list[T]) decoder(parts int) (func(*decoder, int), func(*body)) {
	decoded := make([][]T, parts)
	decode := func(d *decoder, part int) {
		decoded[part] = l.read(d)
		if n := len(decoded[part]); n == 0 || n > l.perPart || n < l.perPart && part < parts-1 {
			d.fail()
		}
	}
	return decode, func(b *body) { *l.items(b) = slices.Concat(decoded...) }
}

// sameItems is quick for the files and bodies that snapshots share, since it stops at equal pointers.
func sameItems[T any](earlier, later []T, _ bool) bool { return reflect.DeepEqual(earlier, later) }

// sameLength serves chunks, which within one lineage only ever grow.
func sameLength[T any](length func(T) int) func(earlier, later []T, sameLineage bool) bool {
	return func(earlier, later []T, sameLineage bool) bool {
		return sameLineage && length(earlier[0]) == length(later[0])
	}
}

func jsonList[T any](key string, perPart int, items func(*body) *[]T) section {
	write := func(e *encoder, items []T) { e.json(items) }
	read := func(d *decoder) (items []T) {
		d.json(&items)
		return items
	}
	return &list[T]{key, perPart, items, sameItems[T], write, read}
}

func encodeStrings(e *encoder, list []string) {
	var t census.Texts
	for _, text := range list {
		t.Bytes = append(t.Bytes, text...)
		t.Ends = append(t.Ends, uint32(len(t.Bytes)))
	}
	e.texts(t)
}

func decodeStrings(d *decoder) (list []string) {
	t := d.texts()
	all, start := string(t.Bytes), uint32(0)
	for _, end := range t.Ends {
		list, start = append(list, all[start:end]), end
	}
	return list
}

func encodeRows(e *encoder, chunks []*census.Chunk) {
	c := chunks[0]
	encodeNumbers(e, c.Origins)
	e.texts(c.Paths)
	columns := e.stats.resize(len(c.Stats))
	for i, s := range c.Stats {
		columns.lastmods[i], columns.files[i], columns.priorities[i], columns.marks[i] = s.Lastmod, s.File, s.Priority, s.Marks
	}
	encodeNumbers(e, columns.lastmods)
	encodeNumbers(e, columns.files)
	encodeNumbers(e, columns.priorities)
	encodeNumbers(e, columns.marks)
	e.texts(c.Details)
}

func decodeRows(d *decoder) []*census.Chunk {
	return []*census.Chunk{{Origins: decodeNumbers[uint32](d, nil), Paths: d.texts(), Stats: decodeStats(d), Details: d.texts()}}
}

// statColumns is census.Stats as they are saved: a column for each field, since that packs best.
type statColumns struct {
	lastmods   []date.Date
	files      []uint32
	priorities []census.Priority
	marks      []census.Marks
}

func (c *statColumns) resize(rows int) *statColumns {
	c.lastmods, c.files = resized(c.lastmods, rows), resized(c.files, rows)
	c.priorities, c.marks = resized(c.priorities, rows), resized(c.marks, rows)
	return c
}

func decodeStats(d *decoder) []census.Stats {
	c := &d.stats
	c.lastmods, c.files = decodeNumbers(d, c.lastmods), decodeNumbers(d, c.files)
	c.priorities, c.marks = decodeNumbers(d, c.priorities), decodeNumbers(d, c.marks)
	if rows := len(c.lastmods); len(c.files) != rows || len(c.priorities) != rows || len(c.marks) != rows {
		d.fail()
		return nil
	}
	stats := make([]census.Stats, len(c.lastmods))
	for i := range stats {
		stats[i] = census.Stats{Lastmod: c.lastmods[i], File: c.files[i], Priority: c.priorities[i], Marks: c.marks[i]}
	}
	return stats
}

func encodeFacts(e *encoder, chunks []*census.FactChunk) {
	encodeNumbers(e, chunks[0].Rows)
	e.texts(chunks[0].Details)
}

func decodeFacts(d *decoder) []*census.FactChunk {
	return []*census.FactChunk{{Rows: decodeNumbers[uint32](d, nil), Details: d.texts()}}
}
