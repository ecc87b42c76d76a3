package query

import (
	"cmp"
	"context"
	"strings"

	"sitecensus/engine/census"
	"sitecensus/engine/weburl"
)

// Place is a part of the tree of hosts and folders. The zero value is everywhere.
type Place struct {
	// Host is a hostname, or "" for any.
	Host string
	// Folder, such as "/blog/", stands for everything under it; "" is any.
	Folder string
	// Direct keeps only the pages that are in no subfolder. With the folder "/" it is the section "/".
	Direct bool
}

// String names the place for people.
func (p Place) String() string {
	name := readableHost(p.Host) + weburl.Decode(p.Folder)
	if p.Direct {
		return name + " (no subfolders)"
	}
	return name
}

func readableHost(host string) string {
	const scheme = "http://"
	return strings.TrimPrefix(weburl.Readable(scheme+host), scheme)
}

func (p Place) folder() string { return cmp.Or(p.Folder, "/") }

// subfolder is the next folder of a path that lies in the place, such as "/2026/"; "/" if it has none.
func (p Place) subfolder(path string) string { return weburl.Section(path[max(len(p.Folder)-1, 0):]) }

func (p Place) test(store *census.Rows) func(row int) bool {
	onHost := make([]bool, len(store.Origins))
	for number, origin := range store.Origins {
		onHost[number] = p.Host == "" || weburl.Host(origin) == p.Host
	}
	return func(row int) bool {
		if !onHost[store.OriginNumber(row)] {
			return false
		}
		path := store.Path(row)
		return strings.HasPrefix(path, p.Folder) && (!p.Direct || p.subfolder(path) == "/")
	}
}

func (p Place) within(outer Place) bool {
	if outer.Host != "" && p.Host != outer.Host {
		return false
	}
	if outer.Direct {
		return p.Direct && p.folder() == outer.folder()
	}
	return strings.HasPrefix(p.folder(), outer.folder())
}

// Node is one branch of the tree, with the number of rows in it.
type Node struct {
	// Name is a host, a folder such as "blog", or OwnPages.
	Name        string
	Place       Place
	Count       int
	HasChildren bool
}

// OwnPages is the name of the node for the pages that stand directly in a folder.
const OwnPages = "(pages here)"

// Children gives one level of the tree, largest first. The zero Place has the hosts as its
// children. Any other has its subfolders, and a Direct node if it has pages of its own. Earlier
// are its children among other rows, which are added in: a growing run need only have its new rows counted.
func Children(ctx context.Context, run *census.Run, rows []uint32, parent Place, earlier ...Node) ([]Node, error) {
	if parent.Direct {
		return nil, ctx.Err()
	}
	groupOf, nodeOf := parent.folders(run.Rows)
	if parent == (Place{}) {
		groupOf, nodeOf = hosts(run.Rows)
	}
	tallies := PerWorker(newTally)
	err := scan(ctx, NewSet(rows), func(worker int, block []uint32) error {
		for _, row := range block {
			if name, below, inside := groupOf(int(row)); inside {
				g := tallies[worker].add(name)
				g.branches = g.branches || weburl.Section(below) != "/"
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	groups, err := largestFirst(ctx, append(tallies, tallyOf(earlier)))
	if err != nil {
		return nil, err
	}
	nodes := make([]Node, len(groups))
	for i, g := range groups {
		nodes[i].Name, nodes[i].Place = nodeOf(g.name)
		nodes[i].Count, nodes[i].HasChildren = g.count, g.branches
	}
	return nodes, nil
}

type (
	// grouper names the child that a row is in, if any, and gives the part of its path below that child.
	grouper func(row int) (name, below string, inside bool)
	// namer gives a child's name for people, and its place.
	namer func(name string) (string, Place)
)

func (p Place) folders(store *census.Rows) (grouper, namer) {
	inside, above := p.test(store), max(len(p.Folder)-1, 0)
	groupOf := func(row int) (name, below string, _ bool) {
		if !inside(row) {
			return "", "", false
		}
		path := store.Path(row)
		end := above + len(p.subfolder(path))
		return path[:end], path[end-1:], true
	}
	return groupOf, func(folder string) (string, Place) {
		if folder == p.folder() {
			return OwnPages, Place{Host: p.Host, Folder: folder, Direct: true}
		}
		return weburl.Decode(strings.Trim(folder[above:], "/")), Place{Host: p.Host, Folder: folder}
	}
}

func hosts(store *census.Rows) (grouper, namer) {
	names := make([]string, len(store.Origins))
	for number, origin := range store.Origins {
		names[number] = weburl.Host(origin)
	}
	groupOf := func(row int) (name, below string, _ bool) {
		return names[store.OriginNumber(row)], store.Path(row), true
	}
	return groupOf, func(host string) (string, Place) { return readableHost(host), Place{Host: host} }
}

func tallyOf(nodes []Node) *tally {
	groups := make([]group, len(nodes))
	for i, node := range nodes {
		groups[i] = group{cmp.Or(node.Place.Folder, node.Place.Host), node.Count, node.HasChildren}
	}
	return &tally{blocks: [][]group{groups}}
}
