package export

import (
	"context"
	"io"
	"slices"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/compare"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
)

// comparison is a result with its lists by name.
type comparison struct {
	*compare.Result
	out   *output
	lists map[string]compare.List
}

// oneSided names the lists of URLs that only one of the runs has.
var oneSided = []string{"added", "removed", "maybe_added", "maybe_removed"}

// WriteComparison writes what differs between two runs, as txt, CSV or JSON.
func WriteComparison(ctx context.Context, w io.Writer, result *compare.Result, s Style) error {
	c := comparison{Result: result, lists: map[string]compare.List{}}
	for _, list := range result.Lists() {
		c.lists[list.Name] = list
	}
	total := len(result.Changed) + len(result.Moved)
	for _, name := range oneSided {
		total += len(c.lists[name].Rows)
	}
	if s.Format == CSV && result.Listed {
		total += result.Unchanged
	}
	c.out = newOutput(ctx, w, s, total)
	return c.out.writeReport(c.asText, c.asCSV, c.asJSON)
}

func isOld(list compare.List) bool { return strings.HasSuffix(list.Name, "removed") }

// eachURL writes what render appends for each row of a list.
func (c comparison) eachURL(list compare.List, render func(b []byte, row int, url string) []byte) {
	url := c.NewURL
	if isOld(list) {
		url = c.OldURL
	}
	c.out.rows(query.View{Run: list.Run, Rows: list.Rows}, list.Run.Rows.WarmAddresses, func(b []byte, row int) []byte {
		return render(b, row, url(uint32(row)))
	})
}

func (c comparison) eachChange(render func(b []byte, change compare.Change, url, was, now string) []byte) {
	warm := c.warmBoth(func(i int) (uint32, uint32) { return c.Changed[i].OldRow, c.Changed[i].NewRow }, (*census.Rows).WarmCells)
	c.out.warmedItems(len(c.Changed), warm, func(b []byte, i int) []byte {
		change := c.Changed[i]
		was, now := c.Values(change)
		return render(b, change, c.NewURL(change.NewRow), was, now)
	})
}

func (c comparison) eachMove(render func(b []byte, move compare.Move, from, to string) []byte) {
	warm := c.warmBoth(func(i int) (uint32, uint32) { return c.Moved[i].OldRow, c.Moved[i].NewRow }, (*census.Rows).WarmAddresses)
	c.out.warmedItems(len(c.Moved), warm, func(b []byte, i int) []byte {
		move := c.Moved[i]
		return render(b, move, c.OldURL(move.OldRow), c.NewURL(move.NewRow))
	})
}

// warmBoth fetches ahead for items that have a row in each run.
func (c comparison) warmBoth(rowsOf func(i int) (oldRow, newRow uint32), warm func(*census.Rows, []uint32)) func(from, to int) {
	return func(from, to int) {
		oldRows, newRows := make([]uint32, to-from), make([]uint32, to-from)
		for i := range oldRows {
			oldRows[i], newRows[i] = rowsOf(from + i)
		}
		warm(c.Old.Rows, oldRows)
		warm(c.New.Rows, newRows)
	}
}

func (c comparison) asText() {
	var counts []string
	for _, name := range slices.Concat(oneSided, []string{"changed", "moved", "unchanged"}) {
		if list := c.lists[name]; len(list.Rows) > 0 || name == "added" || name == "removed" {
			counts = append(counts, words.Number(len(list.Rows))+" "+strings.ToLower(list.Label))
		}
	}
	c.out.line(strings.Join(counts, ", "))
	for _, note := range c.Notes {
		c.out.line("Note: ", note)
	}
	heading := func(name string) {
		if list := c.lists[name]; len(list.Rows) > 0 {
			c.out.line()
			c.out.line(list.Label, " (", words.Number(len(list.Rows)), "):")
		}
	}
	for _, name := range oneSided {
		heading(name)
		c.eachURL(c.lists[name], func(b []byte, _ int, url string) []byte { return appendLine(b, "  ", url) })
	}
	heading("changed")
	c.eachChange(func(b []byte, change compare.Change, url, was, now string) []byte {
		return appendLine(b, "  ", url, "  ", change.Field, ": ", orNone(was), " -> ", orNone(now))
	})
	heading("moved")
	c.eachMove(func(b []byte, _ compare.Move, from, to string) []byte { return appendLine(b, "  ", from, " -> ", to) })
}

func orNone(value string) string {
	if value == "" {
		return "(none)"
	}
	return value
}

// noRow is the side of a record that has no row.
const noRow = -1

// asCSV is one table. With an import it has that list's other columns, and the URLs that are in both.
func (c comparison) asCSV() {
	header := []string{"change", "url", "field", "old", "new"}
	oldColumns, newColumns := c.Old.ImportedColumns(), c.New.ImportedColumns()
	for _, column := range slices.Concat(oldColumns, newColumns) {
		header = append(header, unusedName(column.Name, func(name string) bool { return slices.Contains(header, name) }))
	}
	separator := c.out.startCSV(header)
	record := func(b []byte, oldCells []*census.Column, oldRow, newRow int, cells ...string) []byte {
		b = appendCells(b, separator, cells...)
		b = appendColumns(b, separator, oldCells, c.Old, oldRow)
		return endRecord(appendColumns(b, separator, newColumns, c.New, newRow))
	}
	kind := func(list compare.List) string {
		if c.Listed {
			return strings.ToLower(list.Label)
		}
		return list.Name
	}
	for _, name := range oneSided {
		list := c.lists[name]
		change := kind(list)
		c.eachURL(list, func(b []byte, row int, url string) []byte {
			oldRow, newRow := noRow, row
			if isOld(list) {
				oldRow, newRow = newRow, oldRow
			}
			return record(b, oldColumns, oldRow, newRow, change, url, "", "", "")
		})
	}
	c.eachChange(func(b []byte, change compare.Change, url, was, now string) []byte {
		return record(b, oldColumns, int(change.OldRow), int(change.NewRow), "changed", url, change.Field, was, now)
	})
	c.eachMove(func(b []byte, move compare.Move, from, to string) []byte {
		return record(b, oldColumns, int(move.OldRow), int(move.NewRow), "moved", from, "url", from, to)
	})
	if both := c.lists["unchanged"]; c.Listed {
		// This list's columns are those of Old, read by the row of New.
		change := kind(both)
		c.eachURL(both, func(b []byte, row int, url string) []byte {
			return record(b, both.Columns, row, row, change, url, "", "", "")
		})
	}
}

func appendColumns(b []byte, separator byte, columns []*census.Column, run *census.Run, row int) []byte {
	for _, column := range columns {
		if row != noRow {
			b = finishCell(column.Append(b, run, row), len(b))
		}
		b = append(b, separator)
	}
	return b
}

func (c comparison) asJSON() {
	out := c.out
	out.openObject(struct {
		Unchanged int      `json:"unchanged"`
		Notes     []string `json:"notes"`
	}{c.Unchanged, append([]string{}, c.Notes...)})
	for _, name := range oneSided {
		out.list(",\n\""+name+`":`, func() {
			c.eachURL(c.lists[name], func(b []byte, _ int, url string) []byte { return appendString(append(b, nextItem...), url) })
		})
	}
	out.list(",\n"+`"changed":`, func() {
		c.eachChange(func(b []byte, change compare.Change, url, was, now string) []byte {
			return appendObject(b, "url", url, "field", change.Field, "old", was, "new", now)
		})
	})
	c.movesAsJSON(",\n" + `"moved":`)
	out.text("}\n")
}

func (c comparison) movesAsJSON(key string) {
	c.out.list(key, func() {
		c.eachMove(func(b []byte, _ compare.Move, from, to string) []byte { return appendObject(b, "from", from, "to", to) })
	})
}

// appendObject appends an item of a list, from keys and their texts in turn.
func appendObject(b []byte, pairs ...string) []byte {
	b = append(b, nextItem+"{"...)
	for i := 0; i < len(pairs); i += 2 {
		b = append(appendString(append(appendString(b, pairs[i]), ':'), pairs[i+1]), ',')
	}
	return append(b[:len(b)-1], '}')
}

// WriteRedirects writes the likely moves as a from/to list: txt with a space between the two, CSV or JSON.
func WriteRedirects(ctx context.Context, w io.Writer, result *compare.Result, s Style) error {
	c := comparison{Result: result, out: newOutput(ctx, w, s, len(result.Moved))}
	return c.out.writeReport(func() {
		c.eachMove(func(b []byte, _ compare.Move, from, to string) []byte { return appendLine(b, from, " ", to) })
	}, func() {
		separator := c.out.startCSV([]string{"from", "to"})
		c.eachMove(func(b []byte, _ compare.Move, from, to string) []byte { return appendRecord(b, separator, from, to) })
	}, func() {
		c.movesAsJSON(`{"moved":`)
		c.out.text("}\n")
	})
}
