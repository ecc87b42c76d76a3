package robots

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// node is part of a radix tree of patterns, so that a path is compared only with the rules it may
// match. A wildcard leads to a tree of its own, which is tried at each later position of the path.
type node struct {
	label    string    // the text that leads here from the parent
	starts   [2]uint64 // a bit for the first byte of each child's label; patterns are ASCII
	children []*node   // in the order of those bits
	wildcard *node
	prefix   rank // of the rule that ends here
	whole    rank // of the rule that ends here with "$"
	best     rank // of all rules here and below
	// optional holds the bytes that some rule here or below can do without, so a path that lacks
	// any other matches none of them.
	optional byteSet
}

// byteSet is a set of ASCII bytes.
type byteSet [2]uint64

var everyByte = byteSet{math.MaxUint64, math.MaxUint64}

func bytesOf[T string | []byte](text T) (set byteSet) {
	for i := range len(text) {
		bit, high := uint64(1)<<(text[i]&63), -uint64(text[i]>>6&1)
		set[0], set[1] = set[0]|bit&^high, set[1]|bit&high
	}
	return set
}

// endingIn adds a sign of a path's last byte. It takes the place of a control character, which
// neither patterns nor paths hold.
func (s byteSet) endingIn(last byte) byteSet { return byteSet{s[0] | 1<<(last&31), s[1]} }

// mayBeat reports whether a rule here or below could outrank best on a path with these bytes.
func (n *node) mayBeat(best rank, has byteSet) bool {
	return n.best > best && (n.optional[0]|has[0])&(n.optional[1]|has[1]) == math.MaxUint64
}

// insert adds a pattern, given as the text between its wildcards.
func (n *node) insert(pieces []string, anchored bool, ranked rank) {
	last := len(pieces) - 1
	needs := bytesOf(strings.Join(pieces, ""))
	if end := pieces[last]; anchored && end != "" {
		needs = needs.endingIn(end[len(end)-1])
	}
	n = n.descend(pieces[0], ranked, needs)
	for _, piece := range pieces[1:] {
		if piece == "" {
			continue
		}
		if n.wildcard == nil {
			n.wildcard = new(node)
		}
		n = n.wildcard.descend(piece, ranked, needs)
	}
	if endsInWildcard := last > 0 && pieces[last] == ""; anchored && !endsInWildcard {
		n.whole = max(n.whole, ranked)
	} else {
		n.prefix = max(n.prefix, ranked)
	}
}

// descend returns the node that text leads to, making it if need be.
func (n *node) descend(text string, ranked rank, needs byteSet) *node {
	for {
		n.best, n.optional = max(n.best, ranked), byteSet{n.optional[0] | ^needs[0], n.optional[1] | ^needs[1]}
		if text == "" {
			return n
		}
		if !n.hasChild(text[0]) {
			n.adopt(&node{label: text})
		}
		n = n.children[n.childIndex(text[0])]
		shared := 1
		for shared < min(len(text), len(n.label)) && text[shared] == n.label[shared] {
			shared++
		}
		if shared < len(n.label) {
			lower := *n
			lower.label = n.label[shared:]
			*n = node{label: n.label[:shared], best: lower.best, optional: lower.optional}
			n.adopt(&lower)
		}
		text = text[shared:]
	}
}

func (n *node) adopt(child *node) {
	c := child.label[0]
	n.children = slices.Insert(n.children, n.childIndex(c), child)
	n.starts[c>>6] |= 1 << (c & 63)
}

func (n *node) hasChild(c byte) bool { return c < 128 && n.starts[c>>6]&(1<<(c&63)) != 0 }

func (n *node) childIndex(c byte) int {
	below := uint64(1)<<(c&63) - 1
	if c < 64 {
		return bits.OnesCount64(n.starts[0] & below)
	}
	return bits.OnesCount64(n.starts[0]) + bits.OnesCount64(n.starts[1]&below)
}

// match walks down from n along path[start:], and returns the best rank met if it beats best.
// The wildcard before n, if there is one, began at path[from].
func (n *node) match(path []byte, has byteSet, from, start int, best rank) rank {
	for at := start; ; {
		best = max(best, n.prefix)
		if at == len(path) {
			return max(best, n.whole)
		}
		// Text between wildcards counts only where it first occurs: a later place leaves less of the
		// path for the rest. So each wildcard is searched once a path, and nothing is exponential.
		if n.wildcard != nil && n.wildcard.mayBeat(best, has) &&
			(start == from || !bytes.Contains(path[from:at-1], path[start:at])) {
			best = n.wildcard.search(path, has, at, best)
		}
		if !n.hasChild(path[at]) {
			return best
		}
		n = n.children[n.childIndex(path[at])]
		end := at + len(n.label)
		if !n.mayBeat(best, has) || end > len(path) || len(n.label) > 1 && string(path[at:end]) != n.label {
			return best
		}
		at = end
	}
}

// search tries the tree of a wildcard at each position from path[from] on, if a rule that is still
// in the running starts with the byte there.
func (n *node) search(path []byte, has byteSet, from int, best rank) rank {
	var room [128]byte
	starts := room[:0]
	for _, child := range n.children {
		if child.mayBeat(best, has) {
			starts = append(starts, child.label[0])
		}
	}
	for at := from; at < len(path) && n.best > best; at++ {
		if at += n.nextStart(path[at:], starts); at < len(path) {
			best = n.match(path, has, from, at, best)
		}
	}
	return best
}

// nextStart is a position in text before which it has none of starts, or len(text).
func (n *node) nextStart(text, starts []byte) int {
	const few = 3 // up to here, vector searches beat one look at each byte
	if len(starts) <= few {
		for _, start := range starts {
			if at := bytes.IndexByte(text, start); at >= 0 {
				text = text[:at]
			}
		}
		return len(text)
	}
	for at, c := range text {
		if n.hasChild(c) {
			return at
		}
	}
	return len(text)
}
