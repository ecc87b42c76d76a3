package tabs

import (
	"context"
	"io"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/audit"
	"sitecensus/engine/census"
	"sitecensus/engine/export"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
)

// audited is a report with each finding's rows as a set, ready to filter by.
type audited struct {
	*audit.Report
	sets map[*audit.Rule]*query.Set
}

func auditRun(ctx context.Context, run *census.Run) (*audited, error) {
	report, err := audit.Run(ctx, run)
	if err != nil {
		return nil, err
	}
	a := &audited{report, map[*audit.Rule]*query.Set{}}
	for _, finding := range report.Findings {
		a.sets[finding.Rule] = query.NewSet(finding.Rows)
	}
	return a, nil
}

// finding is what a rule found, or nil. The report may be nil too.
func (a *audited) finding(rule *audit.Rule) *audit.Finding {
	if a == nil || a.sets[rule] == nil {
		return nil
	}
	return a.Findings[slices.IndexFunc(a.Findings, func(f *audit.Finding) bool { return f.Rule == rule })]
}

// narrow makes criteria keep only the rows that a rule found.
func (a *audited) narrow(c *criteria, rule *audit.Rule) {
	if c.Only, c.subset, c.finding = a.sets[rule], rule.Title, rule; c.Only == nil {
		c.Only = query.NewSet(nil)
	}
}

func detailColumn(finding *audit.Finding) *census.Column {
	return &census.Column{Name: "finding", Title: "Finding", Width: 40, Text: func(_ *census.Run, row int) string { return finding.DetailOf(row) }}
}

func severityLook(severity audit.Severity) (fyne.Resource, fyne.ThemeColorName) {
	switch severity {
	case audit.Error:
		return theme.ErrorIcon(), theme.ColorNameError
	case audit.Warning:
		return theme.WarningIcon(), theme.ColorNameWarning
	}
	return theme.InfoIcon(), theme.ColorNamePrimary
}

// ruleLine is a rule and what came of it, or with no rule the heading of a group.
type ruleLine struct {
	heading string
	count   int
	rule    *audit.Rule
	finding *audit.Finding
	// reason is set if the rule was not checked.
	reason string
}

// findingsTab lists the audit's rules, worst first, and explains the selected one.
type findingsTab struct {
	tabs    *Tabs
	content *pane
	list    *grid.Grid
	box     *filterBox
	about   *sheet
	check   *fyne.Container
	items   *itemList
	right   *fyne.Container

	report   *audited
	lines    []ruleLine
	selected *audit.Rule
	closed   map[string]bool
}

func newFindingsTab(tabs *Tabs) *findingsTab {
	f := &findingsTab{tabs: tabs, about: newSheet(), items: newItemList(tabs)}
	f.list = grid.New(nil, f.cell)
	f.list.Single, f.list.Bare, f.list.OnToggle = true, true, f.toggle
	f.list.SetPlaceholder("No rule matches.")
	f.list.OnSelect = func() {
		if row := f.list.Current(); row >= 0 && f.lines[row].rule == nil {
			f.list.Refresh()
		} else if row >= 0 {
			f.selected = f.lines[row].rule
			f.explain(f.lines[row])
		}
	}
	f.box = newFilterBox("Filter findings: error, hreflang…", f.list, f.show)
	check := widget.NewButtonWithIcon("Check pages…", theme.VisibilityIcon(), func() { tabs.host.Check(nil) })
	check.Importance = widget.HighImportance
	f.check = padded(2, sheetMargin, container.NewHBox(check))
	f.right = below(container.NewVBox(f.about, f.check), f.items.content)
	f.content = newPane(tabs.layout.split("findings.list", 0.34, container.NewHSplit(below(toolbar(f.box), f.list), container.NewVScroll(f.right))))
	f.reset()
	return f
}

func (f *findingsTab) reset() {
	f.report, f.lines, f.selected, f.closed = nil, nil, nil, map[string]bool{"Passed": true}
	f.list.Reset(0)
	f.items.show(nil)
	setQuietly(&f.box.Entry, "")
}

func (f *findingsTab) refresh() {
	f.tabs.wantAudit()
	switch result := &f.tabs.audit; {
	case f.tabs.running():
		f.content.say(theme.HistoryIcon(), "Findings come when the map ends", "The audit judges everything that the map read, and makes no request of its own.")
	case result.err != nil:
		f.content.sayError("The audit could not finish", result.err)
	case result.value == nil:
		f.content.say(theme.HistoryIcon(), "Auditing "+words.Count(f.tabs.run.Rows.Len(), "URL")+"…", "The other tabs work meanwhile.")
	case result.value != f.report:
		f.report = result.value
		f.content.showContent()
		f.show()
	default:
		f.content.showContent()
	}
}

// filtered is the report as far as it matches the filter box.
func (f *findingsTab) filtered() *audit.Report {
	matches := wordTest(f.box.Text)
	hides := func(rule *audit.Rule, state string) bool { return !matches(state + " " + rule.Title + " " + rule.Code) }
	return &audit.Report{
		Findings:   slices.DeleteFunc(slices.Clone(f.report.Findings), func(x *audit.Finding) bool { return hides(x.Rule, string(x.Severity)+"s") }),
		NotChecked: slices.DeleteFunc(slices.Clone(f.report.NotChecked), func(x audit.NotChecked) bool { return hides(x.Rule, "not checked") }),
		Passed:     slices.DeleteFunc(slices.Clone(f.report.Passed), func(x *audit.Rule) bool { return hides(x, "passed") }),
	}
}

func (f *findingsTab) show() {
	if f.report == nil {
		return
	}
	f.lines = nil
	var group, widest int
	add := func(heading string, line ruleLine) {
		if len(f.lines) == 0 || f.lines[group].heading != heading {
			group, f.lines = len(f.lines), append(f.lines, ruleLine{heading: heading})
		}
		if f.lines[group].count++; !f.closed[heading] || f.box.Text != "" {
			f.lines = append(f.lines, line)
		}
	}
	report := f.filtered()
	for _, finding := range report.Findings {
		add(words.Capitalised(string(finding.Severity))+"s", ruleLine{rule: finding.Rule, finding: finding})
		widest = max(widest, finding.Count)
	}
	for _, skipped := range report.NotChecked {
		add("Not checked", ruleLine{rule: skipped.Rule, reason: skipped.Reason})
	}
	for _, rule := range report.Passed {
		add("Passed", ruleLine{rule: rule})
	}
	row := slices.IndexFunc(f.lines, func(line ruleLine) bool { return line.rule != nil && line.rule == f.selected })
	if row < 0 {
		row = slices.IndexFunc(f.lines, func(line ruleLine) bool { return line.finding != nil })
	}
	f.list.Relist(len(f.lines), row)
	f.list.SetColumns(nameAndCount(widest), -1, false)
	if row >= 0 {
		f.selected = f.lines[row].rule
		f.explain(f.lines[row])
	} else {
		f.explain(ruleLine{})
	}
}

func (f *findingsTab) toggle(row int) {
	f.closed[f.lines[row].heading] = !f.closed[f.lines[row].heading]
	f.show()
	f.list.Relist(len(f.lines), row)
}

func (f *findingsTab) cell(row, column int) grid.Cell {
	line := f.lines[row]
	switch {
	case column == 1 && line.finding != nil:
		return grid.Cell{Text: words.Number(line.finding.Count)}
	case column == 1:
		return grid.Cell{}
	case line.rule == nil:
		cell := grid.Cell{Text: line.heading + " (" + words.Number(line.count) + ")", Bold: true, Branch: grid.Open}
		if f.closed[line.heading] && f.box.Text == "" {
			cell.Branch = grid.Closed
		}
		return cell
	}
	icon, ink := line.look()
	return grid.Cell{Text: line.rule.Title, Icon: icon, Ink: ink, Indent: 1}
}

func (l ruleLine) look() (fyne.Resource, fyne.ThemeColorName) {
	switch {
	case l.finding != nil:
		return severityLook(l.rule.Severity)
	case l.reason != "":
		return theme.QuestionIcon(), look.ColorMuted
	}
	return theme.ConfirmIcon(), theme.ColorNameSuccess
}

func (f *findingsTab) explain(line ruleLine) {
	icon, ink := line.look()
	head := fact{icon: icon, ink: ink, bold: true}
	var facts []fact
	switch {
	case line.rule == nil && len(f.report.Findings) > 0:
		facts = []fact{hint("Select a rule to see what it found.")}
	case line.rule == nil:
		switch head.text = "Nothing wrong was found"; {
		case len(f.report.Passed) == 0:
			head.text, head.icon, head.ink = "Nothing could be checked", theme.QuestionIcon(), look.ColorMuted
		case len(f.report.NotChecked) > 0:
			head.text += " in what could be checked"
		}
		facts = []fact{head, hint(words.Count(len(f.report.Passed), "rule") + " passed." + words.If(len(f.report.NotChecked) > 0,
			" This run has no evidence for "+words.Count(len(f.report.NotChecked), "other")+"; select one to see why."))}
	case line.finding != nil:
		head.text = words.Capitalised(string(line.rule.Severity)) + ". " + look.Sentence(line.finding.Message)
		facts = []fact{head, {label: "What is wrong", text: line.rule.When, wide: true}}
	case line.reason != "":
		head.text = "Not checked: " + line.rule.Title
		facts = []fact{head, {label: "Why not", text: look.Sentence(line.reason), wide: true}, {label: "Looks for", text: line.rule.When, wide: true}}
	default:
		head.text = "Passed: " + line.rule.Title
		facts = []fact{head, {label: "Looked for", text: line.rule.When, wide: true}}
	}
	if line.rule != nil {
		facts = append(facts, fact{label: "Why it matters", text: line.rule.Why, wide: true})
	}
	if line.finding != nil {
		facts = append(facts, fact{label: "How to fix it", text: line.rule.Fix, wide: true})
	}
	f.about.set(facts...)
	setVisible(f.check, slices.ContainsFunc(f.report.NotChecked, func(skipped audit.NotChecked) bool {
		return (line.rule == nil && len(f.report.Findings) == 0 || line.rule == skipped.Rule) && strings.Contains(skipped.Reason, "page check")
	}))
	f.items.show(line.finding)
	f.right.Refresh()
	f.tabs.showStatus()
}

func (t *Tabs) showFinding(rule *audit.Rule) {
	t.findings.selected, t.findings.closed = rule, map[string]bool{"Passed": true}
	setQuietly(&t.findings.box.Entry, "")
	t.Select(Findings)
	t.findings.show()
}

func (f *findingsTab) status() string {
	if f.report == nil {
		return ""
	}
	counts := map[audit.Severity]int{}
	for _, finding := range f.report.Findings {
		counts[finding.Severity]++
	}
	return words.Count(counts[audit.Error], "error") + ", " + words.Count(counts[audit.Warning], "warning") + ", " +
		words.Count(counts[audit.Notice], "notice") + ", " + words.Count(len(f.report.NotChecked), "rule") + " not checked" + f.items.status()
}

func (f *findingsTab) offer() Offer {
	switch {
	case f.tabs.running():
		return f.tabs.urls.offer()
	case f.report != nil && f.box.Text != "":
		return reportOffer("the findings that match the filter", "findings", f.filtered())
	case f.report != nil:
		return reportOffer("all findings", "findings", f.report.Report)
	}
	run := f.tabs.run
	return Offer{What: "all findings", Name: "findings", Report: func(ctx context.Context, w io.Writer, s export.Style) error {
		report, err := audit.Run(ctx, run)
		if err != nil {
			return err
		}
		return export.WriteAudit(ctx, w, report, s)
	}}
}

func reportOffer(what, name string, report *audit.Report) Offer {
	return Offer{What: what, Name: name, Report: func(ctx context.Context, w io.Writer, s export.Style) error {
		return export.WriteAudit(ctx, w, report, s)
	}}
}

func (f *findingsTab) controls() (*grid.Grid, *filterBox) {
	if !f.content.content.Visible() {
		return nil, nil
	}
	return f.items.grid, f.box
}
