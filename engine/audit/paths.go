package audit

import (
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// appendFolded appends a path in lower case and without a slash at the end of its last segment.
func appendFolded(b []byte, path string) []byte {
	folder, _, _ := strings.Cut(path, "?")
	start := len(b)
	b = append(append(b, strings.TrimSuffix(folder, "/")...), path[len(folder):]...)
	for i, c := range b[start:] {
		if c-'A' <= 'Z'-'A' {
			b[start+i] = c + 'a' - 'A'
		}
	}
	if strings.IndexByte(path, '%') < 0 {
		return b
	}
	return b[:start+foldEscapes(b[start:])]
}

// foldEscapes replaces each escaped character beyond ASCII by its lower case, in place, and
// returns the new length. It is stricter than a filter's folding: Turkish ı and i make different words.
func foldEscapes(text []byte) int {
	const escape = len("%00")
	length := 0
	for at := 0; at < len(text); {
		if text[at] != '%' {
			text[length] = text[at]
			length, at = length+1, at+1
			continue
		}
		var raw [utf8.UTFMax]byte
		count := 0
		for next := at; next+escape <= len(text) && text[next] == '%' && !utf8.FullRune(raw[:count]); next += escape {
			if _, err := hex.Decode(raw[count:], text[next+1:next+escape]); err != nil {
				break
			}
			count++
		}
		if r, size := utf8.DecodeRune(raw[:count]); size > 1 {
			length += utf8.EncodeRune(text[length:], unicode.ToLower(r))
			at += size * escape
		} else {
			text[length] = text[at]
			length, at = length+1, at+1
		}
	}
	return length
}

// parameters yields the name and value of each parameter, in the query or after a ";" in the path.
func parameters(path string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if strings.IndexByte(path, '=') < 0 {
			return
		}
		for rest := path[nextSeparator(path):]; rest != ""; {
			pair := rest[1 : 1+nextSeparator(rest[1:])]
			rest = rest[1+len(pair):]
			if name, value, ok := strings.Cut(pair, "="); ok && !yield(name, value) {
				return
			}
		}
	}
}

// nextSeparator is where the next parameter starts, or len(text). It is quicker than strings.IndexAny.
func nextSeparator(text string) int {
	for at := range len(text) {
		if c := text[at]; c == '&' || c == '?' || c == ';' {
			return at
		}
	}
	return len(text)
}

var (
	trackingPrefixes = []string{"utm_", "aspsessionid"}
	trackingNames    = []string{"gclid", "gbraid", "wbraid", "dclid", "fbclid", "msclkid", "phpsessid", "jsessionid", "cftoken", "oscsid", "zenid"}
	// These also number stories, shops and a conference's sessions, so the value must be a token.
	sessionNames = []string{"sid", "sessid", "sessionid", "session_id"}
	pageNames    = []string{"page", "paged", "pg", "pagina", "seite"}
	offsetNames  = []string{"offset", "start"}
)

// trackingParameter gives the name of the first parameter that tracks a visitor, or "".
func trackingParameter(path string) string {
	for name, value := range parameters(path) {
		prefixed := slices.ContainsFunc(trackingPrefixes, func(prefix string) bool { return hasPrefixFold(name, prefix) })
		if prefixed || isOneOf(name, trackingNames) || isOneOf(name, sessionNames) && isToken(value) {
			return name
		}
	}
	return ""
}

func isToken(value string) bool {
	const shortest = 20
	return len(value) >= shortest && !isNumber(value) && strings.ContainsAny(value, "0123456789")
}

// isPagination reports whether a path is one page of a list: /page/2/, /page-2, /page2.html or ?page=2.
func isPagination(path string) bool {
	for name, value := range parameters(path) {
		if (isOneOf(name, pageNames) || isOneOf(name, offsetNames)) && isNumber(value) {
			return true
		}
	}
	path, _, _ = strings.Cut(path, "?")
	path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(path, "/index.html"), ".html"), "/")
	stem := strings.TrimRight(path, "0123456789")
	if len(stem) == len(path) {
		return false
	}
	stem = strings.TrimRight(stem, "/-_")
	word := stem[strings.LastIndexByte(stem, '/')+1:]
	return isOneOf(word, pageNames)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func isOneOf(name string, names []string) bool {
	return slices.ContainsFunc(names, func(known string) bool { return len(name) == len(known) && strings.EqualFold(name, known) })
}
