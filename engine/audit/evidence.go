package audit

import (
	"cmp"
	"slices"

	"sitecensus/engine/census"
	"sitecensus/engine/words"
)

// evidence is something that a run must hold for a rule to be judged.
type evidence struct {
	name string
	// gap says why the run does not hold it, or gives "".
	gap func(s *scene) string
}

func all(list ...*evidence) []*evidence { return list }

// gap gives the reason for the first piece of evidence that is missing, or "".
func (s *scene) gap(list []*evidence) string {
	for _, e := range list {
		gap, known := s.gaps[e]
		if !known {
			gap = e.gap(s)
			s.gaps[e] = gap
		}
		if gap != "" {
			return gap
		}
	}
	return ""
}

var (
	everySitemap = &evidence{"every sitemap", func(s *scene) string { return s.SitemapGap() }}

	// everyAnswer is everySitemap with the reason for a file that is not the site's fault.
	everyAnswer = &evidence{"every sitemap", func(s *scene) string {
		var unread []*census.File
		for _, file := range s.Sitemaps {
			if file.Outcome != census.FileRead && file.Error != nil && !siteFailed(file) && file.Found != census.FoundByGuess {
				unread = append(unread, file)
			}
		}
		if len(unread) == 0 {
			return s.SitemapGap()
		}
		return "could not check " + words.Count(len(unread), "sitemap") + " (" + unread[0].URL + ": " + unread[0].Error.Cause + ")"
	}}

	noFilter = &evidence{"no URL filtered out", func(s *scene) string { return s.FilterGap() }}

	exactURLs = &evidence{"queries kept", func(s *scene) string {
		return words.If(s.Options.IgnoreQuery && !s.Imported, "the map ignored queries, so its URLs are not those that the site gave")
	}}

	aSite = &evidence{"a seed on the web", func(s *scene) string {
		return words.If(s.Root == "", "a local file belongs to no site")
	}}

	declarations = &evidence{"robots.txt", func(s *scene) string {
		if s.Imported {
			return s.SitemapGap()
		}
		if s.Direct || s.Root == "" {
			return "the seed was a sitemap, so the map did not look for others"
		}
		root := originOf(s.Root)
		known := slices.ContainsFunc(s.Robots, func(r census.RobotsFile) bool {
			return r.Origin == root.exact && r.Known && !isRefusal(r.HTTPStatus)
		})
		return words.If(!known, "robots.txt could not be read")
	}}

	everyRule = &evidence{"robots.txt", func(s *scene) string {
		for _, file := range s.Robots {
			if isRefusal(file.HTTPStatus) {
				return file.Origin + "/robots.txt was refused to us, and may hold rules for Googlebot"
			}
		}
		return ""
	}}

	everyLink = &evidence{"every link", func(s *scene) string {
		return cmp.Or(s.WalkGap(), words.If(s.Options.Folder, "the map followed links in one folder only"))
	}}

	someSitemap = &evidence{"a sitemap", func(s *scene) string {
		return words.If(!slices.ContainsFunc(s.hosts, func(h host) bool { return h.listed }), cmp.Or(s.SitemapGap(), "the map holds no listed URL"))
	}}

	wholeRun = &evidence{"a complete run", func(s *scene) string {
		return cmp.Or(s.StopGap(), words.If(!s.Status.Whole(), "the map is partial ("+s.Reason+")"), words.If(s.Rows.Len() == 0, "the run has no URLs"))
	}}
)

// everyEntry is what a rule about listed URLs needs.
var everyEntry = all(everySitemap, noFilter)

func unknownRules(count string) string { return "the robots.txt rules are not known for " + count }

func uncheckedPages(count string) string {
	return "no page check has had a usable answer from " + count
}
