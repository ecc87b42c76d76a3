package discover

import (
	"cmp"
	"slices"
	"sync"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

// collector is where URLs become rows: it dedupes, counts and applies the limit. One goroutine,
// the committer, changes it; the lock is for those that take snapshots meanwhile.
type collector struct {
	judge
	rulebook    *rulebook
	site        string // "" for a local file
	limit       int
	dropBlocked bool
	maxURLs     int

	mu   sync.Mutex
	rows *census.Builder
	// refused holds the unique URLs that are not rows, so that each is counted once.
	refused *census.Builder
	sources census.SourceCounts
	removed census.Removed
	// files are in the ledger for good, but for the last while it is read; pending ones follow them.
	files, pending    []*census.File
	pages, pagesKnown int
	origins           map[string]*originState
	lastOrigin        *originState
	// alternates holds the hreflang addresses that had not been listed when they were met.
	alternates *census.Builder
	// listedOnSite counts the unique URLs of the site that sitemaps gave, filtered or not.
	listedOnSite int
	// stop is set once no further URL can be taken.
	stop    *fault.Error
	limited bool
}

type originState struct {
	origin     string
	onSite     bool
	rules      *originRules
	rulesAsked bool
	// listed and outOfScope count its unique URLs; example is the first that was listed.
	listed, outOfScope int
	example            string
}

func newCollector(o options.Options, root string, filter *options.Filter, rulebook *rulebook) *collector {
	c := &collector{
		judge: judge{filter, o.IgnoreQuery}, rulebook: rulebook, dropBlocked: o.Robots == options.RobotsFilter, maxURLs: census.MaxURLs,
		rows: census.NewBuilder(), refused: census.NewBuilder(), alternates: census.NewBuilder(), origins: map[string]*originState{},
	}
	if root != "" {
		c.site = weburl.Site(weburl.Host(root))
	}
	if o.Search == "" { // a search must see everything before it can keep the best
		c.limit = o.Limit
	}
	return c
}

func (c *collector) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

// originOf must be called with the lock held.
func (c *collector) originOf(origin string) *originState {
	if c.lastOrigin != nil && c.lastOrigin.origin == origin {
		return c.lastOrigin
	}
	state := c.origins[origin]
	if state == nil {
		state = &originState{origin: origin, onSite: c.site != "" && weburl.OnSite(weburl.Host(origin), c.site)}
		c.origins[origin] = state
	}
	c.lastOrigin = state
	return state
}

// awaitRules reads, side by side, the rules of those origins that have not been asked yet. Origins
// take their places in the rulebook in document order, so the same ones get a verdict in every run.
func (c *collector) awaitRules(origins ...string) {
	var awaited []*originState
	c.locked(func() {
		for _, origin := range origins {
			if state := c.originOf(origin); state.onSite && !state.rulesAsked && c.stop == nil {
				state.rulesAsked, state.rules = true, c.rulebook.request(origin)
				awaited = append(awaited, state)
			}
		}
	})
	for _, state := range awaited {
		if state.rules != nil {
			<-state.rules.ready
		}
	}
}

// commit takes a batch of the sitemap with this number.
func (c *collector) commit(b *batch, file int) {
	c.awaitRules(b.unruled...)
	c.mu.Lock()
	defer c.mu.Unlock()
	index := c.rows.Index()
	entry := census.Entry{File: uint32(file)}
	const warmed = 64
	for i, hash := range b.hashes {
		if i%warmed == 0 {
			index.Warm(b.hashes[i:min(i+warmed, len(b.hashes))])
		}
		row, fresh := c.take(&entry, b.load(&entry, i), hash)
		switch {
		case fresh:
			c.countListed(&entry.Address)
		case row >= 0 && (!b.again || !c.rows.ListedIn(row, file)):
			c.rows.Relist(row, &entry)
		}
	}
	waiting := c.alternates.Index()
	for _, address := range b.alternates {
		hash := address.Hash()
		if _, listed := index.FindHashed(&address, hash); listed || c.alternates.Len() > c.maxURLs {
			continue
		}
		if _, met := waiting.FindHashed(&address, hash); !met {
			c.alternates.Add(&census.Entry{Address: address}, hash)
		}
	}
}

func (c *collector) countListed(address *census.Address) {
	state := c.originOf(address.Origin)
	if state.listed++; state.onSite {
		c.listedOnSite++
	} else if state.listed == 1 {
		state.example = address.String()
	}
}

// take returns the row of a candidate, or -1 if it has none, and whether its URL is new.
func (c *collector) take(entry *census.Entry, verdict options.Reason, hash uint32) (row int, fresh bool) {
	if verdict == options.Kept {
		if row, found := c.rows.Index().FindHashed(&entry.Address, hash); found {
			return row, false
		}
	}
	if c.refused.Len() > 0 {
		if _, found := c.refused.Index().FindHashed(&entry.Address, hash); found {
			return -1, false
		}
	}
	if c.seen() >= c.maxURLs {
		c.stop = cmp.Or(c.stop, fault.New(fault.CapacityExceeded, "One map can see "+words.Count(c.maxURLs, "URL")+" at most",
			"Map the site in parts, giving some of its sitemaps as the seeds of each"))
		return -1, false
	}
	if verdict == options.Kept && !entry.Marks.Has(census.RobotsKnown) {
		entry.Marks |= c.originOf(entry.Origin).rules.marks(entry.Path)
	}
	switch {
	case verdict != options.Kept:
		c.removed.Count(verdict, 1)
		if verdict == options.ByScope {
			c.originOf(entry.Origin).outOfScope++
		}
	case c.dropBlocked && entry.Marks.Has(census.RobotsBlocked):
		c.removed.Robots++
	case c.full():
		c.reachLimit()
	default:
		c.sources.Count(entry.Marks.Source())
		return c.rows.Add(entry, hash), true
	}
	c.refused.Add(&census.Entry{Address: entry.Address}, hash)
	return -1, true
}

func (c *collector) seen() int { return c.rows.Len() + c.refused.Len() }

func (c *collector) full() bool { return c.limit > 0 && c.rows.Len() >= c.limit }

// reachLimit records that the limit has left something out or unread.
func (c *collector) reachLimit() {
	if c.stop == nil {
		c.stop, c.limited = limitFault(c.limit), true
	}
}

func limitFault(limit int) *fault.Error {
	return fault.New(fault.CapacityExceeded, "The limit of "+words.Count(limit, "URL")+" was reached", "Raise or clear the limit to get the rest").
		About("limit")
}

// offer takes a URL that no sitemap gave. It returns its row, or -1, and whether the URL is new.
func (c *collector) offer(address census.Address, source census.Source) (row int, fresh bool) {
	address.Path = c.rowPath(address.Path)
	verdict, err := c.filter.Judge(address.Origin, address.Path)
	if err != nil {
		c.stop = cmp.Or(c.stop, fault.From(err))
		return -1, false
	}
	if verdict == options.Kept {
		c.awaitRules(address.Origin)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.take(&census.Entry{Address: address, Marks: source.Marks()}, verdict, address.Hash())
}

// addAlternates makes rows of the hreflang alternates that no sitemap listed.
func (c *collector) addAlternates() {
	for i := 0; i < c.alternates.Len() && c.stop == nil; i++ {
		c.offer(c.alternates.Address(i), census.FromHreflang)
	}
	c.alternates = nil
}

// learn adds details to the row at exactly this address, if there is one.
func (c *collector) learn(address census.Address, details census.Details) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if row, found := c.rows.Index().Find(address); found {
		c.rows.Learn(row, details)
	}
}

// snapshot completes info with what has been collected so far.
func (c *collector) snapshot(info census.Info) *census.Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	info.Count, info.TotalDiscovered, info.Pages = c.rows.Len(), c.seen(), c.pages
	info.Sources, info.Removed = c.sources, c.removed
	ledger := census.Ledger{Sitemaps: slices.Concat(c.files, c.pending), Robots: c.rulebook.records()}
	if c.site != "" {
		ledger.OffSite = c.hosts(func(s *originState) int {
			if s.onSite {
				return 0
			}
			return s.listed
		})
	}
	return &census.Run{Info: info, Ledger: ledger, Rows: c.rows.Snapshot()}
}

// hosts adds up a count of the origins by host, largest first.
func (c *collector) hosts(count func(*originState) int) []census.HostCount {
	var counts []census.HostCount
	position := map[string]int{}
	for origin, state := range c.origins {
		if count(state) == 0 {
			continue
		}
		host := weburl.Host(origin)
		at, known := position[host]
		if !known {
			at, position[host] = len(counts), len(counts)
			counts = append(counts, census.HostCount{Host: host})
		}
		counts[at].Count += count(state)
		counts[at].Example = max(counts[at].Example, state.example)
	}
	slices.SortFunc(counts, func(a, b census.HostCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Host, b.Host))
	})
	return counts
}

func (c *collector) progress() Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := Progress{URLs: c.rows.Len(), FilesRead: len(c.files), FilesKnown: len(c.files) + len(c.pending), Pages: c.pages, PagesKnown: c.pagesKnown}
	if p.FilesRead > 0 && c.files[p.FilesRead-1].Outcome == census.FilePending {
		p.FilesRead--
	}
	return p
}
