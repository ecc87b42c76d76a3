package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sitecensus/engine/census"
	"sitecensus/engine/query/querytest"
)

func TestEveryNodeCountsWhatItsPlaceSelects(t *testing.T) {
	run := querytest.Awkward(7, 3000)
	var walk func(rows []uint32, parent Place) []Node
	walk = func(rows []uint32, parent Place) []Node {
		nodes, sum := must(Children(t.Context(), run, rows, parent)), 0
		earlier := must(Children(t.Context(), run, rows[:len(rows)/2], parent))
		if grown := must(Children(t.Context(), run, rows[len(rows)/2:], parent, earlier...)); !slices.Equal(grown, nodes) {
			t.Fatalf("in two steps, %+v has the children %+v, and at once %+v", parent, grown, nodes)
		}
		for _, node := range nodes {
			inside := must(Select(t.Context(), run, rows, Filter{Place: node.Place}))
			if sum += node.Count; len(inside) != node.Count || node.Name == "" {
				t.Fatalf("%+v selects %d rows", node, len(inside))
			}
			if node.Place.Direct {
				continue
			}
			if below := walk(inside, node.Place); node.HasChildren != slices.ContainsFunc(below, func(n Node) bool { return !n.Place.Direct }) {
				t.Fatalf("%+v has the children %+v", node, below)
			}
		}
		if sum != len(rows) || !slices.IsSortedFunc(nodes, func(a, b Node) int { return b.Count - a.Count }) {
			t.Fatalf("the %d rows of %+v gave %+v", len(rows), parent, nodes)
		}
		return nodes
	}
	hosts := walk(someRows(run, 7), Place{})
	if !slices.ContainsFunc(hosts, func(n Node) bool { return n.Name == "bücher.example" }) || len(hosts) != 4 {
		t.Errorf("hosts: %+v", hosts)
	}
}

func TestChildrenOfAFolder(t *testing.T) {
	run := runOf("/blog /blog/ /blog/a /blog/caf%C3%A9/b /blog/2026/07/c /blog/a?x=/y/ /shop/d")
	var got []string
	for _, node := range must(Children(t.Context(), run, All(run), Place{Host: "example.com", Folder: "/blog/"})) {
		got = append(got, fmt.Sprintf("%s|%s|%d|%v", node.Name, node.Place, node.Count, node.HasChildren))
	}
	want := []string{OwnPages + "|example.com/blog/ (no subfolders)|3|false", "2026|example.com/blog/2026/|1|true", "café|example.com/blog/café/|1|false"}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestEveryBucketCountsWhatItsFilterSelects(t *testing.T) {
	run := querytest.Awkward(8, 4000)
	rows := someRows(run, 8)
	p := must(Summarise(t.Context(), run, rows))
	undated := Bucket{Count: p.Undated, Filter: Filter{Undated: true}}
	for _, buckets := range [][]Bucket{p.Sections, p.Depths, append(slices.Clip(p.Months), undated), p.Statuses, p.Sources} {
		sum := 0
		for _, b := range buckets {
			if sum += b.Count; b.Count == 0 || len(where(rows, func(row int) bool { return passes(run, row, b.Filter) })) != b.Count {
				t.Errorf("%+v is not what its filter selects", b)
			}
		}
		if sum != len(rows) {
			t.Errorf("%+v and the rest add up to %d of %d", buckets[0], sum, len(rows))
		}
	}
	var statuses []string
	for _, b := range p.Statuses {
		statuses = append(statuses, b.Label)
	}
	blocked := where(rows, func(row int) bool { return run.Rows.Marks(row).Has(census.RobotsBlocked) })
	if !slices.Equal(statuses, []string{"200", "301", "404", CouldNotCheck, NotChecked}) || p.Hosts != 4 || p.Blocked != len(blocked) ||
		p.Months[0].Label != "1850-03" || p.Months[len(p.Months)-1].Label != "9999-12" {
		t.Errorf("statuses %v, %d hosts, %d blocked, months from %s", statuses, p.Hosts, p.Blocked, p.Months[0].Label)
	}
}

func TestMoreSectionsThanATallyRemembers(t *testing.T) {
	const sections = 3 * tallyNames
	run := querytest.Of(2*sections+1, func(n int) (string, string) { return querytest.Origin, fmt.Sprintf("/s%d/%d", (n+7)%sections, n) })
	got := must(Summarise(t.Context(), run, All(run))).Sections
	if len(got) != sections || got[0].Label != "/s7/" || got[0].Count != 3 ||
		slices.ContainsFunc(got[1:], func(b Bucket) bool { return b.Count != 2 }) ||
		!slices.IsSortedFunc(got[1:], func(a, b Bucket) int { return strings.Compare(a.Label, b.Label) }) {
		t.Errorf("%d sections, from %+v", len(got), got[:2])
	}
}
