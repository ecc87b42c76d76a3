package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sitecensus/engine/export"
	"sitecensus/engine/fault"
	"sitecensus/engine/words"
	"sitecensus/store"
)

var tableFormats = []export.Format{export.Text, export.CSV, export.JSON}

// output is where and how a command prints its result.
type output struct {
	app                     *app
	formats                 []export.Format
	format, path, separator string
	style                   export.Style
}

func (a *app) addOutputFlags(command *cobra.Command, formats []export.Format) *output {
	o := &output{app: a, formats: formats}
	flags := command.Flags()
	flags.StringVar(&o.format, "format", "", "The `FORMAT`, one of "+strings.Join(o.names(), ", ")+"; the default is txt, or the extension of --output")
	flags.StringVarP(&o.path, "output", "o", "", "Write this `FILE` instead of standard output")
	flags.StringVar(&o.separator, "separator", ",", "The `CHARACTER` between the cells of a CSV: a comma, ; or tab")
	completeWith(command, "format", o.names()...)
	completeWith(command, "separator", ",", ";", "tab")
	return o
}

func (o *output) names() (names []string) {
	for _, format := range o.formats {
		names = append(names, string(format))
	}
	return names
}

// prepare refuses bad output flags before any work is done.
func (o *output) prepare() (err error) {
	format, _ := export.FormatOf(o.path)
	if o.format != "" {
		if format, err = export.ParseFormat(o.format); err != nil {
			return err
		}
	}
	if o.style.Format = cmp.Or(format, export.Text); !slices.Contains(o.formats, o.style.Format) {
		return fault.New(fault.Validation, "This command cannot write "+string(format), "Use --format with one of "+words.List(o.names(), len(o.formats)))
	}
	if o.style.Format == export.RunFile && o.path == "" {
		return fault.New(fault.Validation, "A run file cannot go to standard output", "Name it with --output")
	}
	if o.style.Separator, err = export.ParseSeparator(o.separator); err != nil || o.path == "" {
		return err
	}
	if library, err := o.app.library(); err == nil {
		if err := export.Guard(o.path, library.Path()); err != nil {
			return err
		}
	}
	return export.Probe(o.path)
}

// rows writes the views of a request.
func (o *output) rows(ctx context.Context, request export.Request) error {
	request.Style, request.WriteRuns = o.style, store.WriteRuns
	if _, leftOut := export.LeftOut(request.Views, o.style.Format); leftOut != "" {
		defer o.app.say("%s", leftOut)
	}
	if o.path == "" {
		return export.Write(ctx, o.app.stdout, request)
	}
	files, err := export.Save(ctx, o.path, request)
	if err == nil {
		o.app.say("Wrote %s", words.List(files, 3))
	}
	return err
}

// table writes anything other than rows.
func (o *output) table(write func(io.Writer, export.Style) error) error {
	if o.path == "" {
		return write(o.app.stdout, o.style)
	}
	return export.SaveFile(o.path, func(w io.Writer) error { return write(w, o.style.ForFile(o.path)) })
}
