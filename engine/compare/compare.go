// Package compare says what changed between two runs.
//
// A URL that one run lacks is called removed or added only if that run would have shown it.
// Otherwise it goes to a "maybe" list, and a note says why.
package compare

import (
	"context"
	"iter"
	"slices"

	"sitecensus/engine/census"
	"sitecensus/engine/query"
)

// Change is one field that differs between a URL's two rows.
type Change struct {
	OldRow, NewRow uint32
	Field          string
}

// Move is a removed URL with the added one that it most likely became.
type Move struct{ OldRow, NewRow uint32 }

// Result is a comparison. Every list is in the default order of its run, but for the unchanged URLs
// of two maps: no report lists them, so they stay as they were found.
type Result struct {
	Old, New *census.Run
	// Added and MaybeAdded are rows of New; Removed and MaybeRemoved are rows of Old.
	Added, MaybeAdded, Removed, MaybeRemoved []uint32
	Changed                                  []Change
	Moved                                    []Move
	// Unchanged counts the URLs that both runs have, with no change.
	Unchanged int
	Notes     []string
	// Listed is set if a run is an import. Nothing was then added or removed: it is only in one.
	Listed bool

	before, after *side
	// changed and unchanged are rows of New.
	changed, unchanged []uint32
	// targets has, for each row of Old, 1 + the row of New that it moved to, or 0. It may be nil.
	targets  []uint32
	sections []SectionChange
}

// Runs compares two runs, after rewriting origins in both.
func Runs(ctx context.Context, old, new *census.Run, rewrites []Rewrite) (*Result, error) {
	origins, err := newRewriter(rewrites)
	if err != nil {
		return nil, err
	}
	r := &Result{Old: old, New: new, Listed: old.Imported || new.Imported}
	r.before, r.after = newSide(old, origins, "old"), newSide(new, origins, "new")
	if err = match(ctx, r.before, r.after); err != nil {
		return nil, err
	}
	if r.Removed, r.MaybeRemoved, err = r.sortOut(ctx, r.before, r.after, "removed"); err != nil {
		return nil, err
	}
	if r.Added, r.MaybeAdded, err = r.sortOut(ctx, r.after, r.before, "added"); err != nil {
		return nil, err
	}
	if err = r.findChanged(ctx); err != nil {
		return nil, err
	}
	// Until they are ordered, the lists follow the rows' storage and are several times faster to read.
	r.noteRestamping()
	r.sections = r.countSections(ctx)
	if err = r.findMoves(ctx); err != nil {
		return nil, err
	}
	if err = order(ctx, old, &r.Removed, &r.MaybeRemoved); err != nil {
		return nil, err
	}
	reported := []*[]uint32{&r.Added, &r.MaybeAdded, &r.changed}
	if r.Listed {
		reported = append(reported, &r.unchanged)
	}
	if err = order(ctx, new, reported...); err != nil {
		return nil, err
	}
	r.listMoves()
	r.listChanges(ctx)
	if len(r.changed)+r.Unchanged == 0 && len(rewrites) == 0 {
		if rewrite, ok := SuggestRewrite(old, new); ok {
			r.Notes = append(r.Notes, "The runs share no URL. If they are of one site at two addresses, compare them with the rewrite "+rewrite.String()+".")
		}
	}
	if err = ctx.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// OldURL is the URL of a row of Old, rewritten.
func (r *Result) OldURL(row uint32) string { return r.before.url(int(row)) }

// NewURL is the URL of a row of New, rewritten.
func (r *Result) NewURL(row uint32) string { return r.after.url(int(row)) }

// divide puts each of a run's rows into one of several lists.
// newChooser is called for each block of rows, so that a chooser needs no lock. It answers skip for no list.
func divide(ctx context.Context, run *census.Run, lists int, newChooser func() func(row int) (int, error)) ([][]uint32, error) {
	parts := make([][][]uint32, lists)
	for list := range parts {
		parts[list] = make([][]uint32, run.Rows.Len()/query.BlockRows+1)
	}
	err := query.Blocks(ctx, run.Rows.Len(), func(_, first, end int) error {
		choose, found := newChooser(), make([][]uint32, lists)
		for row := first; row < end; row++ {
			list, err := choose(row)
			if err != nil {
				return err
			}
			if list != skip {
				found[list] = append(found[list], uint32(row))
			}
		}
		for list, rows := range found {
			parts[list][first/query.BlockRows] = rows
		}
		return nil
	})
	joined := make([][]uint32, lists)
	for list := range joined {
		joined[list] = slices.Concat(parts[list]...)
	}
	return joined, err
}

const skip = -1

// untilStopped yields rows until ctx ends.
func untilStopped(ctx context.Context, rows []uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, row := range rows {
			if i%query.BlockRows == 0 && ctx.Err() != nil || !yield(int(row)) {
				return
			}
		}
	}
}

// order puts lists of a run's rows into the default order.
func order(ctx context.Context, run *census.Run, lists ...*[]uint32) (err error) {
	for _, rows := range lists {
		if *rows, err = query.Sort(ctx, run, *rows, query.Order{}); err != nil {
			return err
		}
	}
	return nil
}
