// Package discover maps one seed, and checks the pages of a run.
//
// Workers fetch, parse, normalise and filter side by side. One goroutine, the committer, takes
// their results in document order, so a result never depends on which request answered first.
package discover

import (
	"context"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/fetch"
	"sitecensus/engine/options"
	"sitecensus/engine/query"
	"sitecensus/engine/sitemap"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

// maxMoves is how often a site may turn out to have moved to another.
const maxMoves = 5

const largeRun = 100_000

// Map is the mapping of one seed. Run it once; the other methods are safe at any time.
type Map struct {
	seed     options.Seed
	settings options.Settings
	hosts    *fetch.Hosts
	state    atomic.Pointer[mapState]
}

// mapState is what other goroutines may look at while a map runs.
type mapState struct {
	info     census.Info
	survey   *survey
	finished *census.Run
}

// NewMap prepares a map. The settings must be valid.
func NewMap(seed options.Seed, settings options.Settings, hosts *fetch.Hosts) *Map {
	settings.Access = seed.Access(settings.Access)
	m := &Map{seed: seed, settings: settings, hosts: hosts}
	m.state.Store(&mapState{info: m.info(seed.URL, time.Now())})
	return m
}

func (m *Map) info(root string, started time.Time) census.Info {
	info := census.Info{
		Seed: m.seed.String(), Root: root, Domain: filepath.Base(m.seed.File), Started: started,
		Options: m.settings.Options, Status: census.Running,
		HadLogin: m.settings.Access.HasLogin(), HadProxy: m.settings.Access.Proxy != "",
	}
	if root != "" {
		info.Domain = weburl.Host(m.seed.URL)
	}
	return info
}

// Snapshot is the run so far.
func (m *Map) Snapshot() *census.Run {
	state := m.state.Load()
	if state.finished != nil {
		return new(*state.finished)
	}
	if state.survey == nil {
		return &census.Run{Info: state.info, Rows: census.NewBuilder().Snapshot()}
	}
	run := state.survey.collector.snapshot(state.info)
	run.Took = time.Since(run.Started)
	return run
}

// Progress is how far the map has come.
func (m *Map) Progress() Progress {
	state := m.state.Load()
	if run := state.finished; run != nil {
		return Progress{URLs: run.Count, Elapsed: run.Took}
	}
	if state.survey == nil {
		return Progress{}
	}
	p := state.survey.collector.progress()
	p.Elapsed, p.Wait = time.Since(state.info.Started), state.survey.client.Waiting()
	return p
}

// Run maps the seed. Whatever goes wrong is told by the run, which keeps all that was read; the
// error is always nil, and there so that a map and a check run alike.
func (m *Map) Run(ctx context.Context) (*census.Run, error) {
	started, o := time.Now(), m.settings.Options
	ctx, cancel := withTimeBudget(ctx, o)
	defer cancel()
	client := fetch.NewClient(m.seed.URL, m.settings, m.hosts)
	defer client.Close()

	root, notes := m.seed.URL, []string(nil)
	var s *survey
	var turn redirection
	for moves := 0; ; moves++ {
		s, turn = m.survey(ctx, client, m.info(root, started), turn)
		if turn.movedTo != "" && moves == maxMoves {
			s.failure = fault.New(fault.FetchFailed, m.seed.URL+" redirects from site to site without end",
				"Open the address in a browser, and have the site's owner correct the redirect")
			notes = nil
			break
		}
		if turn.movedTo != "" {
			notes = append(notes, root+" has moved for good to "+turn.movedTo+", which was mapped instead.")
			root, turn = turn.movedTo, redirection{}
		} else if !turn.isSitemap {
			break
		}
	}

	var ended *fault.Error
	if ctx.Err() != nil {
		ended = faultOf(context.Cause(ctx))
	}
	run := m.Snapshot()
	run.Notes = notes
	if o.Search != "" {
		run = keepBest(context.WithoutCancel(ctx), run)
	}
	s.judge(run, ended)
	run.Took = time.Since(started)
	m.state.Store(&mapState{finished: run}) // frees the survey's tables
	if run.TotalDiscovered >= largeRun {
		runtime.GC() // sorting and saving can then use that memory, instead of adding to it
	}
	return new(*run), nil
}

func withTimeBudget(ctx context.Context, o options.Options) (context.Context, context.CancelFunc) {
	if o.MaxTime == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, o.MaxTime, fault.New(fault.CapacityExceeded,
		"The time budget of "+words.Duration(o.MaxTime)+" was used up", "Raise --max-time to read the rest").About("max-time"))
}

// survey makes one attempt at info.Root. Known is what an earlier attempt found it to be.
func (m *Map) survey(ctx context.Context, client *fetch.Client, info census.Info, known redirection) (*survey, redirection) {
	ctx, crew := newCrew(ctx)
	defer crew.disband()
	o := m.settings.Options
	filter, err := options.NewFilter(o, info.Root)
	rulebook := newRulebook(ctx, crew, client, maxRuleOrigins)
	s := &survey{
		ctx: ctx, halt: crew.stop, crew: crew, options: o, client: client, root: info.Root, filter: filter, rulebook: rulebook,
		visitor:   &visitor{client: client, rulebook: rulebook, robots: o.Robots, withLinks: true},
		collector: newCollector(o, info.Root, filter, rulebook),
	}
	m.state.Store(&mapState{info: info, survey: s})

	switch {
	case err != nil:
		s.failure = fault.From(err)
	case m.seed.File != "":
		s.readDirect(m.seed.File, (*fileReader).readLocal)
	case known.isSitemap || sitemap.HasExtension(string(census.AddressOf(info.Root).Path)):
		s.readDirect(info.Root, known.source)
	default:
		return s, s.readSite()
	}
	return s, redirection{}
}

// keepBest leaves a run the rows that match its search, best first and within its limit.
func keepBest(ctx context.Context, run *census.Run) *census.Run {
	search := query.Unfiltered()
	search.Search, search.Limit = run.Options.Search, run.Options.Limit
	best, _ := query.Narrow(ctx, run, search, query.Order{}) // without a pattern, only the end of ctx is an error
	return best
}
