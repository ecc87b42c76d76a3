package tabs

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sitecensus/engine/date"
	"sitecensus/engine/fault"
	"sitecensus/engine/query"
	"sitecensus/engine/words"
)

// dateRange filters by the date of last change: a recent period, or dates typed at either end.
type dateRange struct {
	bar      *filterBar
	from, to *dateEntry
	problem  error
}

type dateEntry struct {
	*widget.Entry
	frame   *drawing
	content fyne.CanvasObject
}

func newDateRange(bar *filterBar) *dateRange {
	r := &dateRange{bar: bar}
	entry := func(placeholder string) *dateEntry {
		e := &dateEntry{Entry: widget.NewEntry(), frame: errorFrame()}
		e.PlaceHolder, e.OnChanged, e.content = placeholder, func(string) { r.typed() }, container.NewStack(e.Entry, e.frame)
		return e
	}
	r.from, r.to = entry("From YYYY-MM-DD"), entry("To YYYY-MM-DD")
	return r
}

// unfinished matches a date that is still being typed, and keeps the part of it that is clear.
var unfinished = regexp.MustCompile(`^(?:\d{1,3}|(\d{4})-0?|(\d{4}-\d\d?)-0?)$`)

// span is the year, month or day that is typed, as its first instant and the one after its last.
func (e *dateEntry) span() (first, end time.Time, err error) {
	text := unfinished.ReplaceAllString(strings.TrimSpace(e.Text), "$1$2")
	when, _ := date.Parse([]byte(text))
	setVisible(e.frame, text != "" && when == 0)
	switch first = when.Time(); {
	case text == "":
	case when == 0:
		err = fault.New("", "“"+words.Shorten(text, 30)+"” is not a clear date", "Write it as 2026-07-01, 2026-07 or 1 July 2026")
	case when.HasTime():
		end = first.Add(time.Second)
	case when.HasDay():
		end = first.AddDate(0, 0, 1)
	case when.HasMonth():
		end = first.AddDate(0, 1, 0)
	default:
		end = first.AddDate(1, 0, 0)
	}
	return first, end, err
}

func (r *dateRange) typed() {
	from, _, err := r.from.span()
	_, to, toErr := r.to.span()
	switch {
	case err != nil:
	case toErr != nil:
		err = toErr
	case !to.IsZero() && !from.Before(to):
		r.to.frame.Show()
		err = fault.New("", "The range ends before it starts", "Swap the two dates")
	}
	r.problem = err
	if r.bar.explain(); err == nil {
		r.bar.table.change(func(c *criteria) { c.From, c.To, c.Undated, c.period = from, to, false, "" })
	}
}

func (r *dateRange) setText(f query.Filter) {
	from, to := dayNames(f)
	setQuietly(r.from.Entry, from)
	setQuietly(r.to.Entry, to)
	if r.problem != nil {
		r.problem = nil
		r.from.frame.Hide()
		r.to.frame.Hide()
		r.bar.explain()
	}
}

func (r *dateRange) set(c *criteria, period string, f query.Filter) {
	c.From, c.To, c.Undated, c.period = f.From, f.To, f.Undated, period
	r.setText(f)
}

func (r *dateRange) clear(c *criteria) { r.set(c, "", query.Filter{}) }

func (r *dateRange) choices() choices {
	chosen := periodName(&r.bar.table.criteria)
	period := func(name string, f query.Filter) choice {
		return choice{label: words.Capitalised(name), chosen: name == chosen, pick: func() {
			r.bar.table.change(func(c *criteria) { r.set(c, name, f) })
		}}
	}
	// Whole UTC days, as the dates in the table are. Dates in the future are no recent change.
	today := time.Now().UTC().Truncate(24 * time.Hour)
	list := []choice{r.bar.any(r.clear)}
	for _, days := range []int{7, 30, 90, 365} {
		list = append(list, period("last "+strconv.Itoa(days)+" days", query.Filter{From: today.AddDate(0, 0, -days), To: today.AddDate(0, 0, 1)}))
	}
	return choicesOf(append(list,
		period("over a year ago", query.Filter{To: today.AddDate(0, 0, -365)}),
		period("no date", query.Filter{Undated: true}))...)
}

// dayNames writes the first and the last day of a filter's range, or "" for an open end.
func dayNames(f query.Filter) (from, to string) {
	if !f.From.IsZero() {
		from = f.From.Format(time.DateOnly)
	}
	if !f.To.IsZero() {
		to = f.To.Add(-time.Second).Format(time.DateOnly)
	}
	return from, to
}

func periodName(c *criteria) string {
	switch from, to := dayNames(c.Filter); {
	case c.period != "":
		return c.period
	case c.Undated:
		return "no date"
	case from == to:
		return from
	case to == "":
		return "from " + from
	case from == "":
		return "until " + to
	default:
		return from + " to " + to
	}
}
