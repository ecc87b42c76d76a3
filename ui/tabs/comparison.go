package tabs

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime/debug"

	"sitecensus/engine/census"
	"sitecensus/engine/compare"
	"sitecensus/engine/words"
	"sitecensus/ui/look"
)

// question is one comparison that can be asked for.
type question struct {
	rows             *census.Rows
	other            int
	swapped, rewrite bool
}

// answer is a comparison, ready to show.
type answer struct {
	*compare.Result
	other      *census.Run
	suggestion compare.Rewrite
	lists      []changeList
}

type changeList struct {
	compare.List
	rows *rowList
}

// compareRuns takes the earlier run for the old one, unless they are swapped.
func compareRuns(ctx context.Context, run, other *census.Run, q question) (*answer, error) {
	if other.Rows.Len() > idleRows {
		// With two huge runs held, the collector's usual headroom is hundreds of megabytes.
		debug.FreeOSMemory()
		defer debug.FreeOSMemory()
	}
	older, newer := other, run
	if other.Started.After(run.Started) != q.swapped {
		older, newer = run, other
	}
	a := &answer{other: other}
	var rewrites []compare.Rewrite
	if suggestion, differ := compare.SuggestRewrite(older, newer); differ {
		if a.suggestion = suggestion; q.rewrite {
			rewrites = append(rewrites, suggestion)
		}
	}
	var err error
	if a.Result, err = compare.Runs(ctx, older, newer, rewrites); err != nil {
		return nil, err
	}
	for _, list := range a.Lists() {
		if len(list.Rows) > 0 || list.Name == "added" || list.Name == "removed" || list.Name == "unchanged" {
			a.lists = append(a.lists, changeList{list, &rowList{list.Rows, list.Columns}})
		}
	}
	return a, nil
}

func headline(counts string, since census.Info) string {
	return counts + " since " + dayOrTime(since.Started)
}

// findHeadline compares with the previous run once, and keeps only the counts. Huge runs get the
// difference of their totals instead, since the exact counts would take a second run's memory.
func (c *changesTab) findHeadline() {
	run, host := c.tabs.run, c.tabs.host
	other, found := run.Previous(host.Runs())
	if run.Imported || other.ID == c.headlineFor {
		return
	}
	c.headlineFor = other.ID
	c.counter.Cancel()
	host.SetHeadline("")
	switch growth := run.Count - other.Count; {
	case !found || run.Count == 0:
	case run.Count+other.Count <= idleRows:
		look.Go(&c.counter, func(ctx context.Context) (*answer, error) {
			loaded, err := host.Load(ctx, other.ID)
			if err != nil {
				return nil, err
			}
			return compareRuns(ctx, run, loaded, question{})
		}, func(a *answer, err error) {
			if err == nil { // the Changes tab tells of an error when it is opened
				host.SetHeadline(headline(a.Headline(), other))
			}
		})
	case run.Status.Whole() && other.Status.Whole() && run.Options == other.Options && run.Seed == other.Seed:
		host.SetHeadline(headline("Total "+words.If(growth >= 0, "+")+words.Number(growth), other))
	}
}

func runName(info census.Info) string {
	name := cmp.Or(info.Name, words.If(info.Imported, filepath.Base(info.Seed)), info.Site())
	name = words.Plain(words.Shorten(name, 40)) + ", " + words.If(info.Imported, "imported ") + look.When(info.Started)
	return name + words.If(!info.Status.Whole(), " ("+string(info.Status)+")")
}
