package sitemap

// longestContent keeps the short way far from the limit on a token, which only the usual way checks.
const longestContent = 32 << 10

// content is one piece of text as it stands in the window.
type content struct {
	raw   []byte
	plain bool // it needs no decoding
	stop  byte
	how   cleaning
}

// scanContent takes an element's text at the start of b, bare or as CDATA, and returns the bytes
// that it used. The caller checks that the markup which it expects comes next.
func scanContent(b []byte, r role) (c content, used int) {
	b = b[:min(len(b), longestContent)]
	if r.isAddress() {
		c.how = asAddress
	}
	if hasPrefix(b, cdataOpen) {
		c.stop, used = ']', len(cdataOpen)
	} else {
		c.stop, c.how = '<', c.how|withEntities
	}
	size, plain := textSpan(b[used:], c.stop)
	c.raw, c.plain = b[used:used+size], plain
	switch used += size; {
	case c.stop == '<':
		return c, used
	case hasPrefix(b[used:], cdataClose):
		return c, used + len(cdataClose)
	}
	return c, 0 // no end tag starts as CDATA does, so the caller gives up
}

// setContent stores an element's whole text. That of other elements is decoded only for its defects.
func (p *xmlParser) setContent(r role, c *content) {
	value := c.raw
	if !c.plain {
		p.scratch = p.append(p.scratch[:0], value, c.how)
		value = p.scratch
	}
	if r.isField() {
		p.keepValue(r, value)
	}
}

func (p *xmlParser) keepDecoded(raw []byte, how cleaning) []byte {
	d := &p.draft
	start := len(d.text)
	d.text = p.append(d.text, raw, how)
	return d.text[start:len(d.text):len(d.text)]
}
