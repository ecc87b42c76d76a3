package tabs

import (
	"cmp"
	"context"
	"io"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/census"
	"sitecensus/engine/compare"
	"sitecensus/engine/export"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
	"sitecensus/ui/chart"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
)

const maxSectionBars = 40

// changesTab compares the run with another.
type changesTab struct {
	tabs            *Tabs
	content         *pane
	body            *pane
	against         *dropDown
	swap            *widget.Button
	rewrite         *widget.Check
	saves           *dropDown
	notes           *sheet
	head, notesRoom *fyne.Container
	kinds           *grid.Grid
	room            *drawing
	chart           *chart.Chart
	table           *table

	// chosen is the other run's number; 0 stands for the site's previous run.
	chosen  int
	swapped bool
	asked   question
	answer  *answer
	list    string
	inFront bool
	// headlineFor is the run that the headline was last worked out against.
	headlineFor     int
	worker, counter look.Worker
}

func newChangesTab(tabs *Tabs) *changesTab {
	c := &changesTab{tabs: tabs, notes: newSheet(), chart: chart.NewBars("By section"), table: newTable(tabs, "changes", false)}
	c.against = newDropDown("", 420, c.runChoices)
	c.swap = widget.NewButton("Swap old and new", func() {
		c.swapped = !c.swapped
		c.refresh()
	})
	c.rewrite = widget.NewCheck("", func(bool) { c.refresh() })
	c.saves = newDropDown("Export", 280, c.exportChoices)
	c.kinds = grid.New(nil, c.kindCell)
	c.kinds.Single, c.kinds.Bare = true, true
	c.kinds.OnSelect = func() { c.showList(c.answer.lists[c.kinds.Current()].Name) }
	c.room = newDrawing(fyne.Size{}, func(*look.Sketch, look.Box) {})
	left := below(container.NewStack(c.room, c.kinds), container.NewVScroll(padded(6, 7, container.NewVBox(c.chart))))
	c.body = newPane(tabs.layout.split("changes.lists", 0.25, container.NewHSplit(left, c.table.content)))
	bar := container.NewHBox(widget.NewLabel("Compare with"), c.against, c.swap, layout.NewSpacer(), c.saves)
	c.notesRoom = scrollBeyond(3*sheetLine+12, c.notes)
	c.head = container.NewVBox(padded(2, 4, bar), c.rewrite, c.notesRoom, widget.NewSeparator())
	c.content = newPane(below(c.head, c.body.Container))
	return c
}

func (c *changesTab) reset() {
	c.counter.Cancel()
	c.headlineFor = 0
	c.against.close()
	c.choose(0)
	c.table.reset()
}

// forget lets go of the other run.
func (c *changesTab) forget() {
	c.worker.Cancel()
	c.asked, c.answer = question{}, nil
	c.kinds.Reset(0)
	c.chart.Set(nil, "")
	c.saves.close()
	c.table.clear()
}

func (c *changesTab) choose(id int) {
	c.chosen, c.swapped, c.list, c.rewrite.Checked = id, false, "", false
	c.forget()
}

// leave is called while another tab is in front. Two huge runs do not stay in memory unseen.
func (c *changesTab) leave() {
	c.inFront = false
	if other, found := c.other(); found && c.asked.rows != nil && other.Count > idleRows {
		c.forget()
	}
}

func (c *changesTab) other() (census.Info, bool) {
	runs := c.tabs.host.Runs()
	if at := slices.IndexFunc(runs, func(info census.Info) bool { return info.ID == c.chosen }); at >= 0 {
		return runs[at], true
	}
	return c.tabs.run.Previous(runs)
}

func (c *changesTab) refresh() {
	run, entered := c.tabs.run, !c.inFront
	c.inFront = true
	other, found := c.other()
	switch {
	case c.tabs.running():
		c.content.say(theme.HistoryIcon(), "Changes come when the map ends", "Until then, a URL that is missing may simply not have been reached.")
		return
	case !found && c.runChoices().count == 0:
		c.content.say(theme.HistoryIcon(), "Nothing to compare with yet", "Map this site again later, or import a list of its URLs, to see what was added, removed and moved.")
		return
	}
	c.content.showContent()
	if !found {
		c.forget()
		c.against.show("Choose a run", 400)
		c.body.say(theme.HistoryIcon(), "This site has no earlier run", "Choose any other run or import above, such as the staging site's.")
		c.showHead()
		return
	}
	c.against.show(runName(other), 400)
	// A page check's snapshots do not restart the comparison under the user's hands.
	q := question{run.Rows, other.ID, c.swapped, c.rewrite.Checked}
	if !entered && c.asked.rows != nil && c.asked.rows.Lineage == run.Rows.Lineage {
		q.rows = c.asked.rows
	}
	if q != c.asked {
		c.ask(q, other)
	}
}

func (c *changesTab) ask(q question, other census.Info) {
	var loaded *census.Run
	if c.answer != nil && c.asked.other == q.other {
		loaded = c.answer.other
	}
	c.forget()
	c.asked = q
	c.showHead()
	c.body.say(theme.HistoryIcon(), "Comparing…", "Against "+runName(other)+".")
	run, host := c.tabs.run, c.tabs.host
	look.Go(&c.worker, func(ctx context.Context) (a *answer, err error) {
		if loaded == nil {
			if loaded, err = host.Load(ctx, q.other); err != nil {
				return nil, err
			}
		}
		return compareRuns(ctx, run, loaded, q)
	}, func(a *answer, err error) {
		if err != nil {
			c.body.sayError("The runs could not be compared", err)
			return
		}
		c.answer = a
		if before, found := run.Previous(host.Runs()); found && before.ID == q.other && !q.swapped && !run.Imported {
			c.counter.Cancel()
			c.headlineFor = q.other
			host.SetHeadline(headline(a.Headline(), before))
		}
		c.show()
	})
}

// runChoices lists the site's own runs first, newest first.
func (c *changesTab) runChoices() choices {
	run := c.tabs.run
	if run == nil {
		return choices{}
	}
	current, _ := c.other()
	var own, others []choice
	for _, info := range slices.Backward(c.tabs.host.Runs()) {
		line := choice{runName(info), words.Count(info.Count, "URL"), info.ID == current.ID, func() { c.tabs.CompareWith(info.ID) }}
		switch {
		case info.ID == run.ID || info.Status == census.Running:
		case run.SameSite(&info):
			own = append(own, line)
		default:
			others = append(others, line)
		}
	}
	return choicesOf(append(own, others...)...)
}

func (c *changesTab) showHead() {
	a := c.answer
	look.SetEnabled(c.saves, a != nil)
	setVisible(c.swap, a != nil && !a.Listed)
	setVisible(c.rewrite, a != nil && a.suggestion != compare.Rewrite{})
	var notes []fact
	if a != nil {
		c.rewrite.Text = "The hosts differ. Treat " + words.Shorten(readable(a.suggestion.From), 45) + " as " + words.Shorten(readable(a.suggestion.To), 45)
		c.rewrite.Refresh()
		if a.Old != a.other && !a.Listed {
			notes = append(notes, hint("The open run is the old one here: the lists say what changed after it."))
		}
		notes = append(notes, noteFacts(a.Notes)...)
	}
	c.notes.set(notes...)
	setVisible(c.notesRoom, len(notes) > 0)
	c.content.content.Refresh()
}

func (c *changesTab) show() {
	lists := c.answer.lists
	row := slices.IndexFunc(lists, func(l changeList) bool { return l.Name == c.list })
	if row < 0 {
		row = max(0, slices.IndexFunc(lists, func(l changeList) bool { return len(l.Rows) > 0 }))
	}
	c.kinds.SetColumns(nameAndCount(max(c.answer.Old.Rows.Len(), c.answer.New.Rows.Len())), -1, false)
	c.room.size.Height = float32(len(lists))*grid.RowHeight() + 1
	c.chart.Set(c.sectionMarks(), "No differences")
	c.showHead()
	c.body.showContent()
	c.showList(lists[row].Name)
}

func (c *changesTab) showList(name string) {
	row := slices.IndexFunc(c.answer.lists, func(l changeList) bool { return l.Name == name })
	c.list = name
	c.kinds.Relist(len(c.answer.lists), row)
	c.table.setRows(c.answer.lists[row].Run, c.answer.lists[row].rows)
}

// changeLook gives each list a sign as well as a colour.
func changeLook(name string) (icon fyne.Resource, sign string, ink fyne.ThemeColorName) {
	switch name {
	case "added":
		return theme.ContentAddIcon(), "+", theme.ColorNameSuccess
	case "removed":
		return theme.ContentRemoveIcon(), "−", theme.ColorNameError
	case "maybe_added":
		return theme.QuestionIcon(), "+", theme.ColorNameSuccess
	case "maybe_removed":
		return theme.QuestionIcon(), "−", theme.ColorNameError
	case "changed":
		return theme.DocumentCreateIcon(), "", theme.ColorNamePrimary
	case "moved":
		return theme.NavigateNextIcon(), "", theme.ColorNamePrimary
	}
	return theme.ConfirmIcon(), "", look.ColorMuted
}

func (c *changesTab) kindCell(row, column int) grid.Cell {
	list := c.answer.lists[row]
	if column == 1 {
		return grid.Cell{Text: words.Number(len(list.Rows))}
	}
	icon, _, ink := changeLook(list.Name)
	return grid.Cell{Text: list.Label, Icon: icon, Ink: ink}
}

func (c *changesTab) sectionMarks() []chart.Mark {
	var marks []chart.Mark
	for _, section := range c.answer.Sections() {
		counts := map[string]int{
			"added": section.Added, "removed": section.Removed, "maybe_added": section.MaybeAdded,
			"maybe_removed": section.MaybeRemoved, "changed": section.Changed,
		}
		for _, list := range c.answer.lists {
			if counts[list.Name] == 0 {
				continue
			}
			_, sign, ink := changeLook(list.Name)
			maybe := list.Name == "maybe_added" || list.Name == "maybe_removed"
			marks = append(marks, chart.Mark{
				Label: readable(section.Section), Value: counts[list.Name], Sign: words.If(maybe, "maybe ") + cmp.Or(sign, "changed "), Ink: ink, Hollow: maybe,
				Caption: list.Label + ": " + words.Number(counts[list.Name]),
				OnTap: func() {
					c.showList(list.Name)
					c.table.replaceCriteria(criteria{Filter: query.Filter{Place: sectionPlace(section.Section)}})
				},
			})
		}
		if len(marks) >= maxSectionBars {
			break
		}
	}
	return marks
}

func (c *changesTab) exportChoices() choices {
	a, host := c.answer, c.tabs.host
	if a == nil {
		return choicesOf(choice{label: "Comparing…"})
	}
	report := func(what, name string, write func(context.Context, io.Writer, *compare.Result, export.Style) error) func() {
		return func() {
			host.Export(Offer{What: what, Name: name, Report: func(ctx context.Context, w io.Writer, s export.Style) error { return write(ctx, w, a.Result, s) }})
		}
	}
	redirects := choice{label: "Redirect list, from and to…", note: words.Number(len(a.Moved))}
	if len(a.Moved) > 0 {
		redirects.pick = report("the redirect list", "redirects", export.WriteRedirects)
	}
	return choicesOf(
		choice{label: "This list…", note: words.Number(len(c.table.shown.rows)), pick: func() { host.Export(c.offer()) }},
		choice{label: "The whole comparison…", pick: report("the whole comparison", "changes", export.WriteComparison)},
		redirects,
	)
}

func (c *changesTab) label() string {
	return c.answer.lists[slices.IndexFunc(c.answer.lists, func(l changeList) bool { return l.Name == c.list })].Label
}

func (c *changesTab) status() string {
	if c.answer == nil || c.table.source.run == nil {
		return words.If(c.worker.Busy(), "Comparing…")
	}
	return c.label() + ": " + c.table.status()
}

func (c *changesTab) offer() Offer {
	if c.answer == nil {
		return c.tabs.urls.offer()
	}
	offer := c.table.offer()
	offer.What, offer.Name = words.If(len(c.table.shown.rows) < len(c.table.shown.sorted), "the current view of ")+"the list “"+c.label()+"”", c.list
	return offer
}

func (c *changesTab) controls() (*grid.Grid, *filterBox) {
	if c.answer == nil {
		return nil, nil
	}
	return c.table.grid, c.table.filters.box
}
