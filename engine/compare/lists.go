package compare

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

// Headline is the comparison in a few characters, such as "+120, -8".
func (r *Result) Headline() string {
	headline := "+" + words.Number(len(r.Added)) + ", -" + words.Number(len(r.Removed))
	if maybe := len(r.MaybeAdded) + len(r.MaybeRemoved); maybe > 0 {
		headline += ", " + words.Number(maybe) + " uncertain"
	}
	return headline
}

// List is one part of a comparison as rows of one run, to show, filter and export.
type List struct {
	// Name is for files and flags, Label for people.
	Name, Label string
	Run         *census.Run
	Rows        []uint32
	// Columns are what the comparison adds to the run's own.
	Columns []*census.Column
}

// Lists gives added, removed, maybe_added, maybe_removed, changed, moved and unchanged, also if
// they are empty. The lists share the result's memory: copy their rows before reordering them.
func (r *Result) Lists() []List {
	added, removed, unchanged := "added", "removed", "Unchanged"
	if r.Listed {
		added, removed, unchanged = "only in "+r.after.title(r.before), "only in "+r.before.title(r.after), "In both"
	}
	moved := make([]uint32, len(r.Moved))
	for i, move := range r.Moved {
		moved[i] = move.OldRow
	}
	return []List{
		{"added", words.Capitalised(added), r.New, r.Added, nil},
		{"removed", words.Capitalised(removed), r.Old, r.Removed, nil},
		{"maybe_added", "Maybe " + added, r.New, r.MaybeAdded, nil},
		{"maybe_removed", "Maybe " + removed, r.Old, r.MaybeRemoved, nil},
		{"changed", "Changed", r.New, r.changed, append(r.changeColumns(), r.oldCells()...)},
		{"moved", "Likely moved", r.Old, moved, r.moveColumns()},
		{"unchanged", unchanged, r.New, r.unchanged, r.oldCells()},
	}
}

// title tells the run from the other in a comparison with an import.
func (s *side) title(other *side) string {
	switch {
	case !s.Imported:
		return "the map"
	case !other.Imported:
		return "the import"
	}
	return "the " + s.age + " import"
}

// changeColumns describe a row's changes. Several are joined, in the same order in each column.
func (r *Result) changeColumns() []*census.Column {
	column := func(name, title string, width int, text func(Change) string) *census.Column {
		return &census.Column{Name: name, Title: title, Width: width, Text: func(_ *census.Run, row int) string {
			if _, found := r.after.partner(row); !found {
				return ""
			}
			var parts []string
			for _, change := range r.appendChanges(nil, row, &pair{}) {
				parts = append(parts, text(change))
			}
			return strings.Join(parts, " | ")
		}}
	}
	return []*census.Column{
		column("field", "Changed", 14, func(c Change) string { return c.Field }),
		column("old", "Was", 26, func(c Change) string { old, _ := r.Values(c); return old }),
		column("new", "Now", 26, func(c Change) string { _, now := r.Values(c); return now }),
	}
}

func (r *Result) moveColumns() []*census.Column {
	return []*census.Column{
		{Name: "from", Title: "From", Kind: census.Link, Width: 50, Text: func(_ *census.Run, row int) string { return r.before.url(row) }},
		{Name: "to", Title: "To", Kind: census.Link, Width: 50, Text: func(_ *census.Run, row int) string {
			if to, moved := r.target(uint32(row)); moved {
				return r.NewURL(to)
			}
			return ""
		}},
	}
}

// oldCells shows the columns of an imported Old beside the rows of New.
func (r *Result) oldCells() []*census.Column {
	taken := map[string]bool{"field": true, "old": true, "new": true}
	for _, column := range r.New.AllColumns() {
		taken[strings.ToLower(column.Name)] = true
	}
	columns := r.Old.ImportedColumns()
	for _, column := range columns {
		for taken[strings.ToLower(column.Name)] {
			column.Name += " (old)"
		}
		taken[strings.ToLower(column.Name)] = true
		cell := column.Text
		column.Title, column.Sparse = column.Name, false
		column.Text = func(_ *census.Run, row int) string {
			if oldRow, found := r.after.partner(row); found {
				return cell(r.Old, oldRow)
			}
			return ""
		}
	}
	return columns
}

// SectionChange counts the URLs of one section in each list.
type SectionChange struct {
	Section                                           string
	Added, Removed, MaybeAdded, MaybeRemoved, Changed int
}

func (s SectionChange) total() int {
	return s.Added + s.Removed + s.MaybeAdded + s.MaybeRemoved + s.Changed
}

// Sections lists the sections in which anything differs, the one with most first.
func (r *Result) Sections() []SectionChange { return r.sections }

func (r *Result) countSections(ctx context.Context) []SectionChange {
	byName := map[string]*SectionChange{}
	count := func(run *census.Run, rows []uint32, add func(*SectionChange)) {
		for row := range untilStopped(ctx, rows) {
			name := weburl.Section(run.Rows.Path(row))
			section := byName[name]
			if section == nil {
				section = &SectionChange{Section: name}
				byName[name] = section
			}
			add(section)
		}
	}
	count(r.New, r.Added, func(s *SectionChange) { s.Added++ })
	count(r.Old, r.Removed, func(s *SectionChange) { s.Removed++ })
	count(r.New, r.MaybeAdded, func(s *SectionChange) { s.MaybeAdded++ })
	count(r.Old, r.MaybeRemoved, func(s *SectionChange) { s.MaybeRemoved++ })
	count(r.New, r.changed, func(s *SectionChange) { s.Changed++ })
	sections := make([]SectionChange, 0, len(byName))
	for _, section := range byName {
		sections = append(sections, *section)
	}
	slices.SortFunc(sections, func(a, b SectionChange) int { return cmp.Or(b.total()-a.total(), cmp.Compare(a.Section, b.Section)) })
	return sections
}
