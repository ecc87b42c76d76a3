package query

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"sitecensus/engine/census"
	"sitecensus/engine/date"
	"sitecensus/engine/options"
	"sitecensus/engine/weburl"
)

// Filter chooses rows. A row must meet every field that is set; the zero value keeps all.
type Filter struct {
	// Text holds words that the URL or the title must have, and -words that they must lack. Case
	// does not matter, nor whether the URL is spelled as it reads or in its exact form.
	Text string
	// Regex makes Text a JavaScript regular expression, which also ignores case.
	Regex  bool
	Place  Place
	Source *census.Source
	// Sitemap is a file's number. An index stands for all the files under it.
	Sitemap int
	Depth   *int
	// From and To keep the rows whose lastmod is in [From, To). A zero time leaves that end open.
	From, To time.Time
	Undated  bool
	// Status is an HTTP status, CouldNotCheck or NotChecked.
	Status string
	// Only holds the rows of a finding or of a list of changes.
	Only *Set
}

// Validate reports a regular expression that is invalid or unsafe.
func (f Filter) Validate() error {
	_, err := f.pattern()
	return err
}

func (f Filter) pattern() (*options.Pattern, error) {
	if !f.Regex || f.Text == "" {
		return nil, nil
	}
	return options.CompilePattern(f.Text, true)
}

// Select lists the rows that pass a filter, in a new slice and in the order that they had.
func Select(ctx context.Context, run *census.Run, rows []uint32, f Filter) ([]uint32, error) {
	newTextTest, err := f.textTests(run.Rows)
	if err != nil {
		return nil, err
	}
	tests := f.fieldTests(run)
	if len(tests) == 0 && newTextTest == nil {
		return append(make([]uint32, 0, len(rows)), rows...), ctx.Err()
	}
	var textTests []textTest
	if newTextTest != nil {
		textTests = PerWorker(newTextTest)
	}
	return sift(ctx, rows, func(worker int, block []uint32) ([]uint32, error) {
		for _, test := range tests {
			block = slices.DeleteFunc(block, func(row uint32) bool { return !test(int(row)) })
		}
		if textTests == nil {
			return block, nil
		}
		return retain(block, textTests[worker])
	})
}

// fieldTests has a test for each field that is set, apart from Text, cheapest first.
func (f Filter) fieldTests(run *census.Run) (tests []func(row int) bool) {
	store := run.Rows
	if f.Only != nil {
		tests = append(tests, f.Only.Has)
	}
	if f.Source != nil {
		tests = append(tests, func(row int) bool { return store.Marks(row).Source() == *f.Source })
	}
	if f.Undated {
		tests = append(tests, func(row int) bool { return store.Lastmod(row) == 0 })
	}
	if !f.From.IsZero() || !f.To.IsZero() {
		from, to := firstDateFrom(f.From), date.Date(math.MaxInt64)
		if !f.To.IsZero() {
			to = firstDateFrom(f.To)
		}
		tests = append(tests, func(row int) bool {
			lastmod := store.Lastmod(row)
			return from <= lastmod && lastmod < to
		})
	}
	if f.Sitemap != 0 {
		tests = append(tests, listedUnder(run, f.Sitemap))
	}
	if f.Status != "" {
		wanted := statusNamed(f.Status)
		tests = append(tests, func(row int) bool { return statusOf(store, row) == wanted })
	}
	if f.Place != (Place{}) {
		tests = append(tests, f.Place.test(store))
	}
	if f.Depth != nil {
		tests = append(tests, func(row int) bool { return weburl.Depth(store.Path(row)) == *f.Depth })
	}
	return tests
}

// firstDateFrom is a bound that parts the dates before t from the others, whatever their precision.
func firstDateFrom(t time.Time) date.Date {
	// A date to the second is the greatest of all dates that start in that second.
	before := date.FromTime(t.Add(-time.Nanosecond))
	if before == 0 && t.After(time.Now()) {
		return math.MaxInt64
	}
	return before + 1
}

func listedUnder(run *census.Run, top int) func(row int) bool {
	under := make([]bool, len(run.Sitemaps)+1)
	isUnder := func(file int) bool { return uint(file) < uint(len(under)) && under[file] }
	for i, file := range run.Sitemaps { // breadth first, so a parent comes before its children
		under[i+1] = i+1 == top || isUnder(file.Parent)
	}
	return func(row int) bool {
		if isUnder(run.Rows.File(row)) {
			return true
		}
		for file := range run.Rows.Listings(row) {
			if isUnder(file) {
				return true
			}
		}
		return false
	}
}

// Narrows reports whether f's rows are surely among those of previous, so that only the rows that
// previous kept need another look.
func (f Filter) Narrows(previous Filter) bool {
	return f.textNarrows(previous) && f.Place.within(previous.Place) &&
		(previous.Source == nil || f.Source != nil && *f.Source == *previous.Source) &&
		(previous.Depth == nil || f.Depth != nil && *f.Depth == *previous.Depth) &&
		(previous.Sitemap == 0 || f.Sitemap == previous.Sitemap) &&
		(previous.From.IsZero() || !f.From.Before(previous.From)) &&
		(previous.To.IsZero() || !f.To.IsZero() && !f.To.After(previous.To)) &&
		(!previous.Undated || f.Undated) &&
		(previous.Status == "" || f.Status == previous.Status) &&
		(previous.Only == nil || f.Only == previous.Only)
}

// What a row's status reads as if it has no HTTP status.
const (
	CouldNotCheck = "Could not check"
	NotChecked    = "Not checked"
)

// status is an HTTP status or one of two values that sort after them all.
type status int

const (
	unjudged status = 1000 + iota
	untried
)

func statusOf(store *census.Rows, row int) status {
	if !store.HasDetails(row) {
		return untried
	}
	switch page, tried := store.Page(row); {
	case !tried:
		return untried
	case !page.Judged():
		return unjudged
	default:
		return status(page.Status)
	}
}

func (s status) String() string {
	switch s {
	case untried:
		return NotChecked
	case unjudged:
		return CouldNotCheck
	}
	return strconv.Itoa(int(s))
}

// statusNamed gives 0, which no row has, for an unknown label.
func statusNamed(label string) status {
	switch label {
	case NotChecked:
		return untried
	case CouldNotCheck:
		return unjudged
	}
	code, _ := strconv.Atoi(label)
	return status(code)
}
