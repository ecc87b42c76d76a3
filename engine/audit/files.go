package audit

import (
	"net/http"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/sitemap"
	"sitecensus/engine/words"
)

// The limits of one sitemap file.
const (
	maxEntries     = 50_000
	maxNewsEntries = 1_000
	maxBytes       = 50 << 20
)

var fileRules = []*Rule{
	{
		Code: "file-unreadable", Severity: Error, Title: "Sitemap cannot be read", noun: "sitemap",
		When:  "A sitemap that the site names gives an error, is no sitemap, ends early, or comes with status 404.",
		Why:   "Search engines learn nothing of the URLs in the part that they cannot read.",
		Fix:   "Restore the file, or take it out of robots.txt or the index that names it.",
		needs: all(everyAnswer),
		file: func(_ *scene, file *census.File) string {
			if siteFailed(file) {
				return file.Error.Cause
			}
			return words.If(file.Outcome == census.FileRead && file.HTTPStatus == http.StatusNotFound, "it is sent with status 404")
		},
	},
	{
		Code: "file-malformed", Severity: Error, Title: "Sitemap is not well-formed XML", noun: "sitemap",
		When:  "The XML had to be repaired to be read.",
		Why:   "A strict parser gives up at the first fault, and may drop the whole file.",
		Fix:   "Write the file with an XML library: escape & and <, and print nothing before or after the root element.",
		needs: all(everySitemap),
		file:  func(_ *scene, file *census.File) string { return strings.Join(file.Repairs, "; ") },
	},
	{
		Code: "file-too-large", Severity: Error, Title: "Sitemap is too large", noun: "sitemap",
		When:  "A file has over 50,000 entries, over 1,000 news entries, or over 52,428,800 bytes once unpacked.",
		Why:   "Search engines may refuse a file beyond these limits.",
		Fix:   "Split the file, and list the parts in a sitemap index.",
		needs: all(everySitemap),
		file: func(_ *scene, file *census.File) string {
			var over []string
			check := func(have, limit int64, noun string) {
				if have > limit {
					over = append(over, words.Count(have, noun)+" (the limit is "+words.Number(limit)+")")
				}
			}
			check(int64(max(file.URLs, file.Children)), maxEntries, "entry")
			check(int64(file.News), maxNewsEntries, "news entry")
			check(file.Unpacked, maxBytes, "byte")
			return strings.Join(over, "; ")
		},
	},
	{
		Code: "index-nested", Severity: Error, Title: "Index lists another index", noun: "sitemap",
		When:  "A sitemap index lists a sitemap index.",
		Why:   "Google reports this as an error, and may not reach the sitemaps below.",
		Fix:   "List the sitemaps themselves in one index, or name each index in robots.txt.",
		needs: all(everySitemap),
		file: func(s *scene, file *census.File) string {
			var nested []string
			for _, child := range s.children()[file] {
				if isIndex(file) && isIndex(child) {
					nested = append(nested, child.URL)
				}
			}
			return words.If(len(nested) > 0, "lists "+words.List(nested, 3))
		},
	},
	{
		Code: "file-empty", Severity: Notice, Title: "Sitemap is empty", noun: "sitemap",
		When:  "A sitemap has no entries.",
		Why:   "It often means that the generator failed. A news sitemap may be empty on a quiet day.",
		Fix:   "Fill the file, or stop naming it.",
		needs: all(everySitemap),
		file: func(_ *scene, file *census.File) string {
			// A file without a kind only led to one that was read already.
			return words.If(file.Outcome == census.FileRead && file.Kind != "" && file.URLs+file.Children == 0, "no entries")
		},
	},
	{
		Code: "file-redirected", Severity: Notice, Title: "Sitemap redirects", noun: "sitemap",
		When:  "A sitemap's address, other than one that was guessed, redirects.",
		Why:   "The site names an old address, which works only while the redirect is kept.",
		Fix:   "Name the final address in robots.txt or the index.",
		needs: all(everySitemap),
		file: func(_ *scene, file *census.File) string {
			// A redirect to a login or an error page is not a sitemap that moved.
			moved := file.FinalURL != "" && file.Found != census.FoundByGuess && file.Outcome != census.FileFailed
			return words.If(moved, "redirects to "+file.FinalURL)
		},
	},
	{
		Code: "file-undeclared", Severity: Notice, Title: "Sitemap is not named in robots.txt", noun: "sitemap",
		When:     "A sitemap was found only by trying the usual places.",
		Why:      "Only the search engines to which it was submitted are sure to find it.",
		Fix:      "Add a Sitemap: line with its full address to robots.txt.",
		requires: all(declarations),
		needs:    all(everySitemap),
		file: func(_ *scene, file *census.File) string {
			found := file.Outcome == census.FileRead || file.Outcome == census.FileCut
			return words.If(found && file.Found == census.FoundByGuess, "found by trying the usual places")
		},
	},
}

func isIndex(file *census.File) bool { return file.Kind == string(sitemap.Index) }

func isFeed(file *census.File) bool { return file.Kind == string(sitemap.Feed) }

// siteFailed reports whether a sitemap is unread by the site's fault. A refusal may be meant for us
// alone, and our limits, our proxy, our address policy and a stop say nothing about the file.
func siteFailed(file *census.File) bool {
	if isRefusal(file.HTTPStatus) || file.Error == nil {
		return false
	}
	named := file.Found != census.FoundByGuess
	return (file.Outcome == census.FileCut || file.Outcome == census.FileFailed && named) &&
		file.Error.Code == fault.FetchFailed && file.Error.Option == ""
}

func isRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusTooManyRequests
}
