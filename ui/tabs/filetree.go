package tabs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2/theme"

	"sitecensus/engine/census"
	"sitecensus/engine/words"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
)

// The columns of the Sitemaps tab.
const (
	fileName = iota
	fileOutcome
	fileStatus
	fileURLs
	fileSize
	fileTime
	fileNotes
)

// fileChoice is how the user has arranged the files.
type fileChoice struct {
	text       string
	troubled   bool
	column     int // -1: document order
	descending bool
	closed     map[int]bool
}

// fileTree is a run's sitemap files as lines. Its slices but numbers are indexed by file number.
type fileTree struct {
	run     *census.Run
	numbers []uint32
	// entries counts the URLs of a file and of all files under it.
	entries, depths []int
	children        [][]uint32
	// flat is set while a filter takes the files out of their tree.
	flat   bool
	unread int
}

func arrangeFiles(run *census.Run, choice fileChoice) fileTree {
	size := len(run.Sitemaps) + 1
	tree := fileTree{run: run, entries: make([]int, size), depths: make([]int, size), children: make([][]uint32, size)}
	tree.flat = strings.TrimSpace(choice.text) != "" || choice.troubled
	matches := wordTest(choice.text)
	for number := size - 1; number > 0; number-- { // children come after their parents
		file, parent := run.Sitemap(number), 0
		if file.Parent > 0 && file.Parent < number {
			parent = file.Parent
		}
		tree.entries[number] += file.URLs
		tree.entries[parent] += tree.entries[number]
		if unread(file) {
			tree.unread++
		}
		if !tree.flat {
			tree.children[parent] = append(tree.children[parent], uint32(number))
		} else if (!choice.troubled || unread(file) || len(fileRemarks(file)) > 0) &&
			matches(readable(file.URL)+" "+string(file.Outcome)+" "+strings.Join(fileRemarks(file), " ")) {
			tree.children[0] = append(tree.children[0], uint32(number))
		}
	}
	var add func(parent, depth int)
	add = func(parent, depth int) {
		slices.SortFunc(tree.children[parent], func(a, b uint32) int {
			if choice.descending {
				return cmp.Or(tree.compare(int(b), int(a), choice.column), cmp.Compare(a, b))
			}
			return cmp.Or(tree.compare(int(a), int(b), choice.column), cmp.Compare(a, b))
		})
		for _, number := range tree.children[parent] {
			tree.numbers, tree.depths[number] = append(tree.numbers, number), depth
			if !choice.closed[int(number)] {
				add(int(number), depth+1)
			}
		}
	}
	add(0, 0)
	return tree
}

func (t *fileTree) compare(first, second, column int) int {
	switch a, b := t.run.Sitemap(first), t.run.Sitemap(second); column {
	case fileName:
		return cmp.Compare(a.URL, b.URL)
	case fileOutcome:
		return cmp.Compare(a.Outcome, b.Outcome)
	case fileStatus:
		return cmp.Compare(a.HTTPStatus, b.HTTPStatus)
	case fileURLs:
		return cmp.Compare(t.entries[first], t.entries[second])
	case fileSize:
		return cmp.Compare(a.Bytes, b.Bytes)
	case fileTime:
		return cmp.Compare(a.Took, b.Took)
	case fileNotes:
		return slices.Compare(fileRemarks(a), fileRemarks(b))
	}
	return 0
}

func unread(file *census.File) bool {
	return file.Outcome != census.FileRead && file.Outcome != census.FilePending
}

// fileRemarks is all that went wrong with a file or is worth saying of it, worst first.
func fileRemarks(file *census.File) []string {
	var remarks []string
	if file.Error != nil {
		remarks = append(remarks, file.Error.Cause)
	}
	if file.Unusable > 0 {
		remarks = append(remarks, words.Count(file.Unusable, "entry")+" with no usable address")
	}
	return slices.Concat(remarks, file.Repairs, file.Notes)
}

func outcomeCell(file *census.File) grid.Cell {
	cell := grid.Cell{Text: words.Capitalised(string(file.Outcome)), Icon: theme.WarningIcon(), Ink: theme.ColorNameWarning}
	switch {
	case file.Outcome == census.FileRead && len(file.Repairs) > 0:
		cell.Text = "Repaired"
	case file.Outcome == census.FileRead:
		cell.Icon, cell.Ink = theme.ConfirmIcon(), theme.ColorNameSuccess
	case file.Outcome == census.FilePending:
		cell.Icon, cell.Ink = theme.MoreHorizontalIcon(), look.ColorMuted
	case file.Outcome == census.FileFailed:
		cell.Icon, cell.Ink = theme.ErrorIcon(), theme.ColorNameError
	case file.Outcome == census.FileCut:
		cell.Text = "Cut short"
	}
	return cell
}

func (t *fileTree) cell(number, column int) grid.Cell {
	switch file := t.run.Sitemap(number); {
	case column == fileName && t.depths[number] > 0:
		return grid.Cell{Text: sitemapName(t.run, number)}
	case column == fileName:
		return grid.Cell{Text: readable(file.URL)}
	case column == fileOutcome:
		return outcomeCell(file)
	case column == fileStatus && file.HTTPStatus != 0:
		return grid.Cell{Text: strconv.Itoa(file.HTTPStatus), Ink: statusInk(file.HTTPStatus)}
	case column == fileURLs && (t.entries[number] > 0 || file.Outcome == census.FileRead):
		return grid.Cell{Text: words.Number(t.entries[number]), Link: t.entries[number] > 0}
	case column == fileSize && file.Bytes > 0:
		return grid.Cell{Text: words.Bytes(file.Bytes)}
	case column == fileTime && file.Took > 0:
		return grid.Cell{Text: words.Duration(file.Took)}
	case column == fileNotes:
		remarks := fileRemarks(file)
		if file.Children > 0 {
			remarks = append(remarks, "lists "+words.Count(file.Children, "sitemap"))
		}
		return grid.Cell{Text: look.Sentence(strings.TrimPrefix(strings.Join(remarks, "; "), file.URL+" ")), Ink: look.ColorMuted}
	}
	return grid.Cell{}
}
