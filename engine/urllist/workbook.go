package urllist

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

func readWorkbook(ctx context.Context, content io.ReaderAt, size int64, archive *zip.Reader) (f *file, err error) {
	defer recoverDamage(&err)
	// excelize keeps sheets and their texts in temporary files, and all else in memory.
	var inMemory uint64
	for _, member := range archive.File {
		if name := strings.ToLower(member.Name); !strings.HasPrefix(name, "xl/worksheets/sheet") && name != "xl/sharedstrings.xml" {
			inMemory += member.UncompressedSize64
		}
	}
	if size > maxWorkbookBytes || inMemory > maxWorkbookBytes {
		return nil, tooLarge("The workbook is", maxWorkbookBytes)
	}
	sources, err := sheetSources(ctx, archive)
	if err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(io.NewSectionReader(content, 0, size), excelize.Options{
		UnzipSizeLimit: maxFileBytes, UnzipXMLSizeLimit: 64 << 20, ShortDatePattern: inEnglish + "yyyy-mm-dd",
	})
	if err != nil {
		if book != nil {
			book.Close()
		}
		return nil, err
	}
	nameDateLanguage(book)
	f = &file{partNoun: "sheet", closers: []io.Closer{book}}
	for _, name := range book.GetSheetList() {
		if source := sources[name]; source != nil {
			visible, _ := book.GetSheetVisible(name)
			f.parts = append(f.parts, sheetPart(book, name, source, !visible))
		}
	}
	return f, nil
}

const inEnglish = "[$-409]"

// plainDateFormat has no language of its own, and no word for the half of the day, which a language would change.
var plainDateFormat = regexp.MustCompile(`(?i)^[ymd][ymdhs :/.,;@\\-]*$`)

// nameDateLanguage gives plain date formats the language that they have by default. Where none is named,
// excelize searches all of its languages for each cell, which takes most of the time of an import.
func nameDateLanguage(book *excelize.File) {
	if book.Styles == nil || book.Styles.NumFmts == nil {
		return
	}
	for _, format := range book.Styles.NumFmts.NumFmt {
		if plainDateFormat.MatchString(format.FormatCode) {
			format.FormatCode = inEnglish + format.FormatCode
		}
	}
}

// recoverDamage is for calls of excelize, which trusts the numbers in a workbook.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = unreadable(fmt.Errorf("reading a workbook: %v", cause))
	}
}

func sheetPart(book *excelize.File, name string, source *sheetSource, hidden bool) *part {
	extras, hasExtras := sync.OnceValues(source.extras), sync.OnceValues(source.mayHaveExtras)
	open := func() (_ rowReader, err error) {
		defer recoverDamage(&err)
		s := &sheetReader{ctx: source.ctx}
		needed, err := hasExtras()
		if needed {
			s.extras, err = extras()
		}
		if err == nil {
			s.rows, err = book.Rows(name)
		}
		return s, unreadable(err)
	}
	return &part{name: name, hidden: hidden, open: open, verify: func() error {
		_, err := extras()
		return unreadable(err)
	}}
}

type sheetReader struct {
	ctx    context.Context
	rows   *excelize.Rows
	extras sheetExtras
	line   int
}

func (s *sheetReader) close() { s.rows.Close() }

func (s *sheetReader) read(r *row) (err error) {
	defer recoverDamage(&err)
	if s.ctx.Err() != nil || !s.rows.Next() {
		return cmp.Or(s.ctx.Err(), unreadable(s.rows.Error()), io.EOF)
	}
	cells, err := s.rows.Columns()
	if err != nil {
		return unreadable(err)
	}
	s.line++
	*r = row{line: s.line, cells: cells, links: s.extras.links[s.line]}
	for _, standIns := range [...]map[int]string{r.links, s.extras.formulas[s.line]} {
		for column, text := range standIns {
			r.cells = append(r.cells, make([]string, max(0, column+1-len(r.cells)))...)
			r.cells[column] = cmp.Or(r.cells[column], text)
		}
	}
	size := 0
	for i, cell := range r.cells {
		r.cells[i] = trim(cell)
		size += len(cell)
	}
	if r.dropEmptyEnd(); len(r.cells) > maxColumns {
		return tooManyColumns(s.line)
	} else if size > maxRowBytes {
		return rowTooLong(s.line)
	}
	return nil
}

// ownSheets gives the sheets of rows in a workbook that SiteCensus wrote, whose other sheets hold
// URLs too. It gives nil for any other file.
func (f *file) ownSheets() []*part {
	for _, name := range []string{"Summary", "URLs", "Sitemaps"} {
		if !slices.ContainsFunc(f.parts, func(p *part) bool { return p.name == name }) {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(f.parts), func(p *part) bool { return !strings.HasPrefix(p.name, "URLs") })
}
