package tabs

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/audit"
	"sitecensus/engine/census"
	"sitecensus/engine/export"
	"sitecensus/engine/query"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
	"sitecensus/ui/chart"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
)

const (
	maxTiles    = 40
	maxMonths   = 36
	maxPastRuns = 30
	maxNotes    = 30
)

// shape is what the Overview computes from the rows.
type shape struct {
	*query.Profile
	health []audit.SectionHealth
}

// overviewTab is the run at a glance. Each mark leads to its rows.
type overviewTab struct {
	tabs    *Tabs
	content *container.Scroll
	shape   derived[shape]

	figures, sections, depths, months, statuses, sources, removed, history *chart.Chart

	notes, story *sheet
	check        *fyne.Container
	health       *grid.Grid
	healthRoom   *drawing
	healthCard   *fyne.Container
}

func newOverviewTab(tabs *Tabs) *overviewTab {
	o := &overviewTab{
		tabs: tabs, notes: newSheet(), story: newSheet(), figures: chart.NewFigures(), sections: chart.NewTreemap("Sections"),
		depths: chart.NewColumns("URLs by depth"), months: chart.NewColumns("URLs by month of last change"),
		statuses: chart.NewBars("URLs by status"), sources: chart.NewBars("Where the URLs were found"),
		removed: chart.NewBars("Left out by the map's filters"), history: chart.NewColumns("URLs in this site's runs"),
	}
	o.shape = derived[shape]{changed: o.show, compute: func(ctx context.Context, run *census.Run) (shape, error) {
		profile, err := query.Summarise(ctx, run, query.All(run))
		return shape{profile, audit.Health(run)}, err
	}}
	o.check = container.NewHBox(widget.NewButton("Check pages…", func() { tabs.host.Check(nil) }))
	o.newHealthCard()
	pair := func(left, right fyne.CanvasObject) fyne.CanvasObject {
		return container.NewGridWithColumns(2, padded(0, 7, left), padded(0, 7, right))
	}
	column := func(objects ...fyne.CanvasObject) *fyne.Container {
		return container.New(layout.NewCustomPaddedVBoxLayout(10), objects...)
	}
	o.content = container.NewVScroll(padded(8, 5, column(
		padded(0, 7, o.figures), o.notes,
		pair(o.sections, column(o.depths, o.months)),
		o.healthCard,
		pair(column(o.statuses, o.check), o.history),
		pair(o.sources, o.removed), o.story,
	)))
	o.health.Outer = o.content
	return o
}

func (o *overviewTab) reset() {
	o.shape.reset()
	o.health.Reset(0)
	for _, c := range []*chart.Chart{o.figures, o.sections, o.depths, o.months, o.statuses, o.sources, o.removed, o.history} {
		c.Set(nil, "")
	}
	o.content.ScrollToTop()
}

func (o *overviewTab) refresh() {
	o.shape.want(o.tabs.run)
	o.show()
}

func (o *overviewTab) show() {
	run, profile, none := o.tabs.run, o.shape.value.Profile, "No URLs"
	if profile == nil {
		profile, none = &query.Profile{}, "Counting…"
		if o.shape.err != nil {
			none = o.shape.err.Error()
		}
	}
	o.figures.Set(o.totals(run, o.shape.value.Profile), "")
	o.notes.set(runNotes(run)...)
	setVisible(o.notes, len(o.notes.facts) > 0)
	o.story.set(hint(runStory(run)))
	o.sections.Set(o.sectionMarks(profile.Sections), none)
	o.depths.Set(o.marks(profile.Depths, func(m *chart.Mark) {
		m.Caption = "Depth " + m.Label + ": " + words.Count(m.Value, "URL")
	}), none)
	o.statuses.Set(o.marks(profile.Statuses, describeStatus), none)
	o.sources.Set(o.marks(profile.Sources, func(m *chart.Mark) { m.Label = sourceNames[m.Label] }), none)
	if profile.Undated > 0 {
		none = "No URL has a date of last change"
	}
	o.months.Set(o.monthMarks(profile.Months, run.Started), none)
	var removed []chart.Mark
	for _, share := range run.Removed.Shares() {
		removed = append(removed, chart.Mark{Label: words.Capitalised(share.Name), Value: share.Count, Ink: look.ColorMuted})
	}
	o.removed.Set(removed, "The filters removed nothing")
	o.history.Set(o.historyMarks(run), "Map this site again to see how it grows")
	setVisible(o.check, !o.tabs.running() && slices.ContainsFunc(profile.Statuses, func(b query.Bucket) bool { return b.Label == query.NotChecked }))
	o.showHealth()
	o.content.Refresh()
}

var sourceNames = map[string]string{
	"sitemap": "Sitemaps", "hreflang": "Hreflang alternates", "links": "Links", "rendered": "Rendered pages", "import": "The imported list",
}

func (o *overviewTab) opens(c criteria) func() { return func() { o.tabs.showRows(c) } }

func (o *overviewTab) totals(run *census.Run, profile *query.Profile) []chart.Mark {
	figure := func(count int, noun string, onTap func()) chart.Mark {
		_, label, _ := strings.Cut(words.Count(count, noun), " ")
		return chart.Mark{Label: label, Value: count, OnTap: onTap}
	}
	marks := []chart.Mark{figure(run.Rows.Len(), "URL", o.opens(criteria{}))}
	if !run.Imported {
		marks = append(marks, figure(len(run.Sitemaps), "sitemap", func() { o.tabs.Select(Sitemaps) }))
	}
	if profile == nil {
		return marks
	}
	marks = append(marks, figure(profile.Hosts, "host", o.opens(criteria{})), figure(len(profile.Sections), "section", o.opens(criteria{})))
	if !run.Imported {
		marks = append(marks, chart.Mark{Label: "with no date", Value: profile.Undated, OnTap: o.opens(criteria{Filter: query.Filter{Undated: true}})})
	}
	// A count of none would be a clean bill, which only the Findings tab can give.
	if profile.Blocked > 0 {
		marks = append(marks, chart.Mark{Label: "blocked by robots", Value: profile.Blocked, OnTap: func() {
			o.tabs.showWhere("blocked by robots.txt", func(run *census.Run, row int) bool { return run.Rows.Marks(row).Has(census.RobotsBlocked) })
		}})
	}
	if report := o.tabs.audit.value; report != nil {
		findings := figure(len(report.Findings), "finding", func() { o.tabs.Select(Findings) })
		findings.Label += words.If(len(report.NotChecked) > 0, " so far")
		if len(report.Findings) > 0 {
			_, findings.Ink = severityLook(report.Findings[0].Severity)
		}
		marks = append(marks, findings)
	}
	return marks
}

// runNotes is what the run says of itself.
func runNotes(run *census.Run) []fact {
	var facts []fact
	if run.Error != nil {
		facts = append(facts, fact{text: look.Sentence(run.Error.Message()), icon: theme.ErrorIcon(), ink: theme.ColorNameError})
	} else if run.Reason != "" {
		facts = append(facts, fact{text: look.Sentence(string(run.Status) + ": " + run.Reason), icon: theme.WarningIcon(), ink: theme.ColorNameWarning})
	}
	return append(facts, noteFacts(run.Notes)...)
}

func runStory(run *census.Run) string {
	if run.Imported || run.Status == census.Running {
		return ""
	}
	story := "The map saw " + words.Count(max(run.TotalDiscovered, run.Count), "unique URL") + " and kept " + words.Number(run.Count)
	if run.Limited {
		story += ", its limit"
	}
	return story + ". It fetched " + words.Count(run.Pages, "page") + " and took " + words.Duration(run.Took) + "."
}

func noteFacts(notes []string) []fact {
	var facts []fact
	for _, note := range notes[:min(len(notes), maxNotes)] {
		facts = append(facts, fact{text: look.Sentence(note), exact: note, icon: theme.InfoIcon(), ink: look.ColorMuted})
	}
	if len(notes) > maxNotes {
		facts = append(facts, hint("An export as JSON has all "+words.Count(len(notes), "note")+"."))
	}
	return facts
}

func (o *overviewTab) marks(buckets []query.Bucket, describe func(*chart.Mark)) []chart.Mark {
	marks := make([]chart.Mark, len(buckets))
	for i, bucket := range buckets {
		marks[i] = chart.Mark{Label: bucket.Label, Value: bucket.Count, OnTap: o.opens(criteria{Filter: bucket.Filter})}
		describe(&marks[i])
	}
	return marks
}

func describeStatus(m *chart.Mark) {
	status, err := strconv.Atoi(m.Label)
	if err != nil {
		m.Ink, m.Hollow = look.ColorMuted, true
		return
	}
	m.Label, m.Ink = statusName(status), cmp.Or(statusInk(status), theme.ColorNameSuccess)
}

func (o *overviewTab) sectionMarks(sections []query.Bucket) []chart.Mark {
	if len(sections) <= maxTiles+1 {
		return o.marks(sections, func(*chart.Mark) {})
	}
	largest, run := map[string]bool{}, o.shape.of
	rest := chart.Mark{Label: words.Count(len(sections)-maxTiles, "smaller section"), Value: run.Rows.Len(), Ink: look.ColorMuted}
	for _, section := range sections[:maxTiles] {
		largest[section.Filter.Place.Folder], rest.Value = true, rest.Value-section.Count
	}
	rest.OnTap = func() {
		o.tabs.showWhere(rest.Label, func(run *census.Run, row int) bool { return !largest[weburl.Section(run.Rows.Path(row))] })
	}
	return append(o.marks(sections[:maxTiles], func(*chart.Mark) {}), rest)
}

// monthMarks lays out every month up to the run's, and sums those that would stretch the scale.
func (o *overviewTab) monthMarks(months []query.Bucket, started time.Time) []chart.Mark {
	if len(months) == 0 {
		return nil
	}
	mark := func(label string, from, to time.Time) chart.Mark {
		m := chart.Mark{Label: label, OnTap: o.opens(criteria{Filter: query.Filter{From: from, To: to}})}
		for _, month := range months {
			if start := month.Filter.From; !start.Before(from) && (to.IsZero() || start.Before(to)) {
				m.Value += month.Count
			}
		}
		return m
	}
	started = started.UTC()
	end := time.Date(started.Year(), started.Month()+1, 1, 0, 0, 0, 0, time.UTC)
	if last := months[len(months)-1].Filter.To; last.Before(end) {
		end = last
	}
	start := end.AddDate(0, -maxMonths, 0)
	if first := months[0].Filter.From; first.After(start) {
		start = first
	}
	var marks []chart.Mark
	if earlier := mark("Earlier", time.Time{}, start); earlier.Value > 0 {
		earlier.Ink = look.ColorMuted
		marks = append(marks, earlier)
	}
	for month := start; month.Before(end); month = month.AddDate(0, 1, 0) {
		marks = append(marks, mark(month.Format("Jan 2006"), month, month.AddDate(0, 1, 0)))
	}
	if future := mark("Future", end, time.Time{}); future.Value > 0 {
		future.Ink = theme.ColorNameWarning
		marks = append(marks, future)
	}
	return marks
}

func (o *overviewTab) historyMarks(run *census.Run) []chart.Mark {
	runs := slices.DeleteFunc(slices.Clone(o.tabs.host.Runs()), func(info census.Info) bool {
		return !run.SameSite(&info) || info.Imported || info.ID == run.ID
	})
	if len(runs) == 0 {
		return nil
	}
	runs = runs[max(0, len(runs)-maxPastRuns):]
	if !run.Imported {
		runs = append(runs, run.Info)
		runs[len(runs)-1].Count = run.Rows.Len()
	}
	slices.SortStableFunc(runs, func(a, b census.Info) int { return a.Started.Compare(b.Started) })
	marks := make([]chart.Mark, len(runs))
	for i, info := range runs {
		m := chart.Mark{Label: dayOrTime(info.Started), Value: info.Count, Ink: look.ColorMuted, OnTap: func() { o.tabs.host.Open(info.ID) }}
		m.Caption = look.When(info.Started) + ": " + words.Count(info.Count, "URL") + ", " + string(info.Status)
		if info.ID == run.ID {
			m.Ink, m.Caption, m.OnTap = "", "This run: "+words.Count(info.Count, "URL")+", "+string(info.Status), o.opens(criteria{})
		}
		if !info.Status.Whole() {
			m.Hollow, m.Sign, m.Ink = true, "! ", theme.ColorNameWarning
		}
		marks[i] = m
	}
	return marks
}

// dayOrTime is "26 Dec", or "09:14" for today.
func dayOrTime(when time.Time) string {
	switch when, now := when.Local(), time.Now(); {
	case when.Format(time.DateOnly) == now.Format(time.DateOnly):
		return when.Format("15:04")
	case now.Sub(when) < 300*24*time.Hour:
		return when.Format("2 Jan")
	default:
		return when.Format("2 Jan 2006")
	}
}

func (o *overviewTab) newHealthCard() {
	share := func(title string) grid.Column { return grid.Column{Title: title, Width: 150, Trailing: true} }
	o.health = grid.New([]grid.Column{
		{Title: "Section", Width: 120, Stretch: true, Address: true}, {Title: "URLs", Width: 90, Trailing: true},
		{Title: "Answered", Width: 100, Trailing: true}, share("Broken"), share("Redirecting"), share("Not indexable"),
	}, o.healthCell)
	o.health.Single = true
	o.health.OnOpen = func(row int) {
		o.tabs.showRows(criteria{Filter: query.Filter{Place: sectionPlace(o.shape.value.health[row].Section)}})
	}
	save := widget.NewButtonWithIcon("Export", theme.DownloadIcon(), func() {
		health := o.shape.value.health
		o.tabs.host.Export(Offer{What: "the sampled shares", Name: "sample", Report: func(_ context.Context, w io.Writer, s export.Style) error {
			return export.WriteHealth(w, health, s)
		}})
	})
	o.healthRoom = newDrawing(fyne.Size{}, func(*look.Sketch, look.Box) {})
	head := container.NewHBox(look.Heading("Sampled page check"), look.Muted("Each section's shares, with their 95% intervals"), layout.NewSpacer(), padded(0, 7, save))
	o.healthCard = container.NewVBox(head, padded(0, 7, container.NewStack(o.healthRoom, o.health)))
}

func (o *overviewTab) showHealth() {
	sections := len(o.shape.value.health)
	o.healthRoom.size.Height = float32(min(sections, 12)+1)*grid.RowHeight() + 1
	o.health.Relist(sections, -1)
	setVisible(o.healthCard, sections > 0)
}

func (o *overviewTab) healthCell(row, column int) grid.Cell {
	section := o.shape.value.health[row]
	switch {
	case column == 0:
		return grid.Cell{Text: readable(section.Section), Link: true}
	case column == 1:
		return grid.Cell{Text: words.Number(section.URLs)}
	case column == 2:
		return grid.Cell{Text: words.Number(section.Judged) + " of " + words.Number(section.Sampled)}
	case section.Judged == 0:
		return grid.Cell{Text: "not known", Ink: look.ColorMuted}
	}
	estimate := []audit.Estimate{section.Broken, section.Redirecting, section.NotIndexable}[column-3]
	return grid.Cell{Text: estimate.String(), Bold: estimate.Count > 0}
}

func (o *overviewTab) status() string {
	return words.Count(o.tabs.run.Rows.Len(), "URL") + ". Click any mark to see its rows"
}

func (o *overviewTab) offer() Offer { return o.tabs.urls.offer() }

func (o *overviewTab) controls() (*grid.Grid, *filterBox) { return nil, nil }
