package export

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/query"
)

// result is a run's part of the JSON, apart from its links.
type result struct {
	Seed            string              `json:"seed"`
	Domain          string              `json:"domain,omitempty"`
	Status          census.Status       `json:"status"`
	Reason          string              `json:"reason,omitempty"`
	TookMS          int64               `json:"took_ms"`
	Read            []census.Reading    `json:"read,omitempty"`
	Notes           []string            `json:"notes,omitempty"`
	Error           *failure            `json:"error,omitempty"`
	Count           int                 `json:"count"`
	TotalDiscovered int                 `json:"total_discovered"`
	Sources         census.SourceCounts `json:"sources"`
	Removed         census.Removed      `json:"removed"`
	Sitemaps        []sitemapFile       `json:"sitemaps,omitempty"`
}

type sitemapFile struct {
	URL        string         `json:"url"`
	Parent     string         `json:"parent,omitempty"`
	Level      int            `json:"level"`
	Outcome    census.Outcome `json:"outcome"`
	HTTPStatus int            `json:"http_status,omitempty"`
	URLs       int            `json:"urls"`
	Error      *failure       `json:"error,omitempty"`
	Notes      []string       `json:"notes,omitempty"`
}

type failure struct {
	Code    fault.Code `json:"code,omitempty"`
	Message string     `json:"message"`
}

func failureOf(err *fault.Error) *failure {
	if err == nil {
		return nil
	}
	return &failure{err.Code, err.Message()}
}

func resultOf(view query.View) result {
	run := view.Run
	r := result{
		Seed: run.Seed, Domain: run.Domain, Status: run.Status, Reason: run.Reason, TookMS: run.Took.Milliseconds(),
		Read: run.Read, Notes: run.Notes, Error: failureOf(run.Error),
		Count: len(view.Rows), TotalDiscovered: run.TotalDiscovered, Removed: run.Removed,
	}
	// In the order of the view, each row would miss the cache.
	written := query.NewSet(view.Rows)
	for row := range run.Rows.Len() {
		if written.Has(row) {
			r.Sources.Count(run.Rows.Marks(row).Source())
		}
	}
	for _, file := range run.Sitemaps {
		r.Sitemaps = append(r.Sitemaps, describeFile(run, file))
	}
	return r
}

func describeFile(run *census.Run, file *census.File) sitemapFile {
	described := sitemapFile{
		URL: file.URL, Parent: run.SitemapURL(file.Parent), Level: file.Level, Outcome: file.Outcome,
		HTTPStatus: file.HTTPStatus, URLs: file.URLs, Error: failureOf(file.Error), Notes: slices.Clip(file.Notes),
	}
	for _, repair := range file.Repairs {
		if !slices.ContainsFunc(file.Notes, func(note string) bool { return strings.Contains(note, repair) }) {
			described.Notes = append(described.Notes, repair)
		}
	}
	if file.Outcome == census.FilePending {
		described.Outcome = census.FileSkipped
		described.Notes = append(described.Notes, "The map was still running, and had not read this file to its end")
	}
	return described
}

func writeJSON(out *output, r *Request) error {
	_, layouts := r.layout()
	out.text(`{"results":[`)
	for i, view := range r.Views {
		if i > 0 {
			out.text(nextItem)
		}
		out.openObject(resultOf(view))
		link := linkRenderer(view.Run, layouts[i])
		out.list(`,"links":`, func() { out.rows(view, view.Run.Rows.WarmCells, link) })
		out.text("}")
	}
	out.text("]}\n")
	return out.err
}

// encode is the JSON of a value, with no escapes that only HTML needs.
func encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only this package's own plain values come here
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

// openObject writes a struct without its closing brace.
func (o *output) openObject(value any) { o.bytes(bytes.TrimSuffix(encode(value), []byte("}"))) }

// nextItem starts every item of a list, so that each has a line and none needs to know its place.
const nextItem = ",\n"

// list writes a key and a JSON array of what items writes, each item starting with nextItem.
func (o *output) list(key string, items func()) {
	o.text(key + "[")
	w := o.w
	o.w = &afterFirstByte{w: w}
	items()
	o.w = w
	o.text("]")
}

type afterFirstByte struct {
	w       io.Writer
	skipped bool
}

func (a *afterFirstByte) Write(p []byte) (int, error) {
	if a.skipped || len(p) == 0 {
		return a.w.Write(p)
	}
	a.skipped = true
	n, err := a.w.Write(p[1:])
	return n + 1, err
}

// member is a field of a link. Its value appends nothing if the field is missing or false.
type member struct {
	key   string
	needs census.Fields
	value func(b []byte, row int) []byte
}

func linkRenderer(run *census.Run, fields []field) func(b []byte, row int) []byte {
	var members []member
	for _, f := range fields[1:] {
		// What follows from the URL or the result is only for spreadsheets.
		if !slices.ContainsFunc([]string{"depth", "section", "subsection", "seed"}, f.standard) {
			members = append(members, member{"," + string(appendString(nil, f.name)) + ":", f.needs, jsonValue(run, f)})
		}
	}
	return func(b []byte, row int) []byte {
		b = appendAddress(append(b, nextItem+`{"url":`...), run.Rows.Address(row))
		has := run.Rows.Fields(row)
		for i := range members {
			if m := &members[i]; m.needs&has != 0 {
				start := len(b)
				if b = m.value(append(b, m.key...), row); len(b) == start+len(m.key) {
					b = b[:start]
				}
			}
		}
		return append(b, '}')
	}
}

func jsonValue(run *census.Run, f field) func(b []byte, row int) []byte {
	switch {
	case f.standard("images"):
		return func(b []byte, row int) []byte { return appendAddresses(b, run.Rows.Images(row), false) }
	case f.standard("videos"):
		return func(b []byte, row int) []byte { return appendAddresses(b, run.Rows.Videos(row), false) }
	case f.standard("alternates"):
		return func(b []byte, row int) []byte { return appendAddresses(b, run.Rows.Alternates(row), true) }
	case f.standard("also_in"):
		return func(b []byte, row int) []byte {
			start := len(b)
			for _, file := range run.Rows.AlsoIn(row) {
				b = appendString(append(b, ','), run.SitemapURL(file))
			}
			return closeList(b, start)
		}
	case f.standard("redirects_to"):
		return func(b []byte, row int) []byte {
			start := len(b)
			for url := range strings.FieldsSeq(f.Text(run, row)) {
				b = appendString(append(b, ','), url)
			}
			return closeList(b, start)
		}
	case f.Kind == census.Flag:
		return func(b []byte, row int) []byte {
			if value, present := f.Number(run, row); present && value != 0 {
				return append(b, "true"...)
			}
			return b
		}
	case f.Kind == census.Integer, f.Kind == census.Fraction:
		return func(b []byte, row int) []byte { return f.Append(b, run, row) }
	}
	return func(b []byte, row int) []byte {
		start := len(b)
		if b = f.Append(append(b, '"'), run, row); len(b) == start+1 {
			return b[:start]
		}
		return closeString(b, start)
	}
}

func appendAddresses(b []byte, urls iter.Seq2[string, census.Address], withLanguage bool) []byte {
	start := len(b)
	for language, url := range urls {
		if b = append(b, ','); withLanguage {
			b = appendString(append(b, `{"lang":`...), language)
			b = append(appendAddress(append(b, `,"url":`...), url), '}')
		} else {
			b = appendAddress(b, url)
		}
	}
	return closeList(b, start)
}

// closeList makes an array of b[start:], in which each item follows a comma. No items give nothing.
func closeList(b []byte, start int) []byte {
	if len(b) == start {
		return b
	}
	b[start] = '['
	return append(b, ']')
}

func appendString(b []byte, text string) []byte {
	return closeString(append(append(b, '"'), text...), len(b))
}

func appendAddress(b []byte, url census.Address) []byte {
	return closeString(append(append(append(b, '"'), url.Origin...), url.Path...), len(b))
}

var (
	escapedInJSON = newByteSet(`"\`).with(0, ' '-1)
	unusualInJSON = newByteSet(`"\`).with(0, ' '-1).with(utf8.RuneSelf, 0xFF)
)

// closeString makes a JSON string of the raw text after the quote at b[start].
func closeString(b []byte, start int) []byte {
	text := b[start+1:]
	if unusualInJSON.occursIn(text) && (escapedInJSON.occursIn(text) || !utf8.Valid(text)) {
		return append(b[:start], encode(string(text))...)
	}
	return append(b, '"')
}
