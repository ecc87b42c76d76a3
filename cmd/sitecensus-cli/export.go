package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"sitecensus/engine/census"
	"sitecensus/engine/export"
	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/engine/query"
)

type exportFlags struct {
	filters    optionFlags
	output     *output
	sort       string
	descending bool
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "export RUN...",
		Short: "Write the URLs of saved runs",
		Long:  "Write the rows of saved runs, all of them or those that pass the filters. " + runHelp,
		Example: `  sitecensus-cli export example.com
  sitecensus-cli export 3 --include '/blog/' --sort lastmod --descending --output blog.xlsx
  sitecensus-cli export 3 4 --output client.sitecensus`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE:              func(command *cobra.Command, names []string) error { return a.runExport(command.Context(), names, &f) },
	}
	f.output = a.addOutputFlags(command, export.Formats)
	command.Flags().StringVar(&f.sort, "sort", "", "Order the rows by this `COLUMN` of the CSV, instead of shortest path first")
	command.Flags().BoolVar(&f.descending, "descending", false, "Reverse the order; empty cells stay last")
	completeWith(command, "sort", columnNames(census.Columns)...)
	f.filters = addOptionFlags(command, nil, func(d options.Definition) bool { return d.Filter })
	return command
}

func columnNames(columns []*census.Column) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

func (a *app) runExport(ctx context.Context, names []string, f *exportFlags) error {
	filters, err := f.filters.over(query.Unfiltered())
	if err != nil {
		return err
	}
	if err := f.output.prepare(); err != nil {
		return err
	}
	filtered := filters.Options != query.Unfiltered()
	if filtered && f.output.style.Format == export.RunFile {
		return fault.New(fault.Validation, "A run file holds whole runs, so filters do not apply to it", "Leave out the filters, or choose another format")
	}
	runs, err := a.load(ctx, names...)
	if err != nil {
		return err
	}
	var views []query.View
	for _, run := range runs {
		view, err := f.view(ctx, run, filters.Options, filtered)
		if err != nil {
			return err
		}
		views = append(views, view)
	}
	if err := f.output.rows(ctx, export.Request{Views: views, Unsorted: !f.sorts()}); err != nil {
		return err
	}
	for _, view := range views {
		a.warnIfNotWhole(view.Run)
	}
	return nil
}

func (f *exportFlags) view(ctx context.Context, run *census.Run, filters options.Options, filtered bool) (_ query.View, err error) {
	order := query.Order{Descending: f.descending}
	if f.sort != "" {
		if order.Column = run.Column(f.sort); order.Column == nil {
			return query.View{}, fault.New(fault.Validation, "There is no column “"+f.sort+"” to sort by",
				"Use one of "+strings.Join(columnNames(run.AllColumns()), ", "))
		}
	}
	if filtered {
		if run, err = query.Narrow(ctx, run, filters, order); err != nil {
			return query.View{}, err
		}
	}
	rows := query.All(run)
	if f.sorts() {
		rows, err = query.Sort(ctx, run, rows, order)
	}
	return query.View{Run: run, Rows: rows}, err
}

func (f *exportFlags) sorts() bool { return f.sort != "" || f.descending }
