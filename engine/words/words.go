// Package words writes numbers and foreign text for people, the same way on every front.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Number writes n with thousands separators.
func Number[N ~int | ~int64 | ~uint32](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	first := len(digits) - len(strings.TrimPrefix(digits, "-"))
	for at := len(digits) - 3; at > first; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes "1 URL" or "2,000 URLs". A noun that ends in a consonant and y gets "ies".
func Count[N ~int | ~int64 | ~uint32](n N, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
	case endsInY && !strings.ContainsAny(stem[len(stem)-1:], "aeou"):
		noun = stem + "ies"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Bytes writes a size in binary units.
func Bytes(n int64) string {
	size, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + units[0]
}

// Duration writes a span as roughly as people say it.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 10*time.Second:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + " s"
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	default:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Hours()), ".0") + " h"
	}
}

// Plain makes foreign text safe for one line of a terminal or a label: characters that would move
// the cursor, start an escape sequence or reverse the reading direction become spaces.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

// Shorten cuts text to at most limit characters, and marks the cut.
func Shorten(text string, limit int) string {
	count, cut := 0, 0
	for at := range text {
		if count++; count == limit {
			cut = at
		} else if count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// List writes "a, b and c", naming at most limit items and counting the rest.
func List(items []string, limit int) string {
	if len(items) > limit {
		return strings.Join(items[:limit], ", ") + " and " + Number(len(items)-limit) + " more"
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// If is text where the condition holds, and nothing elsewhere.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Capitalised starts text with a capital.
func Capitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}
