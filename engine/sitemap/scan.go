package sitemap

import "bytes"

// The scan methods each take the bytes from the start of a token on. They return how many they
// used, or 0 when the token is not all there yet; it is then scanned again with more.

const (
	cdataOpen  = "<![CDATA["
	cdataClose = "]]>"
)

// tag is the start tag in hand. Its slices point into the window.
type tag struct {
	name       []byte
	prefix     int // the length of the namespace prefix with its colon
	element    element
	attributes []attribute
	empty      bool // it closes itself
}

type attribute struct {
	name, value []byte
	plain       bool // the value needs no decoding
}

func (t *tag) attribute(name string) *attribute {
	for i := range t.attributes {
		if a := &t.attributes[i]; len(a.name) == len(name) && (string(a.name) == name || equalFold(a.name, name)) {
			return a
		}
	}
	return &noAttribute
}

var noAttribute = attribute{plain: true}

// scan handles the whole tokens at the start of b.
func (p *xmlParser) scan(b []byte) int {
	at := 0
	defer p.shape.abandon() // the window is about to move
	for p.err == nil && p.declared == nil {
		if p.field == noRole {
			at += span(b[at:], space)
		}
		rest := b[at:]
		if len(rest) < 2 {
			break
		}
		p.offset = p.base + int64(at)
		if p.shape.ready && p.betweenEntries() {
			if used := p.scanShaped(rest); used > 0 {
				at += used
				continue
			}
		}
		if rest[0] != '<' || rest[1] != '/' && !is(rest[1], nameStart) {
			p.shape.abandon()
		}
		var used int
		switch {
		case rest[0] != '<':
			used = p.scanText(rest)
		case is(rest[1], nameStart):
			used = p.scanStartTag(rest)
		case rest[1] == '/':
			used = p.scanEndTag(rest)
		case rest[1] == '!':
			used = p.scanSection(rest)
		case rest[1] == '?':
			used = p.scanInstruction(rest)
		default:
			used = p.scanLessThan(rest)
		}
		if used == 0 {
			break
		}
		at += used
	}
	return at
}

func (p *xmlParser) scanText(b []byte) int {
	end := bytes.IndexByte(b, '<')
	if end < 0 {
		return 0
	}
	p.text(b[:end], withEntities)
	return end
}

// scanLessThan takes a '<' that starts no markup as text.
func (p *xmlParser) scanLessThan(b []byte) int {
	p.shape.abandon()
	p.mend(bareLessThan)
	p.text(b[:1], 0)
	return 1
}

func (p *xmlParser) scanStartTag(b []byte) int {
	t := &p.tag
	end, local := 1+span(b[1:], namePart), 1
	for end < len(b) && b[end] == ':' {
		local = end + 1
		end = local + span(b[local:], namePart)
	}
	if end == len(b) {
		return 0
	}
	t.name, t.prefix, t.attributes, t.empty = b[1:end], local-1, t.attributes[:0], false
	size := end + 1
	if b[end] != '>' {
		if size = p.scanAttributes(b, end); size == 0 {
			return 0
		} else if size == notATag {
			return p.scanLessThan(b)
		}
	}
	t.element = elementNamed(b[local:end])
	role := p.enter(b[:size])
	if role.isLeaf() && !t.empty && p.field == noRole {
		// This is the short way through the usual element: one piece of text, and then the end tag.
		if c, used := scanContent(b[size:], role); isEndTag(b[size+used:], t.name) {
			p.shape.addGap(gap{role: role, stop: c.stop, how: c.how}, c.raw)
			p.setContent(role, &c)
			return size + used + len(t.name) + len("</>")
		}
	}
	p.learnTag(role, b)
	switch {
	case role == noRole:
	case t.empty:
		p.finish(role)
	default:
		p.push(role, t.name, t.prefix)
	}
	return size
}

func isEndTag(b, name []byte) bool {
	n := len(name)
	return len(b) > n+2 && b[0] == '<' && b[1] == '/' && b[n+2] == '>' && string(b[2:n+2]) == string(name)
}

const notATag = -1

// scanAttributes goes on from the tag's name at b[at] to its end. No tag reaches past a '<', so
// a stray quote cannot swallow the entries after it.
func (p *xmlParser) scanAttributes(b []byte, at int) int {
	t := &p.tag
	if !is(b[at], space) && b[at] != '/' {
		return notATag
	}
	at = t.takePlainAttributes(b, at)
	var found defects
	for {
		if at += span(b[at:], space); at+1 >= len(b) && !hasPrefix(b[at:], ">") {
			return 0
		}
		switch {
		case b[at] == '<':
			return notATag
		case b[at] == '/' && b[at+1] == '>':
			t.empty = true
			at++
			fallthrough
		case b[at] == '>':
			p.mend(found)
			p.checkAttributes()
			return at + 1
		}
		name := b[at : at+span(b[at:], namePart|colon)]
		at += len(name)
		if at += span(b[at:], space); at == len(b) {
			return 0
		}
		if b[at] != '=' {
			found = badTag
			if len(name) == 0 {
				at++
			}
			continue
		}
		at += 1 + span(b[at+1:], space)
		value, used, quoted := scanValue(b[at:])
		if used == notATag || at+used == len(b) {
			return min(used, 0)
		}
		if !quoted {
			found = badTag
		}
		value.name = name
		t.attributes = append(t.attributes, value)
		at += used
	}
}

// takePlainAttributes is the short way through attributes of the usual form, ` name="text"`.
// It returns where they end.
func (t *tag) takePlainAttributes(b []byte, at int) int {
	for at+1 < len(b) && b[at] == ' ' {
		equals := at + 1 + span(b[at+1:], namePart|colon)
		if equals+2 >= len(b) || b[equals] != '=' || b[equals+1] != '"' {
			break
		}
		end := equals + 2 + plainSpan(b[equals+2:], '"')
		if end+1 >= len(b) || b[end] != '"' {
			break
		}
		t.attributes = append(t.attributes, attribute{})
		a := &t.attributes[len(t.attributes)-1]
		a.name, a.value, a.plain = b[at+1:equals], b[equals+2:end], true
		at = end + 1
	}
	return at
}

// scanValue reads an attribute's value. It uses all of b when the value may go on.
func scanValue(b []byte) (a attribute, used int, quoted bool) {
	start := 0
	if len(b) > 0 && (b[0] == '"' || b[0] == '\'') {
		start = 1
		size, plain := textSpan(b[1:], b[0])
		end := 1 + size
		a.plain = plain
		if end == len(b) {
			return a, end, true
		}
		if b[end] == b[0] {
			a.value = b[1:end]
			return a, end + 1, true
		}
	}
	end := bytes.IndexAny(b[start:], " \t\r\n<>")
	if end < 0 {
		return a, len(b), false
	}
	if end += start; b[end] == '<' {
		return a, notATag, false
	}
	if b[end] == '>' && end > start && b[end-1] == '/' {
		end--
	}
	return attribute{value: b[start:end]}, end, false
}

// checkAttributes looks for defects in values that nothing else may read.
func (p *xmlParser) checkAttributes() {
	for i := range p.tag.attributes {
		if a := &p.tag.attributes[i]; !a.plain && len(p.stack) > 0 {
			p.scratch = p.append(p.scratch[:0], a.value, withEntities)
		}
	}
}

func (p *xmlParser) scanEndTag(b []byte) int {
	if top := len(p.stack) - 1; top >= 0 {
		if name := p.stack[top].name; isEndTag(b, name) {
			size := len(name) + len("</>")
			p.learnEnd(b[size:])
			p.leave(top, b[:size])
			return size
		}
	}
	p.shape.abandon()
	name := b[2 : 2+span(b[2:], namePart|colon)]
	size := 2 + len(name)
	switch size += span(b[size:], space); {
	case size == len(b):
		return 0
	case len(name) == 0 || b[size] != '>' && b[size] != '<':
		return p.scanLessThan(b)
	case b[size] == '>':
		size++
	default:
		p.mend(badTag)
	}
	p.endTag(name, b[:size])
	return size
}

// scanSection reads what starts with "<!".
func (p *xmlParser) scanSection(b []byte) int {
	switch {
	case hasPrefix(b, "<!--"):
		comment, _, closed := bytes.Cut(b[len("<!--"):], []byte("-->"))
		if !closed {
			return 0
		}
		if contains(comment, "<!--") && contains(comment, "loc>") {
			p.file.note("Skipped entries inside a comment that seems to lack its end")
		}
		return len(comment) + len("<!---->")
	case len(b) < len(cdataOpen):
		return 0
	case hasPrefix(b, cdataOpen):
		return p.scanCDATA(b)
	case hasPrefixFold(b, "<!doctype"):
		return p.scanDoctype(b)
	}
	return p.scanLessThan(b)
}

func (p *xmlParser) scanCDATA(b []byte) int {
	if p.offset < p.nextClosedCDATA {
		return len(cdataOpen)
	}
	content, _, closed := bytes.Cut(b[len(cdataOpen):], []byte(cdataClose))
	if !closed {
		return 0
	}
	// A section that runs over the end of an entry into another section has lost its own end.
	if contains(content, cdataOpen) && (contains(content, "</url>") || contains(content, "</sitemap>") || contains(content, "</item>")) {
		p.mend(openCDATA)
		p.nextClosedCDATA = p.offset + int64(len(cdataOpen)+bytes.LastIndex(content, []byte(cdataOpen)))
		return len(cdataOpen)
	}
	p.text(content, 0)
	return len(cdataOpen) + len(content) + len(cdataClose)
}

// scanDoctype passes over a document type with all that it declares.
func (p *xmlParser) scanDoctype(b []byte) int {
	var quote byte
	inSubset := false
	for at := len("<!doctype"); at < len(b); at++ {
		switch c := b[at]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '[' || c == ']':
			inSubset = c == '['
		case hasPrefix(b[at:], "<!--"):
			end := bytes.Index(b[at:], []byte("-->"))
			if end < 0 {
				return 0
			}
			at += end + len("--")
		case c == '>' && !inSubset:
			p.doctype(bytes.TrimSpace(b[len("<!doctype"):at]))
			return at + 1
		}
	}
	return 0
}

// scanInstruction reads what starts with "<?".
func (p *xmlParser) scanInstruction(b []byte) int {
	if hasPrefixFold(b, "<?php") && len(p.stack) == 0 {
		p.junk() // a script that the server did not run
		code, _, closed := bytes.Cut(b, []byte("?>"))
		if !closed {
			return 0
		}
		return len(code) + len("?>")
	}
	end := 1 + bytes.IndexAny(b[1:], "<>")
	switch {
	case end == 0:
		return 0
	case b[end] == '<':
		return p.scanLessThan(b)
	case hasPrefixFold(b, "<?xml") && is(b[len("<?xml")], space):
		p.declaration(b[:end])
	}
	return end + 1
}
