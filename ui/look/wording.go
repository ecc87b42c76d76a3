package look

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/engine/words"
)

const (
	maxSentence = 1000
	// maxWord keeps a long address from pushing the next step out of sight.
	maxWord = 120
)

var (
	flagAfterLabel = regexp.MustCompile(` \(--[a-z-]+\)`)
	flagWithValue  = regexp.MustCompile(`(^|[ (])--([a-z-]+)( [a-z]+)?`)
)

// Message says what went wrong and what to do next, fit for a label.
func Message(err error) string { return Sentence(fault.From(err).Message()) }

// Sentence makes a reason or a note of the engine fit for a label: safe, bounded, punctuated, and
// with each command-line flag replaced by the name that the window gives its option.
func Sentence(text string) string {
	parts := strings.Fields(words.Plain(text))
	for at, word := range parts {
		parts[at] = words.Shorten(word, maxWord)
	}
	text = words.Shorten(strings.Join(parts, " "), maxSentence)
	if text == "" {
		return ""
	}
	text = flagWithValue.ReplaceAllStringFunc(flagAfterLabel.ReplaceAllString(text, ""), nameOption)
	// A first word such as "example.com" or "robots.txt" keeps its case.
	if word, _, _ := strings.Cut(text, " "); !strings.ContainsAny(word, "./") {
		text = words.Capitalised(text)
	}
	if last, _ := utf8.DecodeLastRuneInString(text); !strings.ContainsRune(".?…", last) {
		text += "."
	}
	return text
}

func nameOption(match string) string {
	parts := flagWithValue.FindStringSubmatch(match)
	before, name, after := parts[1], parts[2], parts[3]
	at := slices.IndexFunc(options.Definitions, func(d options.Definition) bool { return d.Name == name })
	if at < 0 {
		return match
	}
	option := options.Definitions[at]
	for _, choice := range option.Choices {
		if after == " "+choice.Value {
			return before + "“" + option.Label + ": " + choice.Label + "”"
		}
	}
	return before + "“" + option.Label + "”" + after
}
