// Package export writes rows and reports as text, CSV, JSON, workbooks, sitemaps and run files.
// A file appears whole or not at all, and text from a site never becomes a formula or markup.
package export

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"sitecensus/engine/census"
	"sitecensus/engine/query"
)

// Request is one export of rows.
type Request struct {
	Style
	Views []query.View
	// Unsorted asks for the rows of the views to be put in the order of a result, in place.
	Unsorted bool
	// Extra columns, such as those of a list of changes, are written after the URL.
	Extra []*census.Column
	// WriteRuns makes a library of runs at a path. Only a RunFile needs it.
	WriteRuns func(ctx context.Context, path string, runs []*census.Run) error
	// Library is the path of the library in use, which Save refuses to replace.
	Library string
}

func (r *Request) rowCount() (count int) {
	for _, view := range r.Views {
		count += len(view.Rows)
	}
	return count
}

// Write writes the rows to a stream. A sitemap must fit one file.
func Write(ctx context.Context, w io.Writer, r Request) error {
	if err := r.sort(ctx); err != nil {
		return err
	}
	return r.write(ctx, w, "")
}

// sort leaves out a plain list, which is sorted as it is written, and a run file, which has no order.
func (r *Request) sort(ctx context.Context) error {
	if !r.Unsorted || r.Format == Text || r.Format == RunFile {
		return nil
	}
	for _, view := range r.Views {
		if _, err := query.Sort(ctx, view.Run, view.Rows, query.Order{}); err != nil {
			return err
		}
	}
	return nil
}

// write keeps any working files under folder, or under the system's if that is "".
func (r *Request) write(ctx context.Context, w io.Writer, folder string) error {
	out := newOutput(ctx, w, r.Style, r.rowCount())
	switch r.Format {
	case Text:
		return writeURLs(out, r)
	case CSV:
		return writeCSV(out, r)
	case JSON:
		return writeJSON(out, r)
	case Sitemap:
		return writeSitemap(ctx, w, r)
	case XLSX:
		return withScratch(folder, func(scratch string) error { return writeWorkbook(ctx, w, r, scratch) })
	case RunFile:
		return withScratch(folder, func(scratch string) error { return writeRunFile(ctx, w, r, scratch) })
	}
	return unknownFormat(r.Format)
}

// Save writes the rows to a file, and returns the paths that it wrote: more than one only for a
// split sitemap, whose index comes first. After an error, what was there before is still there.
func Save(ctx context.Context, path string, r Request) (files []string, err error) {
	if err := Guard(path, r.Library); err != nil {
		return nil, err
	}
	to, err := findTarget(path)
	if err != nil {
		return nil, explain(path, err)
	}
	if !to.stream {
		r.Style = r.ForFile(path)
	}
	if err := r.sort(ctx); err != nil {
		return nil, err
	}
	if r.Format == Sitemap && !to.stream {
		files, err = saveSitemap(ctx, to, &r)
	} else {
		// Working files lie beside the export, so that a full system disk does not stop it.
		files, err = []string{path}, to.save(func(w io.Writer) error { return r.write(ctx, w, to.folder()) })
	}
	if err != nil {
		return nil, explain(path, err)
	}
	return files, nil
}

func withScratch(folder string, work func(scratch string) error) error {
	scratch, err := os.MkdirTemp(folder, temporaryPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return work(scratch)
}

func writeURLs(out *output, r *Request) error {
	for _, view := range r.Views {
		store := view.Run.Rows
		if !r.Unsorted {
			out.rows(view, store.WarmAddresses, func(b []byte, row int) []byte { return append(store.AppendURL(b, row), '\n') })
			continue
		}
		list, err := query.NewList(out.ctx, view)
		if err != nil {
			return err
		}
		out.pieces(list.Pieces(), list.Append)
	}
	return out.err
}

// writeRunFile writes the runs whole, whatever rows their views show.
func writeRunFile(ctx context.Context, w io.Writer, r *Request, scratch string) error {
	if r.WriteRuns == nil {
		return refuse("format", "A run file cannot be written from here", "Save the run, then export it from the library")
	}
	var runs []*census.Run
	for _, view := range r.Views {
		if !slices.Contains(runs, view.Run) {
			runs = append(runs, view.Run)
		}
	}
	path := filepath.Join(scratch, "runs"+RunFile.Extension())
	if err := r.WriteRuns(ctx, path, runs); err != nil {
		if cause, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
			return cause // err would name the working file, which the user does not know
		}
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(cancellable{ctx, w}, file); err != nil {
		return err
	}
	r.report(r.rowCount(), r.rowCount())
	return nil
}

// cancellable refuses to write once its context has ended.
type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
