package export

import (
	"bytes"
	"context"
	"encoding/xml"
	"io"
	"slices"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
)

// The limits of the sitemap protocol and of its image extension. Fifty million bytes keep to either
// reading of "50 MB".
const (
	partURLs    = 50_000
	partBytes   = 50_000_000
	longestLoc  = 2047
	entryImages = 1000
)

const (
	sitemapNamespace = `xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"`
	urlsetStart      = xml.Header + `<urlset ` + sitemapNamespace + ` xmlns:xhtml="http://www.w3.org/1999/xhtml"` +
		` xmlns:image="http://www.google.com/schemas/sitemap-image/1.1">` + "\n"
	urlsetEnd = "</urlset>\n"
	// partEnd tells our own parts, which a later export may replace, from other files of their name.
	partEnd = "<!-- One part of a sitemap that SiteCensus split. -->\n" + urlsetEnd
)

// writeSitemap writes nothing unless all fits one file.
func writeSitemap(ctx context.Context, w io.Writer, r *Request) error {
	var whole bytes.Buffer
	err := splitSitemap(ctx, r, func(part int) (io.Writer, error) {
		if part > 0 {
			return nil, refuse("output", "These URLs need several sitemap files, as one holds at most 50,000 URLs and 50 MB",
				"Name a file with --output; its parts are written beside it")
		}
		return &whole, nil
	})
	if err == nil {
		_, err = whole.WriteTo(w)
	}
	return err
}

// splitSitemap writes the rows as one or more urlsets, asking begin for a writer for each.
func splitSitemap(ctx context.Context, r *Request, begin func(part int) (io.Writer, error)) error {
	parts := &splitter{begin: begin}
	out := newOutput(ctx, parts, r.Style, r.rowCount())
	for _, view := range r.Views {
		out.rows(view, view.Run.Rows.WarmCells, entryRenderer(view.Run))
	}
	if out.err != nil {
		return out.err
	}
	end := partEnd
	switch parts.count {
	case 0:
		return fault.New("", "There is no URL to write, and a sitemap must list at least one", "Widen the filters, or choose another format")
	case 1:
		end = urlsetEnd
	}
	_, err := io.WriteString(parts.current, end)
	return err
}

// splitter takes whole entries, one a line, and starts a new part where the next would not fit.
type splitter struct {
	begin             func(part int) (io.Writer, error)
	current           io.Writer
	count, urls, size int
}

func (s *splitter) Write(entries []byte) (int, error) {
	for rest := entries; len(rest) > 0; {
		fitting := 0
		for line := range bytes.Lines(rest) {
			if s.count == 0 || s.urls == partURLs || s.urls > 0 && s.size+len(line) > partBytes {
				break
			}
			fitting, s.urls, s.size = fitting+len(line), s.urls+1, s.size+len(line)
		}
		var err error
		if fitting > 0 {
			_, err = s.current.Write(rest[:fitting])
		} else {
			err = s.nextPart()
		}
		if err != nil {
			return 0, err
		}
		rest = rest[fitting:]
	}
	return len(entries), nil
}

func (s *splitter) nextPart() (err error) {
	if s.count > 0 {
		if _, err := io.WriteString(s.current, partEnd); err != nil {
			return err
		}
	}
	if s.current, err = s.begin(s.count); err != nil {
		return err
	}
	s.count, s.urls, s.size = s.count+1, 0, len(urlsetStart)+len(partEnd)
	_, err = io.WriteString(s.current, urlsetStart)
	return err
}

// entryRenderer leaves out what the protocol's schema refuses: a lastmod without a day, and a change
// frequency of the site's own invention.
func entryRenderer(run *census.Run) func(b []byte, row int) []byte {
	store, priority := run.Rows, run.Column("priority")
	return func(b []byte, row int) []byte {
		if tooLongForSitemap(store, row) {
			return b
		}
		b = append(appendXMLAddress(append(b, "<url><loc>"...), store.Address(row)), "</loc>"...)
		if lastmod := store.Lastmod(row); lastmod.HasDay() {
			b = append(lastmod.Append(append(b, "<lastmod>"...)), "</lastmod>"...)
		}
		if frequency := store.Changefreq(row); census.FrequencyMarks([]byte(frequency)) != 0 {
			b = append(append(append(b, "<changefreq>"...), frequency...), "</changefreq>"...)
		}
		if store.Priority(row) != 0 {
			b = append(priority.Append(append(b, "<priority>"...), run, row), "</priority>"...)
		}
		if store.HasDetails(row) {
			b = appendExtensions(b, store, row)
		}
		return append(b, "</url>\n"...)
	}
}

func appendExtensions(b []byte, store *census.Rows, row int) []byte {
	for language, url := range store.Alternates(row) {
		b = append(b, `<xhtml:link rel="alternate" hreflang="`...)
		b = append(escapeXML(append(b, language...), len(b)), `" href="`...)
		b = append(appendXMLAddress(b, url), `"/>`...)
	}
	images := 0
	for _, url := range store.Images(row) {
		if images++; images > entryImages {
			break
		}
		b = append(appendXMLAddress(append(b, "<image:image><image:loc>"...), url), "</image:loc></image:image>"...)
	}
	return b
}

func appendXMLAddress(b []byte, url census.Address) []byte {
	return escapeXML(append(append(b, url.Origin...), url.Path...), len(b))
}

var unusualInXML = newByteSet(`&<>"'`).with(0, ' '-1).with(0x7F, 0xFF)

// escapeXML escapes the text b[start:], line breaks included.
func escapeXML(b []byte, start int) []byte {
	if !unusualInXML.occursIn(b[start:]) {
		return b
	}
	text, escaped := slices.Clone(b[start:]), bytes.NewBuffer(b[:start])
	_ = xml.EscapeText(escaped, text) // a buffer takes all
	return escaped.Bytes()
}

func tooLongForSitemap(store *census.Rows, row int) bool {
	return len(store.Origin(row))+len(store.Path(row)) > longestLoc
}

// LeftOut counts the rows that a format cannot hold, and says why; "" if it holds them all.
func LeftOut(views []query.View, format Format) (count int, why string) {
	if format != Sitemap {
		return 0, ""
	}
	for _, view := range views {
		long := overlongRows(view.Run.Rows)
		if len(long) == 0 {
			continue
		}
		set := query.NewSet(long)
		for _, row := range view.Rows {
			if set.Has(int(row)) {
				count++
			}
		}
	}
	if count == 0 {
		return 0, ""
	}
	return count, "The sitemap leaves out " + words.Count(count, "URL") + " of 2,048 characters or more, which the protocol does not allow."
}

// overlongRows reads only lengths, in the order of storage: it is quick enough to ask while a user waits.
func overlongRows(store *census.Rows) (rows []uint32) {
	for number, chunk := range store.Chunks {
		var start uint32
		for i, end := range chunk.Paths.Ends {
			if len(store.Origins[chunk.Origins[i]])+int(end-start) > longestLoc {
				rows = append(rows, uint32(number*census.ChunkRows+i))
			}
			start = end
		}
	}
	return rows
}
