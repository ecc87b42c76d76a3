package sitemap

import (
	"bytes"
	"strconv"

	"sitecensus/engine/date"
)

// draft is the XML entry being read.
type draft struct {
	Entry
	open            bool
	depth           int    // of its element in the stack
	text            []byte // holds its values, which must outlive the window
	spare           []byte // the address to use if it has no loc
	inline          []byte // an address written straight inside it
	content, player []byte // of the open video
	base            string // of a feed item's links
	hasBuried       bool
}

func (d *draft) start(depth int, child bool) {
	d.Child, d.News, d.LooseLastmod, d.Priority, d.Lastmod, d.Published = child, false, false, -1, 0, 0
	d.Loc, d.LastmodText, d.Changefreq, d.Title, d.Description = nil, nil, nil, nil, nil
	d.Images, d.Videos, d.Alternates = d.Images[:0], d.Videos[:0], d.Alternates[:0]
	d.open, d.depth, d.text, d.hasBuried = true, depth, d.text[:0], false
	d.spare, d.inline, d.content, d.player = nil, nil, nil, nil
}

func (d *draft) keep(value []byte) []byte {
	start := len(d.text)
	d.text = append(d.text, value...)
	return d.text[start:len(d.text):len(d.text)]
}

func (d *draft) closeVideo() {
	if setOnce(&d.content, d.player); len(d.content) > 0 {
		d.Videos = append(d.Videos, d.content)
	}
	d.content, d.player = nil, nil
}

func setOnce(field *[]byte, value []byte) {
	if len(*field) == 0 {
		*field = value
	}
}

func (p *xmlParser) keepAttribute(name string) []byte {
	a := p.tag.attribute(name)
	if !p.entryHasRoom() {
		return nil
	}
	if a.plain {
		return p.draft.keep(trim(a.value))
	}
	return trim(p.keepDecoded(a.value, withEntities|asAddress))
}

// keepValue is setValue for text that does not last. An address that makes a row is always taken.
func (p *xmlParser) keepValue(r role, value []byte) {
	if d := &p.draft; r == locRole && (len(d.Loc) == 0 || p.kind != Feed) || p.entryHasRoom() {
		p.setValue(r, d.keep(trim(value)))
	}
}

func (p *xmlParser) entryHasRoom() bool {
	if len(p.draft.text) < maxEntryText {
		return true
	}
	p.file.note(overfullEntry)
	return false
}

// trim is bytes.TrimSpace with a test for the usual case that can be inlined.
func trim(b []byte) []byte {
	if n := len(b); n > 0 && int8(b[0]) > ' ' && int8(b[n-1]) > ' ' {
		return b
	}
	return bytes.TrimSpace(b)
}

func (p *xmlParser) openEntry() role {
	p.draft.start(len(p.stack), p.tag.element == sitemapElement)
	if p.kind == Feed {
		p.draft.base = p.rebase(p.feedBase)
		p.setValue(guidRole, p.keepAttribute("rdf:about"))
	}
	return entryRole
}

// setValue stores the decoded text of an element. It may change value, which must last as long as the entry.
func (p *xmlParser) setValue(r role, value []byte) {
	d := &p.draft
	switch value = trim(value); {
	case len(value) == 0:
	case r == locRole && len(d.Loc) == 0:
		d.Loc = value
	case r == lastmodRole:
		d.setLastmod(value)
		d.LooseLastmod = d.LooseLastmod && (d.Lastmod == 0 || p.kind != Feed)
	case r == changefreqRole:
		d.Changefreq = lowerASCII(value)
	case r == priorityRole:
		d.Priority = parsePriority(value)
	default:
		p.setRareValue(r, value)
	}
}

func (p *xmlParser) setRareValue(r role, value []byte) {
	switch d := &p.draft; r {
	case locRole:
		if p.kind != Feed {
			p.file.note("Read each <loc> of an entry that has several as an entry of its own")
			p.yield()
			d.start(d.depth, d.Child)
			d.Loc = d.keep(value)
		}
	case publishedRole:
		if d.Published == 0 {
			d.Published, _ = date.Parse(value)
		}
	case spareLocRole, guidRole:
		if r == spareLocRole || isWebURL(value) {
			setOnce(&d.spare, value)
		}
	case imageLocRole:
		d.Images = append(d.Images, value)
	case contentLocRole:
		setOnce(&d.content, value)
	case playerLocRole:
		setOnce(&d.player, value)
	case titleRole:
		setOnce(&d.Title, collapse(value))
	case htmlTitleRole:
		setOnce(&d.Title, collapse(textOfHTML(value)))
	case descriptionRole:
		setOnce(&d.Description, collapse(textOfHTML(value)))
	default:
	}
}

func parsePriority(text []byte) float32 {
	if len(text) == 3 && text[0] == '0' && text[1] == '.' && text[2]-'0' <= 9 {
		return float32(text[2]-'0') / 10
	}
	if comma := bytes.IndexByte(text, ','); comma >= 0 { // written under a European locale
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	if priority, err := strconv.ParseFloat(string(text), 64); err == nil && 0 <= priority && priority <= 1 {
		return max(float32(priority), 0)
	}
	return -1
}

// strayText meets text that belongs to no field.
func (p *xmlParser) strayText(text []byte) {
	switch top := p.top(); {
	case top == entryRole && len(p.draft.inline) == 0 && looksLikeAddress(text):
		p.draft.inline = p.draft.keep(text)
	case (top == rootRole || top == entryRole) && isWebURL(text):
		p.unplaced++
	}
}

func (p *xmlParser) closeEntry() {
	d := &p.draft
	d.open, d.hasBuried = false, false
	if len(d.Loc) == 0 {
		if d.Loc = d.spare; len(d.Loc) == 0 && len(d.inline) > 0 {
			d.Loc = d.inline
			p.file.note("Read addresses that are written straight inside their entry, with no <loc>")
		}
	}
	p.yield()
}

func (p *xmlParser) yield() {
	d, s := &p.draft, &p.search
	if len(d.Loc) == 0 || s.onTrial && !looksLikeAddress(d.Loc) {
		p.withoutAddress++
		return
	}
	s.found, s.onTrial = true, false
	if p.yieldFailed {
		return
	}
	if err := p.file.emit(&d.Entry); err != nil {
		p.err, p.yieldFailed = err, true
	}
}
