package query

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// folder brings text into the form in which it is compared: lower case and, for a link, with its
// escaped spaces and UTF-8 decoded. It reuses one buffer, so a result lasts until the next call.
type folder struct {
	buffer []byte
}

func fold(text string, link bool) string { return new(folder).fold(text, link) }

func (f *folder) fold(text string, link bool) string { return f.prefix(text, link, math.MaxInt) }

// prefix folds text until it has at least enough bytes.
func (f *folder) prefix(text string, link bool, enough int) string {
	if head := text[:min(enough, len(text))]; isFolded(head, link) {
		return head
	}
	b := f.buffer[:0]
	for at := 0; at < len(text) && len(b) < enough; {
		var word uint64
		if len(text)-at >= 8 {
			word = fullWord(text[at:])
		} else {
			word = wordAt(text, at)
		}
		special := word & highBits
		word &^= highBits
		if link {
			special |= bytesEqual(word, '%')
		}
		plain := min(bits.TrailingZeros64(special)/8, len(text)-at)
		b = binary.LittleEndian.AppendUint64(b, lowerCase(word))[:len(b)+plain]
		at += plain
		if special == 0 {
			continue
		}
		if link {
			var used int
			if b, used = appendLetters(b, text[at:]); used > 0 {
				at += used
				continue
			}
		}
		for {
			r, size := nextRune(text[at:])
			b, at = utf8.AppendRune(b, foldRune(r)), at+size
			if at == len(text) || text[at] < utf8.RuneSelf && (text[at] != '%' || !link) {
				break
			}
		}
	}
	f.buffer = b
	return asString(b)
}

// appendLetters is the short way through a word of escaped letters: those of two bytes whose small
// form has two as well, and those of three that have no case. It says how much of text it used.
func appendLetters(b []byte, text string) (_ []byte, used int) {
	for ; used+2*escapeLength <= len(text); used += 2 * escapeLength {
		two := text[used : used+2*escapeLength]
		first, second := hexPair(two[1], two[2]), hexPair(two[4], two[5])
		if two[0] != '%' || two[3] != '%' || second>>6 != 0b10 {
			break
		}
		if first>>5 == 0b110 {
			small := smallPairs[(first<<6|second&0x3F)%len(smallPairs)]
			if small == 0 {
				break
			}
			b = binary.BigEndian.AppendUint16(b, small)
			continue
		}
		const firstCaseless, lastCaseless = 0xE3, 0xE9 // U+3000 to U+9FFF
		third := escapedByte(text[used+2*escapeLength:])
		if first < firstCaseless || first > lastCaseless || third>>6 != 0b10 {
			break
		}
		b, used = append(b, byte(first), byte(second), third), used+escapeLength
	}
	return b, used
}

// smallPairs has the UTF-8 of alphabets, where both the letter and its small form take two bytes.
var smallPairs = func() (pairs [len(alphabets)]uint16) {
	for r, small := range alphabets {
		if r >= utf8.RuneSelf && utf8.RuneLen(small) == 2 {
			pairs[r] = binary.BigEndian.Uint16(utf8.AppendRune(nil, small))
		}
	}
	return pairs
}()

// asString reads a buffer without a copy. The string must not outlast the buffer's next use.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// isFolded reports whether folding would leave text as it is, as it does most paths.
func isFolded(text string, link bool) bool {
	word := wordAt(text, max(len(text)-8, 0))
	all, upper, percent := word, capitals(word), bytesEqual(word, '%')
	for ; len(text) > 8; text = text[8:] {
		word := fullWord(text)
		all, upper, percent = all|word, upper|capitals(word), percent|bytesEqual(word, '%')
	}
	return all&highBits == 0 && upper == 0 && (percent == 0 || !link)
}

// foldRune spares the scripts that URLs are mostly written in a search of the case tables.
func foldRune(r rune) rune {
	const firstCJK, lastCJK = 0x3000, 0x9FFF
	switch {
	case int(r) < len(alphabets):
		return alphabets[r]
	case firstCJK <= r && r <= lastCJK:
		return r
	}
	return smallLetter(r)
}

// smallLetter goes through the capital, so that both small forms of sigma become one.
func smallLetter(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// alphabets has the small letters up to Arabic.
var alphabets = func() (small [0x800]rune) {
	for r := range small {
		small[r] = smallLetter(rune(r))
	}
	return small
}()

// nextRune reads one character, which may be spelled in escapes. Escaped ASCII other than the space
// has a meaning of its own and stays as it is.
func nextRune(text string) (r rune, size int) {
	if text[0] != '%' {
		return utf8.DecodeRuneInString(text)
	}
	first := escapedByte(text)
	length := bits.LeadingZeros8(^first)
	switch {
	case first == ' ':
		return ' ', escapeLength
	case length < 2, length > utf8.UTFMax, length*escapeLength > len(text):
		return '%', 1
	}
	r = rune(first & (0x7F >> length))
	for i := 1; i < length; i++ {
		next := escapedByte(text[i*escapeLength:])
		if next>>6 != 0b10 {
			return '%', 1
		}
		r = r<<6 | rune(next&0x3F)
	}
	if utf8.RuneLen(r) != length { // a surrogate, or a longer spelling than UTF-8 allows
		return '%', 1
	}
	return r, length * escapeLength
}

const escapeLength = len("%20")

// escapedByte reads the escape at the start of text, or gives 0.
func escapedByte(text string) byte {
	if len(text) < escapeLength || text[0] != '%' {
		return 0
	}
	return byte(max(hexPair(text[1], text[2]), 0))
}

// hexPair is negative unless both bytes are hexadecimal digits.
func hexPair(high, low byte) int { return int(hexValues[high])<<4 | int(hexValues[low]) }

var hexValues = func() (values [256]int8) {
	for c := range values {
		values[c] = -1
	}
	for value, digit := range "0123456789abcdef" {
		values[digit], values[unicode.ToUpper(digit)] = int8(value), int8(value)
	}
	return values
}()
