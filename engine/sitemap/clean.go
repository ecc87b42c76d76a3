package sitemap

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// defects is a set of ways in which XML is not well-formed.
type defects uint16

const (
	junkBefore defects = 1 << iota
	junkAfter
	severalRoots
	outsideRoot
	bareAmpersand
	bareLessThan
	htmlEntity
	unknownEntity
	controlByte
	invalidByte
	badNesting
	badTag
	openCDATA
)

// defectNames is in the order of the bits.
var defectNames = [...]string{
	"Other content before the start of the XML",
	"Other content after the end of the XML",
	"Several XML documents in one file",
	"Entries after the closing root tag",
	"An & that is not written as &amp;",
	"A < that is not written as &lt;",
	"HTML entities that XML does not have",
	"Unknown entities, which were left as written",
	"Control characters",
	"Bytes that are not valid UTF-8",
	"Tags that are not closed, or closed in the wrong order",
	"Malformed tags or attributes",
	"A CDATA section that is not closed",
}

// cleaning says how raw text is to be read.
type cleaning uint8

const (
	withEntities cleaning = 1 << iota
	// asAddress writes an invalid byte as a percent escape, so that the address still names the same page.
	asAddress
)

// cleaner turns raw bytes into valid text, and remembers what it had to mend.
type cleaner struct{ defects defects }

func (c *cleaner) append(out, raw []byte, how cleaning) []byte {
	// XML has no U+FFFE or U+FFFF, which start with these bytes.
	valid := utf8.Valid(raw) && (bytes.IndexByte(raw, 0xEF) < 0 || !contains(raw, "\xEF\xBF"))
	for {
		if out, raw = appendText(out, raw, valid); len(raw) == 0 {
			return out
		}
		if raw[0] >= utf8.RuneSelf {
			if r, size := utf8.DecodeRune(raw); size > 1 && r != 0xFFFE && r != 0xFFFF {
				out, raw = append(out, raw[:size]...), raw[size:]
				continue
			}
		}
		used := 1
		switch b := raw[0]; {
		case b == '&' && how&withEntities != 0:
			out, used = c.appendEntity(out, raw)
		case b >= utf8.RuneSelf && how&asAddress != 0:
			c.defects |= invalidByte
			out = fmt.Appendf(out, "%%%02X", b)
		case b >= utf8.RuneSelf:
			c.defects |= invalidByte
			out = utf8.AppendRune(out, utf8.RuneError)
		default:
			out = c.appendRune(out, rune(b))
		}
		raw = raw[used:]
	}
}

// appendText moves bytes from raw to out, eight at a time, up to a control character or an '&'. It
// also stops outside ASCII, unless all of raw is known to be valid.
func appendText(out, raw []byte, valid bool) (appended, rest []byte) {
	var doubted uint64
	if !valid {
		doubted = highs
	}
	at := 0
	for ; at+8 <= len(raw); at += 8 {
		word := binary.LittleEndian.Uint64(raw[at : at+8])
		out = binary.LittleEndian.AppendUint64(out, word)
		if hits := ((word-ones*' ')|((word^ones*'&')-ones))&^word&highs | word&doubted; hits != 0 {
			plain := bits.TrailingZeros64(hits) / 8
			return out[:len(out)-8+plain], raw[at+plain:]
		}
	}
	for ; at < len(raw) && raw[at] >= ' ' && raw[at] != '&' && raw[at]&byte(doubted) == 0; at++ {
		out = append(out, raw[at])
	}
	return out, raw[at:]
}

func (c *cleaner) appendRune(out []byte, r rune) []byte {
	if r < ' ' && !is(byte(r), space) {
		c.defects |= controlByte
		return out
	}
	if !utf8.ValidRune(r) {
		c.defects |= invalidByte
	}
	return utf8.AppendRune(out, r)
}

// appendEntity decodes the reference that raw starts with. One without its semicolon is plain
// text, or "?a=1&copy=2" would gain a ©.
func (c *cleaner) appendEntity(out, raw []byte) (_ []byte, used int) {
	if hasPrefix(raw, "&amp;") {
		return append(out, '&'), len("&amp;")
	}
	start := 1
	if hasPrefix(raw, "&#") {
		start++
	}
	end := start + span(raw[start:], namePart)
	if end == start || end == len(raw) || raw[end] != ';' {
		c.defects |= bareAmpersand
		return append(out, '&'), 1
	}
	name, reference := raw[start:end], raw[:end+1]
	if start == 2 {
		base := 10
		if name[0]|0x20 == 'x' {
			base, name = 16, name[1:]
		}
		if code, err := strconv.ParseUint(string(name), base, 31); err == nil {
			return c.appendRune(out, rune(code)), len(reference)
		}
	} else if char, ok := xmlEntities[string(name)]; ok {
		return append(out, char), len(reference)
	} else if text := html.UnescapeString(string(reference)); text == ";" || !strings.HasSuffix(text, ";") {
		c.defects |= htmlEntity
		return append(out, text...), len(reference)
	}
	c.defects |= unknownEntity
	return append(out, '&'), 1
}

var xmlEntities = map[string]byte{"lt": '<', "gt": '>', "quot": '"', "apos": '\''}

// collapse turns each run of white space in trimmed text into one space, in place.
func collapse(text []byte) []byte {
	out := text[:0]
	for _, c := range text {
		if !is(c, space) {
			out = append(out, c)
		} else if len(out) > 0 && out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
	}
	return out
}

// lowerASCII works in place.
func lowerASCII(text []byte) []byte {
	for i, c := range text {
		if c-'A' < 26 {
			text[i] = c | 0x20
		}
	}
	return text
}

// textOfHTML gives the words of a feed's description, which is HTML by custom.
func textOfHTML(source []byte) []byte {
	if !bytes.ContainsAny(source, ">&") {
		return source
	}
	var text []byte
	tokens := html.NewTokenizer(bytes.NewReader(source))
	for hidden := false; ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return bytes.TrimSpace(text)
		case html.TextToken:
			if !hidden {
				text = append(text, tokens.Text()...)
			}
		default:
			name, _ := tokens.TagName()
			hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
			switch string(name) {
			case "p", "br", "div", "li", "td", "h1", "h2", "h3", "h4", "blockquote":
				text = append(text, ' ')
			}
		}
	}
}
