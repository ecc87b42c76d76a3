package ui

import (
	"context"
	"slices"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/jobs"
	"sitecensus/engine/options"
	"sitecensus/ui/look"
)

// again maps a run's seed with its options once more, changed by the remedy if there is one.
func (w *Window) again(it *item, remedy *census.Remedy) {
	type order struct {
		seed     options.Seed
		settings options.Settings
	}
	info := it.Info
	// A seed that is a file is looked for on the disk.
	look.Go(new(look.Worker), func(context.Context) (o order, err error) {
		o.seed, o.settings, err = jobs.Again(info)
		return o, err
	}, func(o order, err error) {
		if err != nil {
			w.showError("This run cannot be repeated", err)
			return
		}
		w.repeat(o.seed, o.settings, info, remedy)
	})
}

func (w *Window) repeat(seed options.Seed, settings options.Settings, earlier census.Info, remedy *census.Remedy) {
	whom := targetOf(seed)
	settings.Access = w.memory.logins[whom.origin]
	start := func(settings options.Settings) {
		if remedy != nil {
			w.memory.rememberOptions(whom, settings.Options)
		}
		w.memory.rememberLogin(whom, settings.Access)
		w.bar.loadRemembered()
		w.startMaps([]options.Seed{seed}, settings)
	}
	why, asked := lostAccess(earlier, settings.Access)
	title := "Name the proxy again"
	if slices.Contains(asked, "user") {
		title = "Log in again"
	}
	switch {
	case remedy != nil && remedy.Value == "":
		title, asked = remedy.Label, slices.Insert(asked, 0, remedy.Option)
	case remedy != nil:
		if err := options.Lookup(remedy.Option).Set(&settings, remedy.Value); err != nil {
			w.showError("The map could not start", err)
			return
		}
	}
	if len(asked) == 0 {
		start(settings)
		return
	}
	w.askForOptions(title, why, asked, settings, start)
}

// lostAccess says what a run used that is not known any more, and names the options that held it.
// Going on without them would give another result, or show the site the user's own address.
func lostAccess(run census.Info, known options.Access) (lost string, names []string) {
	var parts []string
	if run.HadLogin && !known.HasLogin() {
		parts, names = append(parts, "a login or headers"), append(names, "user")
	}
	if run.HadProxy && known.Proxy == "" {
		parts, names = append(parts, "a proxy"), append(names, "proxy")
	}
	if names == nil {
		return "", nil
	}
	return "This run used " + strings.Join(parts, ", and ") + ". SiteCensus never saves that, so type it again below.", names
}

// askForOptions asks for values that only the user knows, and goes on with them.
func (w *Window) askForOptions(title, why string, asked []string, settings options.Settings, next func(options.Settings)) {
	var names []string
	for _, name := range asked {
		group := []string{name}
		if name == "user" || name == "header" {
			group = []string{"user", "header", "user-agent"}
		}
		names = append(names, slices.DeleteFunc(group, func(name string) bool { return slices.Contains(names, name) })...)
	}
	s := w.newSheet(title, wideSheet+80)
	form := newOptionForm(settings, func(string) { s.fit() })
	if why != "" {
		s.body.Add(paragraph(why))
	}
	s.body.Add(form.explained(definitions(names...)...))
	s.withDefault("Map again", func() {
		if s.complain(form.err()); form.err() == nil {
			s.close()
			next(form.settings)
		}
	}).show()
	s.focus(form.input(asked[0]))
}
