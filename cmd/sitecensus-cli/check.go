package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sitecensus/engine/audit"
	"sitecensus/engine/census"
	"sitecensus/engine/demo"
	"sitecensus/engine/discover"
	"sitecensus/engine/export"
	"sitecensus/engine/fault"
	"sitecensus/engine/jobs"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
)

type checkFlags struct {
	access, filters optionFlags
	output          *output
	sample          int
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check RUN",
		Short: "Fetch a run's pages, and save their status, title and canonical",
		Long: "Fetch a run's pages with the options that it was mapped with, unless flags change them. A login must be given again.\n" +
			"Results are saved as they arrive, so the same command goes on where it stopped. " + runHelp,
		Example:           "  sitecensus-cli check example.com --sample 100\n  sitecensus-cli check 3 --include '/products/'",
		Args:              exactly(1),
		ValidArgsFunction: a.completeRuns,
		RunE:              func(command *cobra.Command, args []string) error { return a.runCheck(command, args[0], &f) },
	}
	f.output = a.addOutputFlags(command, tableFormats)
	command.Flags().IntVar(&f.sample, "sample", 0, "Check `N` random URLs of each section, and report shares with their 95% intervals")
	f.filters = addOptionFlags(command, nil, named("scope", "folder", "max-path-depth", "include", "exclude"))
	f.access = addOptionFlags(command, nil, named("robots", "connections", "rate", "user", "header", "user-agent", "proxy",
		"allow-private", "connect-to", "max-requests", "max-bytes", "max-time"))
	return command
}

func (a *app) runCheck(command *cobra.Command, name string, f *checkFlags) error {
	ctx := command.Context()
	if command.Flags().Changed("sample") && f.sample < 1 {
		return fault.New(fault.Validation, "--sample cannot be "+words.Number(f.sample), "Use a whole number from 1 up, such as 100")
	}
	if err := f.output.prepare(); err != nil {
		return err
	}
	runs, err := a.load(ctx, name)
	if err != nil {
		return err
	}
	run := runs[0]
	settings, err := f.access.over(run.Options)
	if err != nil {
		return err
	}
	rows, err := f.rows(ctx, run)
	if err != nil {
		return err
	}
	if run.Seed == demo.UsualURL {
		site, err := demo.Start()
		if err != nil {
			return err
		}
		defer site.Close()
	}
	pages, took := discover.Estimate(run, rows, settings.Options)
	if pages == 0 {
		a.say("These pages of run %d have all been checked already.", run.ID)
	} else {
		a.say("Checking %s of run %d, which should take about %s.", words.Count(pages, "page"), run.ID, words.Duration(max(took, time.Second)))
	}

	library, err := a.library()
	if err != nil {
		return err
	}
	job := queue(library, true).Check(run.ID, rows, f.sample, settings)
	a.await(ctx, []*jobs.Job{job})
	result := job.Result()
	if result.Run != nil {
		if err := a.reportCheck(result.Run, rows, f); err != nil {
			return err
		}
	}
	if result.SaveErr != nil {
		return result.SaveErr
	}
	return result.Err
}

func (f *checkFlags) rows(ctx context.Context, run *census.Run) ([]uint32, error) {
	filters, err := f.filters.over(query.Unfiltered())
	switch {
	case err != nil:
		return nil, err
	case f.sample > 0 && filters.Options != query.Unfiltered():
		return nil, fault.New(fault.Validation, "A sample is drawn from the whole run, so filters do not apply to it", "Leave out either --sample or the filters")
	case f.sample > 0:
		return audit.Sample(run, f.sample), nil
	}
	rows, _, err := query.Keep(ctx, run, query.All(run), filters.Options)
	return append([]uint32{}, rows...), err // nil would mean every row
}

// reportCheck prints the sections' shares after a sample, and else the checked rows.
func (a *app) reportCheck(run *census.Run, rows []uint32, f *checkFlags) error {
	var broken, redirecting, unchecked int
	var why string
	for _, row := range rows {
		switch page, _ := run.Rows.Page(int(row)); {
		case !page.Judged():
			if unchecked++; why == "" {
				why = run.Rows.URL(int(row)) + ": " + cmp.Or(page.Unchecked, "Its turn had not come")
			}
		case page.Broken():
			broken++
		case page.Redirected():
			redirecting++
		}
	}
	defer func() {
		a.say("%s: %s broken, %s redirecting, %s not checked. For the findings: sitecensus-cli audit %d",
			words.Count(len(rows), "page"), words.Number(broken), words.Number(redirecting), words.Number(unchecked), run.ID)
		if unchecked > 0 {
			a.say("  The first not checked is %s.", why)
		}
	}()
	switch {
	case f.sample > 0:
		return f.output.table(func(w io.Writer, style export.Style) error { return export.WriteHealth(w, audit.Health(run), style) })
	case f.output.style.Format == export.Text && f.output.path == "":
		return nil // a bare list of the URLs would tell nothing new
	}
	ctx := context.Background() // what was learnt is printed after Ctrl-C too
	return f.output.rows(ctx, export.Request{Views: []query.View{{Run: run, Rows: slices.Clone(rows)}}, Unsorted: true})
}
