package query

import (
	"context"
	"slices"
)

type group struct {
	name     string
	count    int
	branches bool
}

// tally counts rows by name. It remembers only as many names as stay in the processor's cache: on a
// site where each page is a folder of its own, a name may get several groups, which a sort then joins.
type tally struct {
	recent map[string]*group
	blocks [][]group
}

const tallyNames = 1 << 14

func newTally() *tally { return &tally{recent: map[string]*group{}} }

// add counts one row.
func (t *tally) add(name string) *group {
	g := t.recent[name]
	if g == nil {
		g = t.start(name)
	}
	g.count++
	return g
}

func (t *tally) start(name string) *group {
	const blockGroups = 256
	if len(t.recent) == tallyNames {
		clear(t.recent)
	}
	if len(t.blocks) == 0 || len(t.blocks[len(t.blocks)-1]) == blockGroups {
		t.blocks = append(t.blocks, make([]group, 0, blockGroups))
	}
	block := &t.blocks[len(t.blocks)-1]
	*block = append(*block, group{name: name})
	g := &(*block)[len(*block)-1]
	t.recent[name] = g
	return g
}

// largestFirst joins the workers' groups. Those of one size stand in the order of their names.
func largestFirst(ctx context.Context, tallies []*tally) ([]*group, error) {
	var blocks [][]group
	for _, t := range tallies {
		blocks = append(blocks, t.blocks...)
	}
	all := slices.Concat(blocks...)
	order := numbered(0, len(all))
	if err := radixSort(ctx, order, &ranking{text: func(_ *folder, i, _ int) string { return all[i].name }}); err != nil {
		return nil, err
	}
	var sum *group
	order = slices.DeleteFunc(order, func(i uint32) bool {
		g := &all[i]
		if sum == nil || sum.name != g.name {
			sum = g
			return false
		}
		sum.count, sum.branches = sum.count+g.count, sum.branches || g.branches
		return true
	})
	bySize := &ranking{}
	bySize.numbers = append(bySize.numbers, func(keys []uint64, groups []uint32) {
		for at, i := range groups {
			keys[at] = ^uint64(all[i].count)
		}
	})
	if err := radixSort(ctx, order, bySize); err != nil {
		return nil, err
	}
	groups := make([]*group, len(order))
	for at, i := range order {
		groups[at] = &all[i]
	}
	return groups, nil
}
