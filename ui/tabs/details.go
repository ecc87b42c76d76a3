package tabs

import (
	"strconv"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/date"
	"sitecensus/engine/words"
	"sitecensus/ui/look"
)

// maxListed is how many images, alternates or sitemaps of one row the details name.
const maxListed = 40

func (t *table) showDetails() {
	position := t.grid.Current()
	if position < 0 {
		t.details.set(hint("Select a row to see all that is known of it. Double-click or press Enter to open it in your browser."))
		t.scroll.Refresh()
		return
	}
	run, row := t.shown.run, int(t.shown.rows[position])
	address := run.Rows.URL(row)
	facts := []fact{{text: readable(address), exact: address, bold: true}}
	if t.own {
		facts = append(facts, t.tabs.findingFacts(row)...)
	}
	for _, column := range t.allColumns()[1:] {
		if column != t.detail {
			facts = append(facts, t.factsOf(run, row, column)...)
		}
	}
	if readable(address) != address {
		facts = append(facts, fact{label: "Exact form", text: address, wide: true})
	}
	t.details.set(facts...)
	t.scroll.Refresh()
}

// factsOf says what a column knows of a row: nothing, one fact, or one for each URL of a list.
func (t *table) factsOf(run *census.Run, row int, column *census.Column) []fact {
	exact := string(column.Append(nil, run, row))
	if exact == "" || column.Name == "seed" {
		return nil
	}
	f := fact{label: column.Title, text: readableCell(run, row, column), exact: exact}
	switch column.Name {
	case "http_status", "final_status":
		page, _ := run.Rows.Page(row)
		status, _ := strconv.Atoi(exact)
		if column.Name == "final_status" && !page.Redirected() {
			return nil
		}
		if f.text = statusName(status); page.Judged() {
			f.ink = statusInk(status)
		}
	case "linked":
		f.label, f.exact = "Linked from", run.Rows.LinkedFrom(row)
		f.text = readable(f.exact)
	case "sitemap":
		file := run.Rows.File(row)
		if f.text = sitemapName(run, file); t.own {
			f.onTap = func() { t.tabs.showSitemap(file) }
		}
	case "also_in", "redirects_to", "images", "videos", "alternates":
		return listFacts(column.Title, strings.Fields(exact))
	}
	if column.Kind == census.Date {
		if when, _ := column.Number(run, row); date.Date(when).HasTime() {
			f.text += " UTC"
		}
	}
	return []fact{f}
}

func listFacts(label string, addresses []string) []fact {
	var facts []fact
	for _, address := range addresses[:min(len(addresses), maxListed)] {
		facts = append(facts, fact{label: label, text: words.Shorten(readable(address), 300), exact: address, wide: true})
		label = " "
	}
	if more := len(addresses) - maxListed; more > 0 {
		facts = append(facts, fact{label: label, text: "and " + words.Number(more) + " more, which an export holds", wide: true})
	}
	return facts
}

// findingFacts lists what the audit found about a row.
func (t *Tabs) findingFacts(row int) []fact {
	t.wantAudit()
	report := t.audit.value
	if report == nil {
		if t.audit.worker.Busy() {
			return []fact{{label: "Findings", text: "Auditing…", ink: look.ColorMuted, wide: true}}
		}
		return nil
	}
	var facts []fact
	for _, finding := range report.Of(row) {
		text := finding.Title
		if detail := finding.DetailOf(row); detail != "" {
			text += ": " + detail
		}
		icon, ink := severityLook(finding.Severity)
		facts = append(facts, fact{
			label: words.Capitalised(string(finding.Severity)), text: text, icon: icon, ink: ink, wide: true,
			onTap: func() { t.showFinding(finding.Rule) },
		})
	}
	return facts
}
