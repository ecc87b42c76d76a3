package tabs

import (
	"image/color"
	"net/url"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/fault"
	"sitecensus/engine/words"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
)

// filterBox is an entry that narrows a grid: Escape empties it, and Down or Enter goes to the rows.
type filterBox struct {
	widget.Entry
	rows     *grid.Grid
	onEscape func()
}

func newFilterBox(placeholder string, rows *grid.Grid, changed func()) *filterBox {
	b := &filterBox{rows: rows}
	b.ExtendBaseWidget(b)
	b.onEscape = func() { b.SetText("") }
	b.PlaceHolder, b.Icon, b.OnChanged = placeholder, theme.SearchIcon(), func(string) { changed() }
	return b
}

func (b *filterBox) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyEscape:
		b.onEscape()
	case fyne.KeyDown, fyne.KeyReturn, fyne.KeyEnter:
		b.rows.Focus()
		if b.rows.Current() < 0 {
			b.rows.Select(b.rows.Top())
		}
	default:
		b.Entry.TypedKey(event)
	}
}

// setQuietly changes an entry's text without calling it back.
func setQuietly(entry *widget.Entry, text string) {
	if entry.Text != text {
		changed := entry.OnChanged
		entry.OnChanged = nil
		entry.SetText(text)
		entry.OnChanged = changed
	}
}

// wordTest matches short lists as the table's filter matches rows: every word, and no -word.
func wordTest(typed string) func(text string) bool {
	wanted := strings.Fields(strings.ToLower(typed))
	return func(text string) bool {
		if len(wanted) > 0 {
			text = strings.ToLower(text)
		}
		for _, word := range wanted {
			if word, unwanted := strings.CutPrefix(word, "-"); word != "" && strings.Contains(text, word) == unwanted {
				return false
			}
		}
		return true
	}
}

// drawing is a widget that is only what its function draws.
type drawing struct {
	widget.BaseWidget
	size fyne.Size
	draw func(s *look.Sketch, box look.Box)
}

func newDrawing(size fyne.Size, draw func(*look.Sketch, look.Box)) *drawing {
	d := &drawing{size: size, draw: draw}
	d.ExtendBaseWidget(d)
	return d
}

func (d *drawing) CreateRenderer() fyne.WidgetRenderer {
	return look.NewSketch(d, func() fyne.Size { return d.size }, func(s *look.Sketch) {
		d.draw(s, look.Box{Width: d.Size().Width, Height: d.Size().Height})
	})
}

// errorFrame is a hidden red edge to lay over an entry.
func errorFrame() *drawing {
	frame := newDrawing(fyne.Size{}, func(s *look.Sketch, box look.Box) {
		s.Outline(box, theme.Color(theme.ColorNameError), 2).CornerRadius = theme.InputRadiusSize()
	})
	frame.Hide()
	return frame
}

func textFont() *look.Font { return look.FontOf(theme.TextSize(), false) }

func muted() color.Color { return theme.Color(look.ColorMuted) }

func setVisible(object fyne.CanvasObject, visible bool) {
	switch {
	case visible == object.Visible():
	case visible:
		object.Show()
	default:
		object.Hide()
	}
}

// setPressed shows whether a button that toggles something is on.
func setPressed(button *widget.Button, pressed bool) {
	importance := widget.MediumImportance
	if pressed {
		importance = widget.HighImportance
	}
	if button.Importance != importance {
		button.Importance = importance
		button.Refresh()
	}
}

func padded(vertical, horizontal float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), object)
}

// toolbar is a row whose first control takes the room that the others leave.
func toolbar(wide fyne.CanvasObject, others ...fyne.CanvasObject) *fyne.Container {
	return padded(2, 4, container.NewBorder(nil, nil, nil, container.NewHBox(others...), wide))
}

// below puts content under a head that is as tall as it needs.
func below(head, content fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(head, nil, nil, nil, content)
}

// scrollBeyond gives content the height that it needs, up to a limit past which it scrolls.
func scrollBeyond(limit float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(limitedHeight{layout.NewStackLayout(), limit, content}, container.NewVScroll(content))
}

type limitedHeight struct {
	stack   fyne.Layout
	limit   float32
	content fyne.CanvasObject
}

func (l limitedHeight) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	l.stack.Layout(objects, size)
}

func (l limitedHeight) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, min(l.limit, max(1, l.content.MinSize().Height)))
}

// pane shows its content, or in its place a message that says why there is none.
type pane struct {
	*fyne.Container
	content fyne.CanvasObject
	message string
}

func newPane(content fyne.CanvasObject) *pane {
	return &pane{Container: container.NewStack(content), content: content}
}

func (p *pane) say(icon fyne.Resource, title, text string, actions ...fyne.CanvasObject) {
	if p.message != title+text {
		p.message = title + text
		p.content.Hide()
		p.Objects = []fyne.CanvasObject{p.content, look.Empty(icon, title, look.Sentence(text), actions...)}
		p.Refresh()
	}
}

func (p *pane) sayError(title string, err error) {
	p.say(theme.ErrorIcon(), title, fault.From(err).Message())
}

func (p *pane) showContent() {
	if p.message != "" {
		p.message, p.Objects = "", p.Objects[:1]
		p.content.Show()
		p.Refresh()
	}
}

// openInBrowser opens web addresses only: a sitemap's text must never start another program.
func (t *Tabs) openInBrowser(address string) {
	link, err := url.Parse(address)
	if err != nil {
		// Browsers take a bare % that Go refuses, so hand the address on as it is.
		scheme, rest, _ := strings.Cut(address, ":")
		link = &url.URL{Scheme: scheme, Opaque: rest}
	}
	if link.Scheme != "http" && link.Scheme != "https" {
		t.host.ShowError(fault.New("", "This is not a web address, so a browser cannot open it", "Copy it instead"))
	} else if err := fyne.CurrentApp().OpenURL(link); err != nil {
		t.host.ShowError(fault.New("", "The browser did not open ("+err.Error()+")", "Copy the URL and paste it into your browser"))
	}
}

// nameAndCount is the columns of a side list, with room for counts up to largest.
func nameAndCount(largest int) []grid.Column {
	counts := look.FontOf(theme.TextSize(), true).Width(words.Number(largest), 200) + 16
	return []grid.Column{{Width: 40, Stretch: true}, {Width: counts, Trailing: true}}
}

// counted writes "12 of 300 URLs, 3 selected", leaving out what says nothing.
func counted(shown, total, selected int, noun string) string {
	text := words.Count(total, noun)
	if shown != total {
		text = words.Number(shown) + " of " + text
	}
	if selected > 0 {
		text += ", " + words.Number(selected) + " selected"
	}
	return text
}
