package robots

import (
	"strings"
	"time"

	"sitecensus/engine/weburl"
)

// Rules is what a file says to one agent. It is safe for concurrent use.
type Rules struct {
	root  node
	lines []line
	delay time.Duration
}

// rank orders rules: the longer pattern wins, then Allow, then the earlier line. Zero is no rule.
// From the top, its bits hold the length, one bit for Allow, and the line's number inverted.
type rank uint64

const allowBit rank = 1 << 32

func newRank(length int, l line, number int) rank {
	r := rank(length)<<33 | (allowBit - 1 - rank(number))
	if l.directive == allow {
		r |= allowBit
	}
	return r
}

func (r rank) lineNumber() int { return int(^r & (allowBit - 1)) }

// Allows reports whether a normalised path, with its query, may be fetched.
func (r *Rules) Allows(path []byte) bool {
	winner := r.winner(path)
	return winner == 0 || winner&allowBit != 0
}

// Deciding returns the line that decides about path, such as "Disallow: /private/", or "" if none does.
func (r *Rules) Deciding(path []byte) string {
	winner := r.winner(path)
	if winner == 0 {
		return ""
	}
	l := r.lines[winner.lineNumber()]
	if l.directive == allow {
		return "Allow: " + l.value
	}
	return "Disallow: " + l.value
}

// CrawlDelay is the pause asked for between requests, or 0.
func (r *Rules) CrawlDelay() time.Duration { return r.delay }

func (r *Rules) winner(path []byte) rank {
	if string(path) == "/robots.txt" { // always allowed, RFC 9309 section 2.2.2
		return 0
	}
	const manyRules = 32 // with fewer, collecting the path's bytes costs more than it saves
	has := everyByte
	if len(r.lines) > manyRules && len(path) > 0 {
		has = bytesOf(path).endingIn(path[len(path)-1])
	}
	return r.root.match(path, has, 0, 0, 0)
}

func (r *Rules) add(l line) {
	if l.value == "" {
		return
	}
	number := len(r.lines)
	r.lines = append(r.lines, l)

	pattern := escape(l.value, false)
	ranked := newRank(len(pattern), l, number)
	r.insert(pattern, ranked)

	// After a wildcard the match may be in the query, where a few characters are spelled differently.
	if before, after, ok := strings.Cut(l.value, "*"); ok {
		if inQuery := escape(before, false) + "*" + escape(after, true); inQuery != pattern {
			r.insert(inQuery, ranked)
		}
	}
	// Google takes a folder's allowed index page to allow the folder's own address too.
	if name := strings.LastIndexByte(pattern, '/') + 1; l.directive == allow && name > 0 && strings.HasPrefix(pattern[name:], "index.htm") {
		r.insert(pattern[:name]+"$", newRank(name+len("$"), l, number))
	}
}

func escape(pattern string, inQuery bool) string {
	return string(weburl.AppendEscaped(nil, []byte(pattern), inQuery))
}

// A pattern can name the two special characters only by their escapes, RFC 9309 section 2.2.3.
var unescapeSpecial = strings.NewReplacer("%2A", "*", "%24", "$")

func (r *Rules) insert(pattern string, ranked rank) {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	pieces := strings.Split(pattern, "*")
	r.root.insert(pieces, anchored, ranked)
	if strings.Contains(pattern, "%2") {
		for i, piece := range pieces {
			pieces[i] = unescapeSpecial.Replace(piece)
		}
		r.root.insert(pieces, anchored, ranked)
	}
}
