package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sitecensus/engine/census"
	"sitecensus/engine/demo"
	"sitecensus/engine/export"
	"sitecensus/engine/fault"
	"sitecensus/engine/jobs"
	"sitecensus/engine/options"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
	"sitecensus/store"
)

// mostFilesNamed is how many unread sitemaps a summary names. JSON and the library name them all.
const mostFilesNamed = 10

type mapFlags struct {
	options    optionFlags
	output     *output
	preset     string
	save, demo bool
}

func (a *app) mapCommand() *cobra.Command {
	var f mapFlags
	command := &cobra.Command{
		Use:   "map SEED...",
		Short: "List the URLs of sites",
		Long: `List the URLs of up to 100 seeds. A seed is a domain, a page, a sitemap's address or a sitemap file.
The URLs go to standard output. The summary, which says what could not be read, goes to standard error.`,
		Example: `  sitecensus-cli map example.com
  sitecensus-cli map --include '/blog/' --max-path-depth 3 --output blog.csv example.com
  sitecensus-cli map --sources both --save example.com
  sitecensus-cli map --format json https://example.com/sitemap.xml
  sitecensus-cli map --demo`,
		RunE: func(command *cobra.Command, seeds []string) error { return a.runMap(command.Context(), seeds, &f) },
	}
	f.output = a.addOutputFlags(command, export.Formats)
	flags := command.Flags()
	flags.BoolVar(&f.save, "save", false, "Also keep the results in the library")
	flags.BoolVar(&f.demo, "demo", false, "Map the built-in demo site, which needs no network")
	flags.StringVar(&f.preset, "preset", "", "`quick` takes a bounded look at the site's own sitemaps; other flags override it")
	completeWith(command, "preset", "quick")
	f.options = addOptionFlags(command, new(options.Default()), func(options.Definition) bool { return true })
	return command
}

func (f *mapFlags) settings() (options.Settings, error) {
	switch strings.ToLower(f.preset) {
	case "":
		return f.options.over(options.Default())
	case "quick":
		return f.options.over(options.Quick())
	}
	return options.Settings{}, fault.New(fault.Validation, "There is no preset “"+f.preset+"”", "Use --preset quick, or leave it out")
}

func (a *app) runMap(ctx context.Context, typed []string, f *mapFlags) error {
	settings, err := f.settings()
	if err != nil {
		return err
	}
	if err := f.output.prepare(); err != nil {
		return err
	}
	if f.demo {
		if len(typed) > 0 {
			return fault.New(fault.Validation, "--demo takes no seed", "Leave out either the seed or --demo")
		}
		site, err := demo.Start()
		if err != nil {
			return err
		}
		defer site.Close()
		typed, settings.AllowPrivate = []string{site.URL}, true
	}
	seeds, err := options.ParseSeeds(typed, settings.Access, true)
	if err != nil {
		return err
	}
	var library *store.Library
	if f.save || settings.Reuse > 0 {
		if library, err = a.library(); err != nil {
			return err
		}
	}
	all, err := queue(library, f.save).Map(seeds, settings)
	if err != nil {
		return err
	}
	a.await(ctx, all)

	ctx = context.WithoutCancel(ctx) // what was found is printed after Ctrl-C too
	var views []query.View
	for _, job := range all {
		run := job.Result().Run
		views = append(views, query.View{Run: run, Rows: query.All(run)})
	}
	// A bare list of nothing is no reason to lose the file of the last good map.
	bare := f.output.style.Format == export.Text || f.output.style.Format == export.CSV || f.output.style.Format == export.Sitemap
	if f.output.path == "" || !bare || slices.ContainsFunc(views, func(v query.View) bool { return v.Run.Status != census.Failed }) {
		err = f.output.rows(ctx, export.Request{Views: views, Unsorted: true})
	}
	for _, job := range all {
		if result := job.Result(); !a.summarise(result) && err == nil {
			err = errReported
		}
	}
	return err
}

// summarise tells how a map went, and reports whether it did what was asked.
func (a *app) summarise(result jobs.Result) bool {
	run := result.Run
	if run.Status == census.Failed { // its reason would only repeat its error
		a.say("%s: %s", run.Seed, run.Status)
	} else {
		a.say("%s: %s", run.Seed, run.Summary())
	}
	if run.Error != nil {
		a.say("  %s", run.Error)
	}
	unread := 0
	for _, file := range run.Sitemaps {
		if file.Outcome != census.FileRead && (run.Error == nil || file.Trouble() != run.Error.Cause) {
			if unread++; unread <= mostFilesNamed {
				a.say("  %s: %s", file.Outcome, file.Trouble())
			}
		}
	}
	if unread > mostFilesNamed {
		a.say("  and %s more, which --format json names", words.Number(unread-mostFilesNamed))
	}
	for _, note := range run.Notes {
		a.say("  Note: %s", note)
	}
	switch {
	case result.SaveErr != nil:
		a.say("  Not saved: %s", result.SaveErr)
	case result.Reused:
		a.say("  From the run of %s; leave out --reuse for a fresh one.", run.Started.Local().Format("2 Jan 15:04"))
	case run.ID != 0:
		a.say("  Saved as run %d.", run.ID)
	}
	return run.Status != census.Failed && result.SaveErr == nil
}
