package sitemap

import (
	"bytes"
	"cmp"
	"errors"
	"sync"

	"golang.org/x/text/encoding"
)

// xmlParser reads sitemaps and feeds in one pass, with no allocation for the usual entry.
// scan.go finds the tokens, root.go the root element, this file the nesting, roles.go what an
// element means where it stands, and entry.go gathers the values.
type xmlParser struct {
	cleaner
	search rootSearch
	draft  draft
	shape  shape
	file   *file
	err    error

	base, offset    int64 // of the window and of the token in hand
	nextClosedCDATA int64 // sections that start before this offset have no end
	encodingKnown   bool
	declared        encoding.Encoding // to change to before the next token

	tag     tag
	stack   []openElement
	field   role   // of the element whose text is being gathered
	value   []byte // that text
	scratch []byte

	kind           Kind
	mediaPrefixes  []string // bound to the image or video namespace
	feedBase       string
	yieldFailed    bool
	withoutAddress int
	buried         int // entries inside an unknown element of another entry
	unplaced       int // addresses outside any entry
	foreign        int // elements that stand where an entry should
	lostEntries    bool
}

type openElement struct {
	name   []byte
	prefix int
	role   role
}

var xmlParsers = sync.Pool{New: func() any { return &xmlParser{stack: make([]openElement, 0, maxDepth+1)} }}

var errBuried = cut("An element of the sitemap is never closed, so the entries after it could not be read")

func (f *file) readXML(in *window, encodingKnown, startsLate bool) error {
	p := xmlParsers.Get().(*xmlParser)
	defer p.release()
	p.file, p.encodingKnown, p.search.startsLate = f, encodingKnown, startsLate
	for {
		used := p.scan(in.data)
		in.drop(used)
		p.base += int64(used)
		if p.declared != nil {
			in = newWindow(p.declared.NewDecoder().Reader(in), nil)
			defer in.release() // at most once
			p.declared = nil
		}
		if p.err != nil || !in.fill() {
			break
		}
	}
	err := p.end(in)
	if !errors.Is(err, ErrNotSitemap) {
		p.report()
	}
	return err
}

// release keeps the buffers for the next file, unless an outsized entry has swollen them.
func (p *xmlParser) release() {
	if cap(p.draft.text)+cap(p.value)+cap(p.scratch) < windowSize {
		*p = xmlParser{
			stack: p.stack[:0], value: p.value[:0], scratch: p.scratch,
			draft: draft{text: p.draft.text[:0]}, shape: shape{gaps: p.shape.gaps[:0]},
		}
		xmlParsers.Put(p)
	}
}

// end judges the file once scanning has stopped. What remains in the window is an unfinished token.
func (p *xmlParser) end(in *window) error {
	err := p.err
	if err == nil {
		err = in.failure()
	}
	if p.draft.open && len(p.draft.Loc) > 0 {
		p.yield()
	}
	rest := bytes.TrimSpace(in.data)
	switch {
	case !p.search.found:
		return p.withoutRoot(err, rest)
	case err != nil:
		return err
	case len(p.stack) > 0 && !p.search.onTrial, p.search.afterDeclaration, startsDocument(rest):
		return errEndsEarly
	case p.lostEntries:
		return errBuried
	case len(rest) > 0:
		p.defects |= junkAfter
	}
	return nil
}

func (p *xmlParser) report() {
	f := p.file
	f.found(p.kind)
	for bit, name := range defectNames {
		if p.defects&(1<<bit) != 0 {
			f.report.Repairs = appendOnce(f.report.Repairs, name)
		}
	}
	f.noteSkipped(p.withoutAddress, "entry", "with no address")
	f.noteSkipped(p.buried, "entry", "nested inside another entry")
	f.noteSkipped(p.unplaced, "text passage", "with addresses outside any <loc>")
	f.noteSkipped(p.foreign, "unknown tag", "between the entries")
}

// mend records defects, except those of the junk around the root.
func (p *xmlParser) mend(found defects) {
	if len(p.stack) > 0 {
		p.defects |= found
	}
}

func (p *xmlParser) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *xmlParser) top() role { return p.stack[len(p.stack)-1].role }

// enter decides on the role of the start tag in hand. One with no role is not kept track of.
func (p *xmlParser) enter(raw []byte) role {
	if len(p.stack) > 0 && (p.field != noRole || p.top() == voidRole) && p.enterWithinLeaf(raw) {
		return p.limitDepth(markupRole)
	}
	if len(p.stack) == 0 || p.tag.element.isRoot() && p.search.onTrial {
		return p.enterOutside()
	}
	if p.kind == Feed {
		return p.limitDepth(p.feedRole())
	}
	return p.limitDepth(p.sitemapRole())
}

func (p *xmlParser) limitDepth(r role) role {
	if len(p.stack) >= maxDepth {
		p.fail(errDepth)
		return noRole
	}
	return r
}

// enterWithinLeaf meets a tag where there should be none. It reports whether the tag is part of
// the value; otherwise the element before it was left open, and is closed.
func (p *xmlParser) enterWithinLeaf(raw []byte) bool {
	t := &p.tag
	switch {
	case p.field.isProse() && !t.element.isEntry():
		return true
	case p.field.isAddress() && t.element.isForeign() && t.prefix == 0:
		p.defects |= bareLessThan // as in /product/<id>
		p.text(raw, 0)
		return true
	case t.element.isRoot():
		p.value = p.value[:0] // the file starts over, and this value was cut
	}
	p.defects |= badNesting
	for len(p.stack) > 0 && (p.field != noRole || p.top() == voidRole) {
		p.pop()
	}
	return false
}

func (p *xmlParser) push(r role, name []byte, prefix int) {
	p.stack = p.stack[:len(p.stack)+1]
	top := &p.stack[len(p.stack)-1]
	top.name, top.prefix, top.role = append(top.name[:0], name...), prefix, r
	if r.isField() {
		p.field, p.value = r, p.value[:0]
	}
}

func (p *xmlParser) pop() {
	r := p.top()
	p.stack = p.stack[:len(p.stack)-1]
	if r.isField() {
		p.field = noRole
		p.keepValue(r, p.value)
	} else {
		p.finish(r)
	}
}

func (p *xmlParser) popTo(depth int) {
	for len(p.stack) > depth {
		p.pop()
	}
}

// finish ends an element that has no value of its own.
func (p *xmlParser) finish(r role) {
	switch r {
	case entryRole:
		p.closeEntry()
	case videoRole:
		p.draft.closeVideo()
	case rootRole:
		p.search.onTrial = false
	default:
	}
}

// leave closes the element at a depth of the stack by its end tag, and with it all inside it.
func (p *xmlParser) leave(depth int, raw []byte) {
	if p.stack[depth].role == markupRole && p.field.isAddress() {
		p.text(raw, 0)
	}
	if depth < len(p.stack)-1 {
		p.defects |= badNesting
		p.lostEntries = p.lostEntries || p.draft.hasBuried
	}
	p.popTo(depth)
}

// endTag handles an end tag that does not spell the name of the innermost element exactly.
func (p *xmlParser) endTag(name, raw []byte) {
	if len(p.stack) == 0 {
		p.leaveOutside(name)
		return
	}
	for depth := len(p.stack) - 1; depth >= 0; depth-- {
		if open := p.stack[depth].name; len(open) == len(name) && bytes.EqualFold(open, name) {
			if !bytes.Equal(open, name) {
				p.defects |= badTag
			}
			p.leave(depth, raw)
			return
		}
	}
	p.defects |= badNesting
	if p.top().isField() && !p.field.isProse() {
		p.pop() // most likely a misspelling of its end tag
	}
}

func (p *xmlParser) text(raw []byte, how cleaning) {
	switch {
	case p.field != noRole:
		if p.field.isAddress() {
			how |= asAddress
		}
		if len(p.value)+len(raw) > maxToken {
			p.fail(errToken)
			return
		}
		p.value = p.append(p.value, raw, how)
	case len(p.stack) == 0:
		if string(bytes.TrimSpace(raw)) != byteOrderMark {
			p.junk()
		}
	default:
		p.scratch = p.append(p.scratch[:0], raw, how|asAddress)
		p.strayText(bytes.TrimSpace(p.scratch))
	}
}
