package tabs

import (
	"context"
	"maps"
	"slices"

	"sitecensus/engine/census"
	"sitecensus/engine/query"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
	"sitecensus/ui/grid"
	"sitecensus/ui/look"
)

// firstChildren is how many children a branch shows before its "more" line.
const firstChildren = 50

// levels holds the children of the branches that were opened, for one snapshot.
type levels map[query.Place][]query.Node

// treeLine is a node, or with more set the line that stands for the rest of Place's children.
type treeLine struct {
	query.Node
	depth, more int
}

// sectionTree is the hosts and folders of a run, largest first. A level is counted when it is opened.
type sectionTree struct {
	table *table
	grid  *grid.Grid
	lines []treeLine
	// open says how many children each open branch shows.
	open        map[query.Place]int
	run         *census.Run
	levels      levels
	counted     *census.Run
	worker      look.Worker
	pace        pace
	highlighted query.Place
}

func newSectionTree(t *table) *sectionTree {
	s := &sectionTree{table: t}
	s.grid = grid.New(nil, s.cell)
	s.grid.Single, s.grid.Bare, s.grid.OnToggle, s.grid.OnSelect = true, true, s.toggle, s.choose
	return s
}

func (s *sectionTree) reset() {
	s.worker.Cancel()
	s.open, s.run, s.counted, s.levels, s.lines = map[query.Place]int{{}: firstChildren}, nil, nil, nil, nil
	s.grid.Reset(0)
}

func (s *sectionTree) show(run *census.Run) {
	if s.run != run {
		s.run = run
		s.count()
		s.list()
	} else if s.highlighted != s.table.criteria.Place {
		s.list()
	}
}

// count fills in the open levels that are missing or older than the run.
func (s *sectionTree) count() {
	run, known, earlier, counted := s.run, levels{}, levels{}, 0
	if s.counted != nil && s.counted.Rows.Lineage == run.Rows.Lineage {
		if counted = s.counted.Rows.Len(); counted == run.Rows.Len() {
			known = maps.Clone(s.levels)
		} else if counted < run.Rows.Len() && hasSeveralHosts(s.counted) == hasSeveralHosts(run) {
			earlier = s.levels
		}
	}
	missing := slices.DeleteFunc(slices.Collect(maps.Keys(s.open)), func(p query.Place) bool { return known[p] != nil })
	if len(missing) == 0 || s.worker.Busy() {
		return
	}
	rest := s.pace.start(run.Status == census.Running && len(known) == 0 && len(s.levels[query.Place{}]) > 0)
	look.Go(&s.worker, func(ctx context.Context) (levels, error) {
		rest(ctx)
		for _, place := range missing {
			first := 0
			if earlier[place] != nil {
				first = counted
			}
			nodes, err := query.Children(ctx, run, query.Since(run, first), parentFor(run, place), earlier[place]...)
			if err != nil {
				return nil, err
			}
			known[place] = append([]query.Node{}, nodes...)
		}
		return known, nil
	}, func(known levels, err error) {
		if err != nil {
			s.table.tabs.host.ShowError(err)
			return
		}
		s.pace.finish()
		s.levels, s.counted = known, run
		s.count()
		s.list()
	})
}

// parentFor skips the level of hosts where there is only one.
func parentFor(run *census.Run, place query.Place) query.Place {
	if place == (query.Place{}) && !hasSeveralHosts(run) {
		place.Folder = "/"
	}
	return place
}

func hasSeveralHosts(run *census.Run) bool {
	origins := run.Rows.Origins
	return slices.ContainsFunc(origins, func(origin string) bool { return weburl.Host(origin) != weburl.Host(origins[0]) })
}

func (s *sectionTree) list() {
	total := s.run.Rows.Len()
	if s.counted != nil {
		total = s.counted.Rows.Len()
	}
	s.lines = append(s.lines[:0], treeLine{Node: query.Node{Name: "All URLs", Count: total}})
	s.listChildren(query.Place{}, 0)
	s.highlighted = s.table.criteria.Place
	s.grid.Relist(len(s.lines), slices.IndexFunc(s.lines, func(line treeLine) bool { return line.more == 0 && line.Place == s.highlighted }))
	s.grid.SetColumns(nameAndCount(total), -1, false)
}

func (s *sectionTree) listChildren(parent query.Place, depth int) {
	children, counted := s.levels[parent]
	if !counted {
		s.lines = append(s.lines, treeLine{query.Node{Name: "Counting…", Place: parent}, depth, -1})
		return
	}
	shown := min(len(children), s.open[parent])
	for _, node := range children[:shown] {
		s.lines = append(s.lines, treeLine{Node: node, depth: depth})
		if s.open[node.Place] > 0 {
			s.listChildren(node.Place, depth+1)
		}
	}
	if more := len(children) - shown; more > 0 {
		s.lines = append(s.lines, treeLine{query.Node{Name: words.Number(more) + " more…", Place: parent}, depth, more})
	}
}

func (s *sectionTree) cell(row, column int) grid.Cell {
	line := s.lines[row]
	cell := grid.Cell{Text: line.Name, Bold: row == 0, Indent: line.depth, Branch: grid.Leaf, Link: line.more > 0}
	switch {
	case column == 1 && line.more != 0:
		return grid.Cell{}
	case column == 1:
		return grid.Cell{Text: words.Number(line.Count), Bold: row == 0, Ink: look.ColorMuted}
	case row == 0:
		cell.Branch = grid.Flat
	case line.Place.Direct && line.depth == 0:
		cell.Text, cell.Ink = "(top level)", look.ColorMuted
	case line.more != 0 || line.Place.Direct:
		cell.Ink = look.ColorMuted
	case s.open[line.Place] > 0:
		cell.Branch = grid.Open
	case line.HasChildren:
		cell.Branch = grid.Closed
	}
	return cell
}

func (s *sectionTree) toggle(row int) {
	if place := s.lines[row].Place; s.open[place] > 0 {
		delete(s.open, place)
	} else {
		s.open[place] = firstChildren
		s.count()
	}
	s.list()
}

func (s *sectionTree) choose() {
	switch row := s.grid.Current(); {
	case row < 0 || s.lines[row].more < 0:
	case s.lines[row].more > 0:
		s.open[s.lines[row].Place] = min(s.open[s.lines[row].Place]*4, s.open[s.lines[row].Place]+5000)
		s.list()
		s.grid.Select(row)
	default:
		s.highlighted = s.lines[row].Place
		s.table.change(func(c *criteria) { c.Place = s.highlighted })
	}
}
