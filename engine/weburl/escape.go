package weburl

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// What a byte means in a URL.
const (
	unreserved = 1 << iota // its escape is decoded
	hexDigit
	stopsInPath  // cannot be copied into a path as it is
	stopsInQuery // cannot be copied into a query as it is
	changes      // may need work, in the path or in the query
	dot
	endsAuthority
	needsParser // dropped, or read as a slash
)

var class = func() (table [256]uint8) {
	mark := func(flags uint8, members string) {
		for _, c := range []byte(members) {
			table[c] |= flags
		}
	}
	for c := range table {
		if c <= ' ' || c > '~' {
			table[c] = stopsInPath | stopsInQuery | changes
		} else if isLetter(byte(c)) || isDigit(byte(c)) {
			table[c] = unreserved
		}
	}
	mark(unreserved, "-._~")
	mark(hexDigit, "0123456789abcdefABCDEF")
	mark(stopsInPath|changes, "\"#%<>\\`{}")
	mark(stopsInPath, "?")
	mark(stopsInQuery|changes, "\"#%<>'")
	mark(dot, ".")
	mark(endsAuthority, "/?#")
	mark(endsAuthority|needsParser, "\\\t\n\r")
	return table
}()

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

// isClean proves that a path with its query is normalised already.
func isClean(path []byte) bool {
	var seen uint8
	if len(path) < 8 {
		for _, c := range path {
			seen |= class[c]
		}
	} else {
		seen = classesOf((*[8]byte)(path[len(path)-8:]))
		for p := path; len(p) > 8; p = p[8:] {
			seen |= classesOf((*[8]byte)(p))
		}
	}
	return seen&changes == 0 && (seen&dot == 0 || !hasLeadingDot(path))
}

func classesOf(p *[8]byte) uint8 {
	return class[p[0]] | class[p[1]] | class[p[2]] | class[p[3]] | class[p[4]] | class[p[5]] | class[p[6]] | class[p[7]]
}

// hasLeadingDot reports whether a segment starts with a dot. Dots are rarer than slashes, so it looks for those.
func hasLeadingDot(path []byte) bool {
	for at := 1; at < len(path); at++ {
		next := bytes.IndexByte(path[at:], '.')
		if next < 0 {
			break
		}
		if at += next; path[at-1] == '/' {
			return true
		}
	}
	return false
}

// AppendEscaped appends part of a path, with or without a query, spelled as in a normalised URL.
// It resolves nothing, so it suits patterns that are to be compared with such URLs.
func AppendEscaped(dst, text []byte, inQuery bool) []byte {
	for {
		var rest []byte
		if dst, rest = appendUntilDelimiter(dst, text, inQuery); len(rest) == 0 {
			return dst
		}
		switch rest[0] {
		case '?':
			dst, inQuery = append(dst, '?'), true
		case '\\':
			dst = append(dst, '\\')
		default:
			dst = appendEscape(dst, rest[0])
		}
		text = rest[1:]
	}
}

// appendPath appends a path and its query up to any fragment. It gives up on what needs the parser.
func appendPath(dst, text []byte) (path []byte, ok bool) {
	dst, text = appendUntilDelimiter(dst, text, false)
	if len(text) > 0 && text[0] == '?' {
		dst, text = appendUntilDelimiter(dst, text, true)
	}
	return dst, len(text) == 0 || text[0] == '#'
}

// spellings gives each byte as it is written in one part of a URL: one or three bytes, under their
// count in the top byte. It is 0 for a percent sign, and for what ends the part or needs the parser.
type spellings [256]uint32

var inPaths, inQueries = newSpellings(stopsInPath), newSpellings(stopsInQuery)

var allEscaped = func() (table spellings) {
	for c := range table {
		table[c] = binary.LittleEndian.Uint32(append(appendEscape(nil, byte(c)), 3))
	}
	return table
}()

func newSpellings(stops uint8) *spellings {
	var table spellings
	for c := range table {
		if class[c]&stops == 0 {
			table[c] = 1<<24 | uint32(c)
		} else if c != '%' && class[c]&endsAuthority == 0 {
			table[c] = allEscaped[c]
		}
	}
	return &table
}

// appendUntilDelimiter appends text with its escapes normalised, up to the first byte that ends
// this part of a URL or needs the parser. Only a percent sign takes a branch of its own, as text
// that mixes scripts would have the processor guess wrong all the time.
func appendUntilDelimiter(dst, text []byte, inQuery bool) (appended, rest []byte) {
	table := inPaths
	if inQuery {
		table = inQueries
	}
	end := len(dst)
	dst = slices.Grow(dst, 3*len(text)+1)
	dst = dst[:cap(dst)]
	for i := 0; i < len(text); i++ {
		spelled := table[text[i]]
		if spelled == 0 {
			if text[i] != '%' {
				return dst[:end], text[i:]
			}
			spelled = 1<<24 | '%'
			if value, ok := escapeAt(text, i); ok {
				if spelled = allEscaped[value]; class[value]&unreserved != 0 && !wouldFormEscape(dst[:end], value) {
					spelled = table[value]
				}
				i += 2
			}
		}
		binary.LittleEndian.PutUint32(dst[end:end+4], spelled)
		end += int(spelled >> 24)
	}
	return dst[:end], nil
}

// wouldFormEscape reports whether c could join a stray percent sign before it, as in "%%34%31".
// Decoding there would change the address each time it is normalised.
func wouldFormEscape(before []byte, c byte) bool {
	n := len(before)
	return class[c]&hexDigit != 0 &&
		(n > 0 && before[n-1] == '%' || n > 1 && before[n-2] == '%' && class[before[n-1]]&hexDigit != 0)
}

// escapeAt returns the byte that the escape at text[i] stands for, if there is one.
func escapeAt[S ~string | ~[]byte](text S, i int) (value byte, ok bool) {
	if i+2 >= len(text) || text[i] != '%' {
		return 0, false
	}
	high, low := text[i+1], text[i+2]
	return hexValue(high)<<4 | hexValue(low), class[high]&class[low]&hexDigit != 0
}

func hexValue(digit byte) byte { return digit&0xF + digit>>6*9 }

func appendEscape(dst []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, '%', digits[c>>4], digits[c&0xF])
}

// removeDotSegments resolves "." and ".." in place, in a path that starts with a slash.
func removeDotSegments(path []byte) []byte {
	if !hasLeadingDot(path) {
		return path
	}
	rest := withoutQuery(path)
	query, out := path[len(rest):], path[:0]
	for len(rest) > 0 {
		end := 1 + bytes.IndexByte(rest[1:], '/')
		if end == 0 {
			end = len(rest)
		}
		segment := rest[:end]
		rest = rest[end:]
		switch string(segment) {
		case "/..":
			out = out[:max(bytes.LastIndexByte(out, '/'), 0)]
			fallthrough
		case "/.":
			if len(rest) == 0 {
				out = append(out, '/')
			}
		default:
			out = append(out, segment...)
		}
	}
	return append(out, query...)
}

func withoutQuery(path []byte) []byte {
	if mark := bytes.IndexByte(path, '?'); mark >= 0 {
		return path[:mark]
	}
	return path
}
