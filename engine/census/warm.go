package census

import "runtime"

// WarmRows is the most rows that WarmPaths and WarmCells take at a time.
const WarmRows = 128

const cacheLine = 64

// WarmPaths fetches the paths of some rows into the processor's cache. Work on a sorted view
// reads memory at random and waits for one miss after another; these tight loops have many under way
// at once, which halves the time.
func (r *Rows) WarmPaths(rows []uint32) {
	var paths [WarmRows][]byte
	for at, row := range rows {
		c, i := r.locate(int(row))
		paths[at] = c.Paths.at(i)
	}
	var sum uint32
	for _, path := range paths[:len(rows)] {
		if last := len(path) - 1; last >= 0 {
			// Four probes reach every cache line of all but the longest paths, and need no loop.
			sum += uint32(path[0]) + uint32(path[min(cacheLine, last)]) + uint32(path[min(2*cacheLine, last)]) + uint32(path[last])
		}
	}
	runtime.KeepAlive(sum)
}

// WarmAddresses is WarmPaths with the origins.
func (r *Rows) WarmAddresses(rows []uint32) {
	r.WarmPaths(rows)
	if len(r.Origins) > 1 { // or OriginNumber has no need to read them
		var sum int
		for _, row := range rows {
			sum += r.OriginNumber(int(row))
		}
		runtime.KeepAlive(sum)
	}
}

// WarmCells is WarmPaths for all columns.
func (r *Rows) WarmCells(rows []uint32) {
	r.WarmAddresses(rows)
	var sum uint32
	for _, row := range rows {
		c, i := r.locate(int(row))
		sum += c.Stats[i].File
	}
	for _, row := range rows {
		c, i := r.locate(int(row))
		for details := c.Details.at(i); len(details) > 0; details = details[min(cacheLine, len(details)):] {
			sum += uint32(details[0])
		}
	}
	runtime.KeepAlive(sum)
}
