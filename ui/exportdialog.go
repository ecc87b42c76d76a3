package ui

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/export"
	"sitecensus/engine/fault"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
	"sitecensus/store"
	"sitecensus/ui/look"
)

var (
	separators     = []rune{',', ';', '\t'}
	separatorNames = []string{"Commas", "Semicolons", "Tabs"}
)

// exportDialog asks what to write and where. It asks for a folder and a name because Fyne's own
// save dialog empties the chosen file before anything is written.
type exportDialog struct {
	*sheet
	choice    exportChoice
	format    export.Format
	separator int

	what                      *widget.RadioGroup
	formatList, separatorList *dropdown
	folder, name              *entry
	separatorBox              *fyne.Container
	browse                    *widget.Button
	caveat, doing             *widget.Label
	meter                     *meter
	// suggested is the name that the dialog gave last; any other is the user's.
	suggested string

	adviser, writer look.Worker
}

func (w *Window) showExport(choices ...exportChoice) {
	d := &exportDialog{
		choice: choices[0], format: recall(w.memory, keyFormat, export.CSV),
		separator: min(max(recall(w.memory, keySeparator, 0), 0), len(separators)-1),
		folder:    newEntry(""), name: newEntry(""), caveat: remark(widget.WarningImportance), doing: remark(widget.LowImportance), meter: newMeter(),
	}
	var labels []string
	for _, choice := range choices {
		labels = append(labels, choice.label)
	}
	d.what = newRadios(labels, func(at int) {
		d.choice = choices[at]
		d.refresh()
		d.focus(d.name)
	})
	d.formatList = newDropdown([]string{""}, 0, func(at int) {
		d.format = d.choice.formats()[at]
		d.refresh()
	})
	d.separatorList = newDropdown(separatorNames, d.separator, func(at int) { d.separator = at })
	d.separatorBox = sized(130, d.separatorList)
	d.browse = widget.NewButton("Choose…", func() { w.chooseFolder(d.folder.Text, d.folder.SetText) })
	d.folder.SetText(w.exportFolder())
	d.name.OnChanged = d.nameTyped
	d.meter.Hide()

	var what fyne.CanvasObject = d.what
	if len(choices) == 1 {
		what = truncating(widget.NewLabel(labels[0]))
	}
	d.sheet = w.newSheet("Export", wideSheet, labelled(
		look.Muted("What"), what,
		look.Muted("Format"), beside(nil, d.formatList, d.separatorBox),
		look.Muted("Folder"), beside(nil, d.folder, d.browse),
		look.Muted("Name"), d.name,
	), d.caveat, d.doing, inset(0, 6, d.meter.Container)).withDefault("Export", d.prepare)
	d.onClosed = func() {
		if d.writer.Busy() {
			w.status.tell("The export was cancelled")
		}
		d.writer.Cancel()
		d.adviser.Cancel()
		// Fyne keeps a closed dialog for a while, and it must not keep a run alive.
		d.choice = exportChoice{}
		clear(choices)
	}
	d.refresh()
	d.show()
	d.focus(d.name)
}

func (w *Window) exportFolder() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(w.memory.text(keyFolder), home)
}

// refresh makes the format suit the choice, and the name suit both.
func (d *exportDialog) refresh() {
	formats := d.choice.formats()
	if !slices.Contains(formats, d.format) {
		d.format = export.CSV
	}
	d.formatList.Options = nil
	for _, format := range formats {
		d.formatList.Options = append(d.formatList.Options, format.Label())
	}
	d.formatList.Selected = d.format.Label()
	d.formatList.Refresh()
	setVisible(d.separatorBox, d.format == export.CSV)

	name := d.name.Text
	if name == d.suggested {
		name = export.SuggestName(d.choice.outline, d.format)
		if d.choice.suffix != "" {
			stem, partial := strings.CutSuffix(strings.TrimSuffix(name, d.format.Extension()), "-partial")
			if name = stem + "-" + d.choice.suffix; partial {
				name += "-partial"
			}
			name += d.format.Extension()
		}
		d.suggested = name
	} else if typed, known := export.FormatOf(name); known && typed != d.format {
		name = strings.TrimSuffix(name, filepath.Ext(name)) + d.format.Extension()
	}
	if name != d.name.Text {
		d.name.SetText(name)
		d.name.TypedShortcut(&fyne.ShortcutSelectAll{})
	}

	outline, format := d.choice.outline, d.format
	look.Go(&d.adviser, func(context.Context) (string, error) { return export.Caveat(outline, format), nil }, func(caveat string, _ error) {
		say(d.caveat, look.Sentence(caveat))
		d.fit()
	})
}

// nameTyped lets a typed extension choose the format.
func (d *exportDialog) nameTyped(name string) {
	if d.sheet != nil {
		d.complain(nil)
	}
	if typed, known := export.FormatOf(name); known && typed != d.format && slices.Contains(d.choice.formats(), typed) {
		d.format = typed
		d.refresh()
	}
}

// path is the file that the dialog names.
func (d *exportDialog) path() (string, error) {
	folder, name := strings.TrimSpace(d.folder.Text), strings.TrimSpace(d.name.Text)
	if home, err := os.UserHomeDir(); err == nil && (folder == "~" || strings.HasPrefix(folder, "~/")) {
		folder = filepath.Join(home, folder[1:])
	}
	typed, known := export.FormatOf(name)
	switch {
	case name == "":
		return "", fault.New("", "The file has no name", "Type one")
	case known && typed != d.format:
		return "", fault.New("", "This cannot be written as a "+typed.Extension()+" file", "Choose one of the formats in the list")
	case !known:
		name += d.format.Extension()
	}
	if filepath.IsAbs(name) {
		return name, nil
	}
	if !filepath.IsAbs(folder) {
		return "", fault.New("", "The folder is not a full path", "Pick one with Choose")
	}
	return filepath.Join(folder, name), nil
}

// prepare looks at what is there, and asks before it would be replaced.
func (d *exportDialog) prepare() {
	w := d.window
	path, err := d.path()
	if d.complain(err); err != nil {
		return
	}
	look.Go(&d.writer, func(context.Context) (exists bool, err error) {
		there, err := os.Stat(path)
		return err == nil && !there.IsDir(), export.Guard(path, w.store.Path())
	}, func(exists bool, err error) {
		switch d.complain(err); {
		case err != nil:
		case exists:
			w.confirm("Replace the file?", "“"+words.Shorten(words.Plain(filepath.Base(path)), 100)+"” is already in that folder.", "Replace", func() { d.write(path) })
		default:
			d.write(path)
		}
	})
}

func (d *exportDialog) setBusy(busy bool) {
	for _, control := range []fyne.Disableable{d.what, d.formatList, d.separatorList, d.folder, d.browse, d.name, d.accept} {
		look.SetEnabled(control, !busy)
	}
	d.meter.set(0)
	setVisible(d.meter.Container, busy)
	if say(d.doing, ""); busy {
		say(d.doing, "Preparing…")
		d.window.window.Canvas().Unfocus()
	}
	d.fit()
}

func (d *exportDialog) write(path string) {
	w, choice := d.window, d.choice
	style := export.Style{Format: d.format}
	if style.Format == export.CSV && !strings.EqualFold(filepath.Ext(path), ".tsv") {
		style.Separator = separators[d.separator]
	}
	var told time.Time
	style.Progress = func(done, total int) {
		if time.Since(told) >= pollEvery && total > 0 {
			told = time.Now()
			w.later(func() { d.progressed(done, total) })
		}
	}
	d.setBusy(true)
	rows, leftOut := 0, ""
	chore(w, &d.writer, func(ctx context.Context) ([]string, error) {
		if choice.report != nil {
			return []string{path}, export.SaveFile(path, func(to io.Writer) error { return choice.report(ctx, to, style.ForFile(path)) })
		}
		views, err := choice.views(ctx)
		if err != nil {
			return nil, err
		}
		for _, view := range views {
			rows += len(view.Rows)
		}
		dropped, why := export.LeftOut(views, style.Format)
		if rows -= dropped; !slices.ContainsFunc(choice.outline, func(v query.View) bool { return len(v.Rows) > 0 }) {
			leftOut = why // runs that were not loaded yet could not be warned of
		}
		return export.Save(ctx, path, export.Request{Style: style, Views: views, Extra: choice.extra, WriteRuns: store.WriteRuns, Library: w.store.Path()})
	}, func(files []string, err error) {
		d.setBusy(false)
		if err != nil {
			d.complain(err)
			d.focus(d.name)
			return
		}
		d.close()
		w.memory.setText(keyFolder, filepath.Dir(path))
		keep(w.memory, keyFormat, d.format)
		keep(w.memory, keySeparator, d.separator)
		news := "Exported " + cmp.Or(choice.what, words.Count(rows, "URL")) + " to " + filepath.Base(path)
		if len(files) > 1 {
			news += " and its " + words.Count(len(files)-1, "part")
		}
		w.status.tell(news)
		w.status.offer("Show folder", func() { w.showFolder(filepath.Dir(path)) })
		if leftOut != "" {
			w.inform("Some URLs were left out", leftOut)
		}
	})
}

func (d *exportDialog) progressed(done, total int) {
	if d.writer.Busy() {
		d.meter.set(float64(done) / float64(total))
		setText(d.doing, "Writing "+words.Number(done)+" of "+words.Number(total)+"…")
	}
}
