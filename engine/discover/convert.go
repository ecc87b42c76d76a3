package discover

import (
	"bytes"
	"errors"

	"sitecensus/engine/census"
	"sitecensus/engine/options"
	"sitecensus/engine/sitemap"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

// maxUnusableLocs is how many of a file's bad locs are quoted.
const maxUnusableLocs = 100

// judge applies what chooses a URL's row: the query option and the filters. It is for one goroutine.
type judge struct {
	filter      *options.Filter
	ignoreQuery bool
}

func (j judge) rowPath(path []byte) []byte {
	if j.ignoreQuery {
		path, _, _ = bytes.Cut(path, []byte("?"))
	}
	return path
}

// converter turns one file's entries into candidates, and keeps the file's counts.
type converter struct {
	judge
	resolver       *weburl.Resolver
	rulebook       *rulebook
	withAlternates bool
	record         *census.File

	// scopes remembers the scope's verdict on each position among an entry's alternates.
	scopes [64]struct {
		origin string
		holds  bool
	}

	// row and other are the entry in hand, and its alternate, image or video.
	row, other          census.Address
	details             census.Details
	tooLong, overloaded int
}

// resolve puts an entry's address into ref, or counts an entry that has none.
func (c *converter) resolve(ref *weburl.Ref, entry *sitemap.Entry) bool {
	err := c.resolver.ResolveInto(ref, entry.Loc)
	if err == nil {
		return true
	}
	if errors.Is(err, weburl.ErrTooLong) {
		c.tooLong++
	}
	if c.record.Unusable++; c.record.Unusable <= maxUnusableLocs {
		c.record.UnusableLocs = append(c.record.UnusableLocs, quoteLoc(entry.Loc))
	}
	return false
}

func quoteLoc(loc []byte) string {
	return words.Shorten(words.Plain(string(loc[:min(len(loc), 1024)])), 200)
}

func (c *converter) count(entry *sitemap.Entry) {
	record := c.record
	record.URLs++
	if entry.News {
		record.News++
	}
	if entry.Lastmod == 0 {
		return
	}
	if record.Dated++; record.Dated == 1 {
		record.OnlyLastmod = entry.Lastmod
	} else if record.OnlyLastmod != entry.Lastmod {
		record.OnlyLastmod = 0
	}
}

// add appends the entry at ref to a batch.
func (c *converter) add(b *batch, ref *weburl.Ref, entry *sitemap.Entry) error {
	path := c.rowPath(ref.Path)
	verdict, err := c.filter.Judge(ref.Origin, path)
	if err != nil {
		return err
	}
	if len(b.origins) == 0 || b.origins[len(b.origins)-1] != ref.Origin {
		b.origins = append(b.origins, ref.Origin)
		b.hasher, b.rules = census.HasherOf(ref.Origin), c.rulebook.known(ref.Origin)
	}
	start := len(b.text)
	b.text, b.hashes = append(b.text, path...), append(b.hashes, b.hasher.Hash(path))
	b.candidates = append(b.candidates, candidate{})
	row := &b.candidates[len(b.candidates)-1]
	row.pathEnd, row.origin, row.verdict = uint32(len(b.text)), uint16(len(b.origins)-1), verdict
	frequency := census.FrequencyMarks(entry.Changefreq)
	if verdict == options.Kept {
		row.lastmod, row.priority = entry.Lastmod, census.PriorityOf(entry.Priority)
		row.marks = census.FromSitemap.Marks() | frequency | b.rules.marks(path)
		if last := len(b.unruled) - 1; !row.marks.Has(census.RobotsKnown) && (last < 0 || b.unruled[last] != ref.Origin) {
			b.unruled = append(b.unruled, ref.Origin)
		}
		if ref.Relative {
			row.marks |= census.RelativeLoc
		}
		if entry.LooseLastmod {
			row.marks |= census.LooseLastmod
		}
	}
	if hasDetails(entry, frequency) {
		c.row.Origin, c.row.Path = ref.Origin, b.text[start:]
		c.addDetails(b, entry, verdict == options.Kept)
	}
	row.end = uint32(len(b.text))
	return nil
}

// hasDetails is false for the usual entry, which has only what the columns of a row hold.
func hasDetails(e *sitemap.Entry, frequency census.Marks) bool {
	return len(e.Title)+len(e.Description)+len(e.Alternates)+len(e.Images)+len(e.Videos) > 0 || e.Published != 0 ||
		e.Lastmod == 0 && len(e.LastmodText) > 0 || frequency == 0 && len(e.Changefreq) > 0
}

// addDetails appends a row's details to the batch's text. A row that is not kept gives only its alternates.
func (c *converter) addDetails(b *batch, entry *sitemap.Entry, kept bool) {
	if !kept {
		c.addAlternates(b, entry, false)
		return
	}
	c.details = c.details[:0].WithTitle(clip(entry.Title)).WithDescription(clip(entry.Description)).WithPublished(entry.Published)
	if entry.Lastmod == 0 {
		c.details = c.details.WithLastmodRaw(clip(entry.LastmodText))
	}
	if census.FrequencyMarks(entry.Changefreq) == 0 {
		c.details = c.details.WithChangefreq(clip(entry.Changefreq))
	}
	c.addAlternates(b, entry, true)
	c.addMedia(entry.Images, census.Details.WithImage)
	c.addMedia(entry.Videos, census.Details.WithVideo)
	if len(c.details) > census.MaxDetails {
		c.overloaded++
	}
	b.text = append(b.text, c.details...)
}

// clip bounds a text at the size of a URL. Feeds put whole articles into their descriptions.
func clip(text []byte) []byte {
	if len(text) <= weburl.MaxLength {
		return text
	}
	return append(bytes.ToValidUTF8(text[:weburl.MaxLength], nil), "…"...)
}

func (c *converter) addAlternates(b *batch, entry *sitemap.Entry, kept bool) {
	for i := range entry.Alternates {
		alternate, other := &entry.Alternates[i], &c.other
		if !c.resolveOther(alternate.Href) {
			continue
		}
		if kept && len(c.details) <= census.MaxDetails {
			c.details = c.details.WithAlternate(&c.row, clip(alternate.Lang), other)
		}
		scope := &c.scopes[i%len(c.scopes)]
		if scope.origin != other.Origin {
			scope.origin, scope.holds = other.Origin, c.filter.InScope(other.Origin)
		}
		if c.withAlternates && scope.holds && !other.Equal(c.row) {
			b.addAlternate(other.Origin, c.rowPath(other.Path))
		}
	}
}

func (c *converter) resolveOther(raw []byte) bool {
	var ref weburl.Ref
	err := c.resolver.ResolveInto(&ref, raw)
	c.other.Origin, c.other.Path = ref.Origin, ref.Path
	return err == nil
}

func (c *converter) addMedia(locs [][]byte, with func(census.Details, *census.Address, *census.Address) census.Details) {
	for _, loc := range locs {
		if c.resolveOther(loc) && len(c.details) <= census.MaxDetails {
			c.details = with(c.details, &c.row, &c.other)
		}
	}
}
