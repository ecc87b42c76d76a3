package sitemap

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const byteOrderMark = "\uFEFF"

type byteClass uint8

const (
	space     byteClass = 1 << iota
	null                // padding
	nameStart           // of an XML name
	namePart            // of an XML name, less the colon
	colon
	literal // of a JSON number, true, false or null
)

var classes = func() (table [256]byteClass) {
	add := func(class byteClass, members string) {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	add(space, " \t\r\n")
	add(null, "\x00")
	add(nameStart|namePart|literal, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_")
	add(namePart|literal, "0123456789.-")
	add(literal, "+")
	add(colon, ":")
	for c := 0x80; c < len(table); c++ {
		table[c] = nameStart | namePart
	}
	return table
}()

func is(c byte, class byteClass) bool { return classes[c]&class != 0 }

// span counts the leading bytes of a class.
func span(b []byte, class byteClass) int {
	for i, c := range b {
		if !is(c, class) {
			return i
		}
	}
	return len(b)
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// specials sets the high bit of the first of eight bytes that is not plain, and maybe of later ones.
func specials(word, stops uint64) uint64 {
	return (word | (word - ones*' ') | ((word ^ ones*'<') - ones) | ((word ^ ones*'&') - ones) | ((word ^ stops) - ones)) & highs
}

// plainSpan counts the leading bytes that need no decoding: printable ASCII other than '<', '&' and stop.
func plainSpan(b []byte, stop byte) int {
	i := 0
	for ; i+8 <= len(b); i += 8 {
		if hits := specials(binary.LittleEndian.Uint64(b[i:i+8]), ones*uint64(stop)); hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for ; i < len(b); i++ {
		if c := b[i]; c < ' ' || c >= 0x80 || c == '<' || c == '&' || c == stop {
			break
		}
	}
	return i
}

// textSpan counts the bytes before stop or a '<', and reports whether they need no decoding.
func textSpan(b []byte, stop byte) (size int, plain bool) {
	size = plainSpan(b, stop)
	if size == len(b) || b[size] == stop || b[size] == '<' {
		return size, true
	}
	for _, c := range [...]byte{stop, '<'} {
		if end := bytes.IndexByte(b[size:], c); end >= 0 {
			b = b[:size+end]
		}
	}
	return len(b), false
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

func hasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && equalFold(b[:len(prefix)], prefix)
}

func hasSuffixFold(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && equalFold(b[len(b)-len(suffix):], suffix)
}

func equalFold(b []byte, s string) bool { return bytes.EqualFold(b, []byte(s)) }

func contains(b []byte, s string) bool { return bytes.Contains(b, []byte(s)) }

func isWebURL(b []byte) bool {
	return hasPrefix(b, "https://") || hasPrefixFold(b, "http://") || hasPrefixFold(b, "https://")
}

// looksLikeAddress tells an address from a remark, where either could stand.
func looksLikeAddress(b []byte) bool {
	return isWebURL(b) || hasPrefix(b, "/") || hasPrefixFold(b, "www.")
}
