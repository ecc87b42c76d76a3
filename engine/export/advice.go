package export

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"sitecensus/engine/query"
	"sitecensus/engine/words"
)

// SuggestName names a file after its site and the day of its latest run. The name ends in -partial
// if the format cannot say that a run is not complete.
func SuggestName(views []query.View, format Format) string {
	var sites []string
	var latest time.Time
	for _, view := range views {
		if site := safeInName(view.Run.Domain); !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
		if view.Run.Started.After(latest) {
			latest = view.Run.Started
		}
	}
	name := "urls"
	if len(sites) == 1 {
		name = cmp.Or(sites[0], name)
	} else if len(sites) > 1 {
		name = words.Number(len(sites)) + "-sites"
	}
	if !latest.IsZero() {
		name += latest.Local().Format("-2006-01-02")
	}
	if len(untold(views, format)) > 0 {
		name += "-partial"
	}
	return name + format.Extension()
}

// safeInName keeps only what every file system takes.
func safeInName(text string) string {
	const longest = 50
	parts := strings.FieldsFunc(words.Shorten(text, longest), func(r rune) bool {
		return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-'
	})
	return strings.Trim(strings.Join(parts, "-"), ".-")
}

// Caveat says what a file of this format lacks and cannot say itself; "" if nothing.
func Caveat(views []query.View, format Format) string {
	var sentences []string
	if runs := untold(views, format); len(runs) > 0 {
		const named = 3
		sentences = append(sentences, "The list is not complete, and this format has no place to say so: "+words.List(runs, named)+".")
	}
	_, leftOut := LeftOut(views, format)
	return strings.TrimSpace(strings.Join(append(sentences, leftOut), " "))
}

// untold describes the runs that are not complete, unless the format records their status.
func untold(views []query.View, format Format) (runs []string) {
	if format == JSON || format == XLSX || format == RunFile {
		return nil
	}
	for _, view := range views {
		if run := view.Run; !run.Status.Whole() {
			description := cmp.Or(run.Domain, run.Seed) + " is " + string(run.Status)
			if run.Reason != "" {
				description += " (" + strings.TrimSuffix(run.Reason, ".") + ")"
			}
			runs = append(runs, words.Plain(strings.Replace(description, " is failed", " failed", 1)))
		}
	}
	return runs
}
