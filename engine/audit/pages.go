package audit

import (
	"net/http"
	"strconv"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/page"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

var pageRules = []*Rule{
	{
		Code: "page-broken", Severity: Error, Title: "Broken page", noun: "URL",
		When:     "A URL, or the end of its redirects, answers 4xx or 5xx. A 401, 403, 429 or challenge page is never called broken.",
		Why:      "Visitors and crawlers are sent to an error.",
		Fix:      "Restore or redirect the page, or remove it from the sitemap and the pages that link to it.",
		requires: all(exactURLs), needs: all(wholeRun, noFilter), unseen: uncheckedPages,
		row: func(r *subject) verdict {
			if r.page.FinalStatus == 0 { // also a redirect whose end was not reached
				return unknown
			}
			return r.ifJudged(r.page.Broken())
		},
		detail: func(run *record, row, _ int) string {
			p, _ := run.Rows.Page(row)
			detail := "answers " + strconv.Itoa(p.FinalStatus)
			if p.Redirected() {
				detail = "redirects to " + p.Redirects[len(p.Redirects)-1] + ", which " + detail
			}
			from := run.Rows.LinkedFrom(row)
			return detail + words.If(from != "", "; linked from "+from)
		},
	},
	{
		Code: "page-noindex", Severity: Error, Title: "Listed, but marked noindex", noun: "URL",
		When:     "A listed page has noindex in a robots meta tag or an X-Robots-Tag header.",
		Why:      "The sitemap offers a page that refuses to be indexed, so one of the two is a mistake.",
		Fix:      "Remove the noindex, or take the URL out of the sitemap.",
		requires: all(exactURLs), needs: everyEntry, unseen: uncheckedPages,
		row:    func(r *subject) verdict { return r.ifListed(r.page.Noindex && answersItself(&r.page)) },
		detail: func(*record, int, int) string { return "noindex" },
	},
	{
		Code: "page-redirects", Severity: Warning, Title: "Listed URL redirects", noun: "URL",
		When:     "A listed URL redirects.",
		Why:      "A sitemap should hold the addresses that are to be shown in search results.",
		Fix:      "List the final address instead.",
		requires: all(exactURLs), needs: everyEntry, unseen: uncheckedPages,
		row: func(r *subject) verdict { return r.ifListed(r.page.Redirected()) },
		detail: func(run *record, row, _ int) string {
			p, _ := run.Rows.Page(row)
			return strconv.Itoa(p.Status) + " to " + strings.Join(p.Redirects, " then ")
		},
	},
	{
		Code: "page-canonicalised", Severity: Warning, Title: "Listed page names another as canonical", noun: "URL",
		When:     "A listed page names another URL as its canonical.",
		Why:      "The sitemap and the page disagree on which address should be indexed.",
		Fix:      "List the canonical URL, or correct the page's canonical link.",
		requires: all(exactURLs), needs: everyEntry, unseen: uncheckedPages,
		row: func(r *subject) verdict {
			return r.ifListed(r.page.Canonical != "" && answersItself(&r.page) && !isAt(r.page.Canonical, r.address))
		},
		detail: func(run *record, row, _ int) string {
			p, _ := run.Rows.Page(row)
			return "canonical is " + p.Canonical
		},
	},
	{
		Code: "page-orphan", Severity: Warning, Title: "Listed, but not linked", noun: "URL",
		When:     "No path of links, redirects and canonicals leads from the start page to a listed URL.",
		Why:      "Visitors cannot reach the page, and search engines give little weight to one that nothing links to.",
		Fix:      "Link to it from a related page, or retire it.",
		requires: all(everyLink, someSitemap, noFilter, exactURLs), needs: all(everySitemap),
		whole:  findOrphans,
		detail: func(run *record, row, _ int) string { return "only in " + run.SitemapURL(run.Rows.File(row)) },
	},
	{
		Code: "page-unlisted", Severity: Notice, Title: "Linked, but in no sitemap", noun: "URL",
		When:     "A linked, indexable page that is not pagination is in no sitemap.",
		Why:      "Search engines find it and its changes later, and the sitemap's reports leave it out.",
		Fix:      "Add it to a sitemap, or mark it noindex if it should not be found.",
		requires: all(everySitemap, exactURLs), needs: all(everyLink, noFilter),
		unseen: func(count string) string {
			return "the page, or the sitemaps of its own host, could not be seen for " + count
		},
		row: func(r *subject) verdict {
			if r.listed || !r.host(r.row).onSite || r.marks.Source() == census.FromHreflang && r.Rows.LinkedFrom(r.row) == "" {
				return fine
			}
			found := r.ifPage(isContent(&r.page, r.address, r.Rows.Path(r.row)))
			if found == faulty && !r.host(r.row).mapped {
				return unknown
			}
			return found
		},
		detail: func(run *record, row, _ int) string {
			if from := run.Rows.LinkedFrom(row); from != "" {
				return "linked from " + from
			}
			return "reached from the seed"
		},
	},
	{
		Code: "title-missing", Severity: Notice, Title: "Page has no title", noun: "URL",
		When:  "An indexable page that is not pagination has no title.",
		Why:   "Search engines must make up the headline of its result.",
		Fix:   "Give it a title element that describes it.",
		needs: all(wholeRun, noFilter), unseen: uncheckedPages,
		row: func(r *subject) verdict {
			return r.ifPage(r.page.HTML && r.page.Title == "" && isContent(&r.page, r.address, r.Rows.Path(r.row)))
		},
		detail: func(*record, int, int) string { return "no title" },
	},
	{
		Code: "title-duplicate", Severity: Notice, Title: "Pages share a title", noun: "URL",
		When:  "Indexable pages that are not pagination have the same title.",
		Why:   "Searchers cannot tell them apart, and they may be copies of one page.",
		Fix:   "Give each its own title, or make one the canonical of the others.",
		needs: all(wholeRun, noFilter), unseen: uncheckedPages,
		row: func(r *subject) verdict { return r.ifPage(false) },
		whole: func(s *scene, f *Finding) error {
			return s.findTwins(f, func(b []byte, row int) []byte {
				if !s.Rows.HasDetails(row) {
					return b
				}
				if p, _ := s.Rows.Page(row); isContent(&p, s.Rows.Address(row), s.Rows.Path(row)) {
					return append(b, p.Title...)
				}
				return b
			})
		},
		detail: func(run *record, row, other int) string {
			return "“" + run.Rows.Title(row) + "”, like " + run.Rows.URL(other)
		},
	},
}

// ifJudged gives the verdict about a page, if the page gave a usable answer.
func (r *subject) ifJudged(fault bool) verdict {
	if !r.page.Judged() {
		return unknown
	}
	return faultyIf(fault)
}

// ifListed is ifJudged for a rule about listed URLs.
func (r *subject) ifListed(fault bool) verdict {
	if !r.listed {
		return fine
	}
	return r.ifJudged(fault)
}

// ifPage is ifJudged for a rule that documents and media cannot break.
func (r *subject) ifPage(fault bool) verdict {
	if !r.page.Judged() && page.IsDownload(r.address.Path) {
		return fine
	}
	return r.ifJudged(fault)
}

// answersItself keeps what an error page or a redirect says about itself from being a second finding.
func answersItself(p *census.Page) bool {
	return p.Status < http.StatusMultipleChoices && !p.Redirected()
}

func isAt(url string, a census.Address) bool {
	origin, path := weburl.Split(url)
	return origin == a.Origin && path == string(a.Path)
}

// indexable is Page.Indexable without the cost of joining the URL.
func indexable(p *census.Page, a census.Address) bool {
	return p.Indexable(words.If(isAt(p.Canonical, a), p.Canonical)) && !p.Redirected()
}

// isContent reports whether a row is an indexable page that is not pagination.
func isContent(p *census.Page, a census.Address, path string) bool {
	return p.HTML && indexable(p, a) && !isPagination(path)
}

func findOrphans(s *scene, f *Finding) error {
	reached := make([]bool, s.Rows.Len())
	var queue []int
	var scratch []byte
	reach := func(url string) {
		origin, path := weburl.Split(url)
		scratch = append(scratch[:0], path...)
		if row, found := s.index().Find(census.Address{Origin: origin, Path: scratch}); found && !reached[row] {
			reached[row], queue = true, append(queue, row)
		}
	}
	for row := range reached {
		source := s.Rows.Marks(row).Source()
		if source == census.FromLinks || source == census.FromRendered || s.Rows.LinkedFrom(row) != "" {
			reached[row], queue = true, append(queue, row)
		}
	}
	reach(s.Seed)
	reach(s.Root)
	for i := 0; i < len(queue) && s.ctx.Err() == nil; i++ {
		p, _ := s.Rows.Page(queue[i])
		reach(p.Canonical)
		for _, url := range p.Redirects {
			reach(url)
		}
	}
	for row, linked := range reached {
		// The walk records no link that acts, and never enters another site.
		if !linked && s.listed(row) && s.host(row).onSite && !page.Acts(s.Rows.Address(row).Path) {
			f.Rows = append(f.Rows, uint32(row))
		}
	}
	return s.ctx.Err()
}
