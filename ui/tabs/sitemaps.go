package tabs

import (
	"context"
	"maps"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/census"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
)

// sitemapsTab is the ledger: every file that the run knew of, and what became of it.
type sitemapsTab struct {
	tabs    *Tabs
	content *pane
	grid    *grid.Grid
	box     *filterBox
	only    *widget.Check
	open    *widget.Button
	details *sheet
	scroll  *container.Scroll

	choice fileChoice
	tree   fileTree
	// wanted is the file to select once it is listed.
	wanted         int
	worker, copier look.Worker
}

func newSitemapsTab(tabs *Tabs) *sitemapsTab {
	s := &sitemapsTab{tabs: tabs, details: newSheet()}
	s.grid = grid.New([]grid.Column{
		{Title: "Sitemap", Width: 260, Stretch: true, Address: true}, {Title: "Outcome", Width: 100}, {Title: "Status", Width: 66, Trailing: true},
		{Title: "URLs", Width: 90, Trailing: true}, {Title: "Size", Width: 82, Trailing: true}, {Title: "Time", Width: 68, Trailing: true},
		{Title: "Notes", Width: 200, Stretch: true},
	}, s.cell)
	s.grid.SetPlaceholder("No sitemap matches.")
	s.grid.OnOpen, s.grid.OnToggle, s.grid.OnSort, s.grid.OnCopy, s.grid.RowMenu = s.showRows, s.toggle, s.sort, s.copy, s.menu
	s.grid.OnSelect = func() {
		s.scroll.ScrollToTop()
		s.showDetails()
	}
	s.box = newFilterBox("Filter sitemaps by address, outcome or note", s.grid, s.list)
	s.only = widget.NewCheck("Only those with problems", func(bool) { s.list() })
	s.open = widget.NewButtonWithIcon("Show its URLs", theme.ListIcon(), func() { s.showRows(s.grid.Current()) })
	s.scroll = container.NewVScroll(s.details)
	s.content = newPane(below(toolbar(s.box, s.only, s.open), tabs.layout.split("sitemaps.details", 0.72, container.NewVSplit(s.grid, s.scroll))))
	s.reset()
	return s
}

func (s *sitemapsTab) reset() {
	s.worker.Cancel()
	s.copier.Cancel()
	s.choice, s.tree, s.wanted = fileChoice{column: -1, closed: map[int]bool{}}, fileTree{}, 0
	s.grid.Reset(0)
	s.grid.SetColumns(s.grid.Columns(), -1, false)
	s.details.set()
	s.unfilter()
}

func (s *sitemapsTab) unfilter() {
	setQuietly(&s.box.Entry, "")
	s.only.Checked = false
	s.only.Refresh()
}

func (s *sitemapsTab) refresh() {
	switch run := s.tabs.run; {
	case len(run.Sitemaps) > 0:
		s.content.showContent()
		if run != s.tree.run && !s.worker.Busy() {
			s.list()
		}
	case run.Imported:
		s.content.say(theme.FileTextIcon(), "An imported list has no sitemaps", "Map the site to see its sitemaps, then compare the two under Changes.")
	case s.tabs.running():
		s.content.say(theme.SearchIcon(), "No sitemap yet", "Files appear here as they are found.")
	case run.HasRead(census.ReadSitemaps):
		s.content.say(theme.FileTextIcon(), "No sitemap was found", "If the site has one at an unusual address, map that address.")
	default:
		s.content.say(theme.FileTextIcon(), "This run read no sitemaps", "The Overview says what it read instead, and why.")
	}
}

// list arranges the files again, and keeps the user's place among them.
func (s *sitemapsTab) list() {
	if s.tabs.run == nil {
		return
	}
	s.choice.text, s.choice.troubled = s.box.Text, s.only.Checked
	run, choice := s.tabs.run, s.choice
	choice.closed = maps.Clone(choice.closed)
	look.Go(&s.worker, func(context.Context) (fileTree, error) { return arrangeFiles(run, choice), nil }, func(tree fileTree, err error) {
		if err != nil {
			s.content.sayError("The sitemaps cannot be listed", err)
			return
		}
		spot := s.grid.Spot().Follow(s.tree.numbers, tree.numbers)
		s.tree = tree
		s.grid.Restore(len(tree.numbers), spot)
		if at := slices.Index(tree.numbers, uint32(s.wanted)); at >= 0 {
			s.wanted = 0
			s.grid.Select(at)
		}
		s.showDetails()
		s.refresh()
	})
}

func (s *sitemapsTab) cell(row, column int) grid.Cell {
	number := int(s.tree.numbers[row])
	cell := s.tree.cell(number, column)
	if column == fileName && !s.tree.flat {
		if cell.Indent, cell.Branch = s.tree.depths[number], grid.Leaf; s.choice.closed[number] {
			cell.Branch = grid.Closed
		} else if len(s.tree.children[number]) > 0 {
			cell.Branch = grid.Open
		}
	}
	return cell
}

func (s *sitemapsTab) toggle(row int) {
	number := int(s.tree.numbers[row])
	s.choice.closed[number] = !s.choice.closed[number]
	s.list()
}

func (s *sitemapsTab) sort(column int) {
	switch c := &s.choice; {
	case c.column != column:
		c.column, c.descending = column, false
	case !c.descending:
		c.descending = true
	default:
		c.column, c.descending = -1, false
	}
	s.grid.SetColumns(s.grid.Columns(), s.choice.column, s.choice.descending)
	s.grid.Restore(s.grid.Len(), s.grid.Spot().AtTop())
	s.list()
}

// reveal selects a file, whatever hid it.
func (s *sitemapsTab) reveal(number int) {
	s.wanted = number
	clear(s.choice.closed)
	s.unfilter()
	s.list()
	s.grid.Focus()
}

func (s *sitemapsTab) showRows(row int) {
	if row >= 0 {
		s.tabs.showRows(criteria{Filter: query.Filter{Sitemap: int(s.tree.numbers[row])}})
	}
}

func (s *sitemapsTab) menu(row, _ int) []*fyne.MenuItem {
	address := s.tree.run.SitemapURL(int(s.tree.numbers[row]))
	return []*fyne.MenuItem{
		fyne.NewMenuItem("Show its URLs", func() { s.showRows(row) }),
		fyne.NewMenuItem("Open in browser", func() { s.tabs.openInBrowser(address) }),
		fyne.NewMenuItemSeparator(),
		fyne.NewMenuItem("Copy address", func() { copyText(address) }),
		fyne.NewMenuItem("Copy rows", s.copy),
	}
}

func (s *sitemapsTab) copy() {
	tree := s.tree
	columns := []*census.Column{textColumn(tree.run.SitemapURL)}
	for column := fileOutcome; column <= fileNotes; column++ {
		columns = append(columns, textColumn(func(number int) string { return tree.cell(number, column).Text }))
	}
	s.tabs.copyRows(&s.copier, query.View{Run: tree.run, Rows: tree.numbers}, s.grid.Selection(), columns)
}

var foundNames = map[census.Found]string{
	census.FoundAsSeed: "Given as the seed", census.FoundDeclared: "Declared by the site",
	census.FoundByGuess: "At a usual address", census.FoundListed: "Listed in another sitemap",
}

func (s *sitemapsTab) showDetails() {
	row := s.grid.Current()
	look.SetEnabled(s.open, row >= 0 && s.tree.entries[s.tree.numbers[row]] > 0)
	if row < 0 {
		s.details.set(robotsFacts(s.tree.run)...)
	} else {
		s.details.set(s.fileFacts(row)...)
	}
	s.scroll.Refresh()
	s.tabs.showStatus()
}

func robotsFacts(run *census.Run) []fact {
	facts := []fact{hint("Select a file to see all that is known of it. Click its count of URLs to see them.")}
	for _, robots := range run.Robots[:min(len(run.Robots), maxListed)] {
		state := words.Bytes(int64(len(robots.Body)))
		if !robots.Known {
			state = "could not be read"
		} else if len(robots.Body) == 0 {
			state = "no rules"
		}
		if robots.HTTPStatus != 0 {
			state = statusName(robots.HTTPStatus) + ", " + state
		}
		facts = append(facts, fact{label: "robots.txt", text: readable(robots.Origin) + ": " + state, exact: robots.Origin + "/robots.txt", wide: true})
	}
	return facts
}

func (s *sitemapsTab) fileFacts(row int) []fact {
	file := s.tree.run.Sitemap(int(s.tree.numbers[row]))
	facts := []fact{{text: readable(file.URL), exact: file.URL, bold: true}}
	outcome := outcomeCell(file)
	if file.Error != nil {
		outcome.Text += ": " + look.Sentence(file.Error.Message())
	}
	facts = append(facts, fact{label: "Outcome", text: outcome.Text, icon: outcome.Icon, ink: outcome.Ink, wide: file.Error != nil})
	add := func(known bool, label, text string) {
		if known {
			facts = append(facts, fact{label: label, text: text})
		}
	}
	add(file.HTTPStatus != 0, "Status", statusName(file.HTTPStatus))
	add(file.FinalURL != "", "Redirects to", readable(file.FinalURL))
	add(true, "Found", foundNames[file.Found])
	add(file.Kind != "", "Format", file.Kind)
	add(file.URLs > 0, "URLs", words.Number(file.URLs)+", "+words.Number(file.Dated)+" with a date")
	add(file.News > 0, "News entries", words.Number(file.News))
	add(file.Children > 0, "Lists", words.Count(file.Children, "sitemap"))
	add(file.Bytes > 0, "Size", words.Bytes(file.Bytes))
	add(file.Unpacked > file.Bytes, "Unpacked", words.Bytes(file.Unpacked))
	add(file.Took > 0, "Time", words.Duration(file.Took))
	for _, repair := range file.Repairs {
		facts = append(facts, fact{text: "Repaired: " + repair, icon: theme.WarningIcon(), ink: theme.ColorNameWarning})
	}
	return slices.Concat(facts, noteFacts(file.Notes), listFacts("Unusable ("+words.Number(file.Unusable)+")", file.UnusableLocs))
}

func (s *sitemapsTab) status() string {
	total := len(s.tabs.run.Sitemaps)
	if !s.tree.flat {
		return counted(total, total, s.grid.Selection().Len(), "sitemap") + words.If(s.tree.unread > 0, ". "+words.Number(s.tree.unread)+" not read to the end")
	}
	return counted(len(s.tree.numbers), total, s.grid.Selection().Len(), "sitemap")
}

func (s *sitemapsTab) offer() Offer { return s.tabs.urls.offer() }

func (s *sitemapsTab) controls() (*grid.Grid, *filterBox) {
	if !s.content.content.Visible() {
		return nil, nil
	}
	return s.grid, s.box
}
