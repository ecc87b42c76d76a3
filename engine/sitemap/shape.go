package sitemap

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A generator writes every entry with the same markup. A shape is that markup as the scanner met it
// in one entry, with gaps where the values stood. An entry whose bytes fit it must mean the same, so
// its values are taken without scanning a tag. Any other entry goes the usual way.
type shape struct {
	gaps  []gap
	child bool
	ready bool

	// entry is the window from the start of the entry being learnt, or nil; learnt is how much of it is in gaps.
	entry  []byte
	learnt int
	// rest counts the entries to pass before learning again, so that a file of mixed shapes loses little.
	rest int
}

// gap is a piece of markup and the value after it: the content of an element, the href of an
// alternate, or nothing where the markup goes on or the entry ends.
type gap struct {
	// The markup is held in words, which compare without a call. Known masks the bytes that it has.
	markup, known [markupWords]uint64
	markupSize    int

	role role // noRole for an href
	stop byte // ends the value; 0 if there is none
	how  cleaning
	lang []byte

	// The value of the entry in hand is at [from:to] of it.
	from, to int
	plain    bool
}

const (
	markupWords = 4
	markupBytes = 8 * markupWords
)

func (g *gap) setMarkup(text []byte) {
	g.markupSize = len(text)
	for i, c := range text {
		g.markup[i/8] |= uint64(c) << (i % 8 * 8)
		g.known[i/8] |= 0xFF << (i % 8 * 8)
	}
}

func (g *gap) markupDiffers(b *[markupBytes]byte) bool {
	return (binary.LittleEndian.Uint64(b[:])^g.markup[0])&g.known[0]|
		(binary.LittleEndian.Uint64(b[8:])^g.markup[1])&g.known[1]|
		(binary.LittleEndian.Uint64(b[16:])^g.markup[2])&g.known[2]|
		(binary.LittleEndian.Uint64(b[24:])^g.markup[3])&g.known[3] != 0
}

const restAfterLearning = 32

// begin starts learning from the entry at the start of b, if it is time to.
func (s *shape) begin(b []byte, child bool) {
	if s.rest--; s.rest < 0 {
		*s = shape{gaps: s.gaps[:0], child: child, entry: b, rest: restAfterLearning}
	}
}

func (s *shape) learning() bool { return s.entry != nil }

// abandon ends learning at anything that a shape cannot repeat.
func (s *shape) abandon() { s.entry = nil }

// addGap makes a gap of value, which lies in the window.
func (s *shape) addGap(g gap, value []byte) {
	if !s.learning() {
		return
	}
	end := cap(s.entry) - cap(value)
	if end > longestContent {
		s.abandon()
		return
	}
	for ; end-s.learnt > markupBytes; s.learnt += markupBytes {
		s.gaps = append(s.gaps, gap{})
		s.gaps[len(s.gaps)-1].setMarkup(s.entry[s.learnt:][:markupBytes])
	}
	g.setMarkup(s.entry[s.learnt:end])
	s.gaps, s.learnt = append(s.gaps, g), end+len(value)
}

// learnTag follows a start tag, other than a leaf's, that has been given a role. Its bytes begin b.
func (p *xmlParser) learnTag(role role, b []byte) {
	s, t := &p.shape, &p.tag
	switch {
	case role == rootRole:
		s.entry, s.ready = nil, false
	case role == entryRole && !t.empty && !s.learning() && p.betweenEntries():
		s.begin(b, p.draft.Child)
	case !s.learning(), role == imageRole && !t.empty && len(p.stack) == 2:
	case role == voidRole && t.empty && t.element == linkElement && len(p.stack) == 2 && p.learnAlternate(b):
	default:
		s.abandon()
	}
}

func (p *xmlParser) learnAlternate(b []byte) bool {
	lang, href := p.tag.attribute("hreflang"), p.tag.attribute("href")
	if !p.tag.isAlternate() || !lang.plain || len(trim(lang.value)) == 0 || len(href.value) == 0 {
		return false
	}
	start := cap(b) - cap(href.value)
	quote := b[start-1]
	if quote != '"' && quote != '\'' || b[start+len(href.value)] != quote {
		return false
	}
	p.shape.addGap(gap{stop: quote, how: withEntities | asAddress, lang: bytes.Clone(trim(lang.value))}, href.value)
	return true
}

// learnEnd follows the end tag of the innermost element; after is what comes next in the window.
func (p *xmlParser) learnEnd(after []byte) {
	if s := &p.shape; s.learning() && len(p.stack) == 2 {
		s.addGap(gap{}, after[:0])
		s.entry, s.ready = nil, s.learning()
	}
}

// betweenEntries reports whether the parser stands straight inside the root of a sure sitemap.
func (p *xmlParser) betweenEntries() bool {
	return len(p.stack) == 1 && p.top() == rootRole && p.kind != Feed && !p.search.onTrial
}

// scanShaped reads the entries at the start of b for as long as they fit the shape.
func (p *xmlParser) scanShaped(b []byte) (used int) {
	gaps, d := p.shape.gaps, &p.draft
	for p.err == nil {
		entry := b[used:]
		size := fit(gaps, entry[:min(len(entry), longestContent)])
		if size == 0 {
			break
		}
		d.start(1, p.shape.child)
		for i := range gaps {
			g := &gaps[i]
			if g.stop == 0 {
				continue
			}
			value := entry[g.from:g.to:g.to]
			if !g.plain {
				value = p.keepDecoded(value, g.how)
			}
			if g.role != noRole {
				p.setValue(g.role, value)
			} else if value = trim(value); len(value) > 0 {
				d.Alternates = append(d.Alternates, Alternate{Lang: g.lang, Href: value})
			}
		}
		p.closeEntry()
		used += size + span(entry[size:], space)
	}
	return used
}

// fit finds the values of the entry at the start of b. It returns the entry's size, or 0 if its
// markup is another or lies too near the end of b.
func fit(gaps []gap, b []byte) (at int) {
	b = b[:len(b):len(b)]
	for i := range gaps {
		g := &gaps[i]
		if at > len(b)-markupBytes || g.markupDiffers((*[markupBytes]byte)(b[at:at+markupBytes])) {
			return 0
		}
		if at += g.markupSize; g.stop == 0 {
			continue
		}
		// This is textSpan, with its usual case spared the calls.
		var hits uint64
		g.from, g.plain = at, true
		for stops := ones * uint64(g.stop); hits == 0; at += 8 {
			if at > len(b)-8 {
				return 0
			}
			hits = specials(binary.LittleEndian.Uint64(b[at:at+8]), stops)
		}
		if at += bits.TrailingZeros64(hits)/8 - 8; b[at] != g.stop {
			size, _ := textSpan(b[at:], g.stop)
			at, g.plain = at+size, false
		}
		g.to = at
	}
	return at
}
