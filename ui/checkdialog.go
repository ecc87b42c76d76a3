package ui

import (
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/audit"
	"sitecensus/engine/census"
	"sitecensus/engine/discover"
	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
	"sitecensus/ui/look"
)

const (
	defaultSample = 100
	// quickCheck is the most pages for which checking all of them is the first thing to offer.
	quickCheck = 2000
)

var sampleSizes = []int{20, 50, defaultSample, 200, 400, 1000}

// checkDialog says how long a page check will take before it starts one.
type checkDialog struct {
	*sheet
	item     *item
	run      *census.Run
	scopes   []checkScope
	scope    int
	size     int
	form     *optionForm
	estimate *widget.Label
	counter  look.Worker
}

// checkScope is a set of pages on offer: some rows, a sample, or with neither the whole run.
type checkScope struct {
	label   string
	rows    []uint32
	sampled bool
}

// showCheck offers to check the open run. Rows, if not nil, are what the user asked to check.
func (w *Window) showCheck(rows []uint32) {
	it, run := w.view.item, w.view.run
	if run == nil || !it.checkable() {
		w.showError("The pages cannot be checked yet", fault.New("", "Only a finished, saved run with URLs can be checked, by one job at a time",
			"Wait until its job has ended, or stop it"))
		return
	}
	d := &checkDialog{item: it, run: run, size: defaultSample, estimate: wrapping(look.Heading(" "))}
	if run.Sample > 0 {
		d.size = run.Sample
	}
	d.scopes = checkScopes(run, rows, w.view.tabs.ViewRows())
	var labels []string
	for _, scope := range d.scopes {
		labels = append(labels, scope.label)
	}
	sizes := slices.Compact(slices.Sorted(slices.Values(append([]int{d.size}, sampleSizes...))))
	var sizeLabels []string
	for _, size := range sizes {
		sizeLabels = append(sizeLabels, words.Count(size, "page")+" of each section")
	}
	sizeList := newDropdown(sizeLabels, slices.Index(sizes, d.size), func(at int) {
		d.size = sizes[at]
		d.recount()
	})
	look.SetEnabled(sizeList, d.scopes[0].sampled)
	which := newRadios(labels, func(at int) {
		d.scope = at
		look.SetEnabled(sizeList, d.scopes[at].sampled)
		w.window.Canvas().Unfocus()
		d.recount()
	})

	settings := options.Settings{Options: run.Options, Access: w.memory.logins[d.target().origin]}
	if settings.Validate() != nil {
		settings.Options = options.Default()
	}
	d.form = newOptionForm(settings, func(string) { d.recount() })
	access := d.form.explained(definitions("user", "header", "rate", "connections", "robots", "user-agent", "proxy", "allow-private")...)
	lost, _ := lostAccess(run.Info, settings.Access)
	setVisible(access, lost != "")
	var more *widget.Button
	more = widget.NewButton("Login and speed…", func() {
		more.Hide()
		setVisible(access, true)
		d.fit()
		d.focus(d.form.input("user"))
	})
	setVisible(more, !access.Visible())

	about := "Fetches pages for their status, redirects, canonical, noindex and title. It saves as it goes: stop it at any time, and it goes on where it was."
	d.sheet = w.newSheet("Check pages", wideSheet+60, wrapping(look.Muted(strings.TrimSpace(about+" "+lost))),
		labelled(look.Muted("Pages"), which, look.Muted("Sample"), row(sized(240, sizeList))), d.estimate, access).withDefault("Start", d.start)
	d.aside.Add(more)
	d.onClosed = func() {
		d.counter.Cancel()
		// Fyne keeps a closed dialog for a while, and it must not keep a run alive.
		d.run = nil
	}
	d.recount()
	d.show()
}

// checkScopes puts first what the user most likely means.
func checkScopes(run *census.Run, asked, view []uint32) []checkScope {
	total := run.Rows.Len()
	scopes := []checkScope{{label: "All " + words.Count(total, "URL")}, {label: "A random sample of each section", sampled: true}}
	if total > quickCheck || run.Sample > 0 {
		slices.Reverse(scopes)
	}
	switch {
	case len(asked) > 0 && len(asked) < total:
		return slices.Insert(scopes, 0, checkScope{label: "The chosen rows (" + words.Count(len(asked), "URL") + ")", rows: asked})
	case len(view) > 0 && len(view) < total:
		return slices.Insert(scopes, 0, checkScope{label: "The current view (" + words.Count(len(view), "URL") + ")", rows: view})
	}
	return scopes
}

func (d *checkDialog) target() target {
	if d.run.Root == "" {
		return target{}
	}
	return targetOf(options.Seed{URL: d.run.Seed})
}

func (d *checkDialog) request() checkRequest {
	request := checkRequest{rows: d.scopes[d.scope].rows, settings: d.form.settings}
	if d.scopes[d.scope].sampled {
		request.sample = d.size
	}
	return request
}

type checkCost struct {
	asked, due int
	took       time.Duration
}

func (d *checkDialog) recount() {
	d.accept.Disable()
	d.complain(nil)
	request, run := d.request(), d.run
	look.Go(&d.counter, func(context.Context) (cost checkCost, _ error) {
		rows := request.rows
		if request.sample > 0 {
			rows = audit.Sample(run, request.sample)
		} else if rows == nil {
			rows = query.All(run)
		}
		cost.asked = len(rows)
		cost.due, cost.took = discover.Estimate(run, rows, request.settings.Options)
		return cost, nil
	}, func(cost checkCost, err error) {
		d.complain(err)
		text := words.Count(cost.due, "page") + " to fetch: about " + words.Duration(max(time.Second, cost.took.Round(time.Second))) + "."
		if cost.due == 0 {
			text = "These pages are all checked already. To check them afresh, map the site again."
		} else if done := cost.asked - cost.due; done > 0 {
			text += " Checked already: " + words.Number(done) + "."
		}
		d.estimate.SetText(text)
		// A sample of pages that are all checked still gives its shares.
		look.SetEnabled(d.accept, err == nil && (cost.due > 0 || request.sample > 0 && request.sample != run.Sample))
		d.fit()
	})
}

func (d *checkDialog) start() {
	err := d.form.err()
	if d.complain(err); err != nil {
		return
	}
	d.window.memory.rememberLogin(d.target(), d.form.settings.Access)
	d.close()
	d.window.startCheck(d.item, d.request())
}
