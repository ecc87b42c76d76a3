package query

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"sitecensus/engine/census"
	"sitecensus/engine/weburl"
)

// Bucket is one mark of a chart.
type Bucket struct {
	Label string
	Count int
	// Filter selects exactly the rows that were counted.
	Filter Filter
}

// Profile is the shape of some rows. It has no empty buckets.
type Profile struct {
	// Sections is largest first, over all hosts. The others ascend; a month reads "2026-07".
	Sections, Depths, Months, Statuses, Sources []Bucket
	// Undated counts the rows with no lastmod, and Blocked those that robots.txt closes to Googlebot.
	Undated, Blocked, Hosts int
}

// counts is one worker's share of a profile.
type counts struct {
	sections                                   *tally
	depths, months, statuses, sources, origins histogram
	blocked                                    int
}

// histogram counts small numbers in a slice and the rare others in a map.
type histogram struct {
	small []int
	large map[int]int
}

// histogramSize covers every month up to the year 2730.
const histogramSize = 1 << 15

func (h *histogram) add(value int) {
	if uint(value) < uint(len(h.small)) {
		h.small[value]++
	} else {
		h.addNew(value)
	}
}

func (h *histogram) addNew(value int) {
	if uint(value) < histogramSize {
		h.small = append(h.small, make([]int, value+1-len(h.small))...)
		h.small[value]++
		return
	}
	if h.large == nil {
		h.large = map[int]int{}
	}
	h.large[value]++
}

func (c *counts) add(store *census.Rows, row int) {
	path, marks := store.Path(row), store.Marks(row)
	c.sections.add(weburl.Section(path))
	c.depths.add(weburl.Depth(path))
	c.months.add(store.Lastmod(row).Month())
	c.statuses.add(int(statusOf(store, row)))
	c.sources.add(int(marks.Source()))
	c.origins.add(store.OriginNumber(row))
	if marks.Has(census.RobotsBlocked) {
		c.blocked++
	}
}

// Summarise counts rows by section, depth, month of last change, status and source.
func Summarise(ctx context.Context, run *census.Run, rows []uint32) (*Profile, error) {
	sections := PerWorker(newTally)
	shares := make([]*counts, len(sections))
	for worker := range shares {
		shares[worker] = &counts{sections: sections[worker]}
	}
	err := scan(ctx, NewSet(rows), func(worker int, block []uint32) error {
		for _, row := range block {
			shares[worker].add(run.Rows, int(row))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	groups, err := largestFirst(ctx, sections)
	if err != nil {
		return nil, err
	}
	p := &Profile{Sections: sectionBuckets(groups)}
	depths, months, statuses, sources, origins := totals{}, totals{}, totals{}, totals{}, totals{}
	for _, share := range shares {
		depths.add(share.depths)
		months.add(share.months)
		statuses.add(share.statuses)
		sources.add(share.sources)
		origins.add(share.origins)
		p.Blocked += share.blocked
	}
	p.Undated = months[0]
	delete(months, 0)
	p.Depths = depths.buckets(func(depth int) (string, Filter) { return strconv.Itoa(depth), Filter{Depth: &depth} })
	p.Months = months.buckets(func(month int) (string, Filter) {
		from := time.Date(month/12, time.January+time.Month(month%12), 1, 0, 0, 0, 0, time.UTC)
		return from.Format("2006-01"), Filter{From: from, To: from.AddDate(0, 1, 0)}
	})
	p.Statuses = statuses.buckets(func(code int) (string, Filter) {
		return status(code).String(), Filter{Status: status(code).String()}
	})
	p.Sources = sources.buckets(func(source int) (string, Filter) {
		return census.Source(source).String(), Filter{Source: new(census.Source(source))}
	})
	hosts := map[string]bool{}
	for number := range origins {
		hosts[weburl.Host(run.Rows.Origins[number])] = true
	}
	p.Hosts = len(hosts)
	return p, nil
}

func sectionBuckets(groups []*group) []Bucket {
	buckets := make([]Bucket, len(groups))
	for i, g := range groups {
		buckets[i] = Bucket{weburl.Decode(g.name), g.count, Filter{Place: Place{Folder: g.name, Direct: g.name == "/"}}}
	}
	return buckets
}

// totals is the sum of the workers' histograms.
type totals map[int]int

func (t totals) add(h histogram) {
	for value, count := range h.small {
		if count > 0 {
			t[value] += count
		}
	}
	for value, count := range h.large {
		t[value] += count
	}
}

func (t totals) buckets(describe func(value int) (label string, filter Filter)) []Bucket {
	var buckets []Bucket
	for _, value := range slices.Sorted(maps.Keys(t)) {
		label, filter := describe(value)
		buckets = append(buckets, Bucket{label, t[value], filter})
	}
	return buckets
}
