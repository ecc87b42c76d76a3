package discover

import (
	"sync"
	"unsafe"

	"sitecensus/engine/census"
	"sitecensus/engine/date"
	"sitecensus/engine/options"
)

const (
	batchRows  = 512
	batchBytes = 32 << 10
)

// candidate is a URL with all that can be worked out before it is committed. It has no pointers,
// so batches that wait cost the garbage collector nothing.
type candidate struct {
	lastmod date.Date
	// Its path and then its details follow those of the candidate before it in the batch's text.
	pathEnd, end uint32
	origin       uint16 // in the batch's origins
	priority     census.Priority
	marks        census.Marks
	verdict      options.Reason
}

// batch carries candidates from a file's reader to the committer.
type batch struct {
	candidates []candidate
	hashes     []uint32
	// origins gains one whenever a candidate has another than the one before it.
	origins []string
	// These are of the last origin. The rules are nil if they had not arrived.
	hasher census.Hasher
	rules  *originRules
	// unruled holds the origins of kept candidates that have no robots verdict yet.
	unruled []string
	text    []byte
	// alternates are the hreflang addresses in scope, which become rows if no sitemap lists them.
	// Their paths are in alternatePaths; when that grows, earlier ones stay valid in the old array.
	alternates     []census.Address
	alternatePaths []byte
	// again marks a second try at a file, whose first may have given the same entries.
	again bool
}

// load puts a candidate into entry, and returns its verdict.
func (b *batch) load(entry *census.Entry, i int) options.Reason {
	var start uint32
	if i > 0 {
		start = b.candidates[i-1].end
	}
	c := &b.candidates[i]
	entry.Origin, entry.Path, entry.Details = b.origins[c.origin], b.text[start:c.pathEnd], b.text[c.pathEnd:c.end]
	entry.Lastmod, entry.Priority, entry.Marks = c.lastmod, c.priority, c.marks
	return c.verdict
}

// spareBatches holds emptied batches, and gives out the one that is most likely still in the cache.
// Unlike a sync.Pool, it survives collections and ends with its job.
type spareBatches struct {
	mu    sync.Mutex
	stack []*batch
}

func (s *spareBatches) get() (b *batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.stack) - 1; last >= 0 {
		b, s.stack = s.stack[last], s.stack[:last]
		return b
	}
	return &batch{candidates: make([]candidate, 0, batchRows), hashes: make([]uint32, 0, batchRows), text: make([]byte, 0, batchBytes)}
}

func (s *spareBatches) put(b *batch) {
	const mostKept = 512
	*b = batch{
		candidates: b.candidates[:0], hashes: b.hashes[:0], origins: b.origins[:0], unruled: b.unruled[:0], text: b.text[:0],
		alternates: b.alternates[:0], alternatePaths: b.alternatePaths[:0],
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.stack) < mostKept {
		s.stack = append(s.stack, b)
	}
}

// full leaves room for one more entry of a usual size, so that a batch seldom has to grow.
func (b *batch) full() bool {
	return len(b.candidates) >= batchRows || len(b.text) >= batchBytes-2<<10 || len(b.alternatePaths) >= batchBytes
}

func (b *batch) size() int64 {
	return int64(cap(b.text) + cap(b.alternatePaths) + cap(b.candidates)*int(unsafe.Sizeof(candidate{})) +
		cap(b.alternates)*int(unsafe.Sizeof(census.Address{})))
}

func (b *batch) addAlternate(origin string, path []byte) {
	start := len(b.alternatePaths)
	b.alternatePaths = append(b.alternatePaths, path...)
	b.alternates = append(b.alternates, census.Address{Origin: origin, Path: b.alternatePaths[start:]})
}
