package census

import (
	"hash/maphash"
	"math/bits"
)

var hashSeed = maphash.MakeSeed()

// Hash is an address's key in an Index. It differs from one process to the next.
func (a Address) Hash() uint32 { return HasherOf(a.Origin).Hash(a.Path) }

// Hasher hashes the addresses of one origin.
type Hasher uint32

// HasherOf does the origin's part of the work.
func HasherOf(origin string) Hasher { return Hasher(maphash.String(hashSeed, origin) >> 32) }

// Hash equals Address.Hash for this path on the origin.
func (h Hasher) Hash(path []byte) uint32 { return uint32(maphash.Bytes(hashSeed, path)) ^ uint32(h) }

// Index finds rows by URL. It is an open-addressed table of hashes and row numbers, a fraction of
// the size of a map of strings, and it confirms every match on the bytes.
type Index struct {
	rows *Rows
	// A slot is a hash above 1 + a row number. The hash's top bits choose the slot, so the table
	// grows in one sweep and without looking at a row.
	slots []uint64
	shift int
	count int
}

// NewIndex indexes a snapshot. The index is then safe for concurrent use.
func NewIndex(rows *Rows) *Index {
	x := &Index{rows: rows}
	x.resize(bits.Len(uint(rows.Len()*4/3 + 256)))
	var hashes [256]uint32
	for first := 0; first < rows.Len(); first += len(hashes) {
		group := hashes[:min(len(hashes), rows.Len()-first)]
		for i := range group {
			group[i] = rows.Address(first + i).Hash()
		}
		x.Warm(group)
		for i, hash := range group {
			x.add(hash, first+i)
		}
	}
	return x
}

// Find returns the row with this address.
func (x *Index) Find(a Address) (row int, found bool) { return x.FindHashed(&a, a.Hash()) }

// FindHashed is Find for a caller that has the hash already.
func (x *Index) FindHashed(a *Address, hash uint32) (row int, found bool) {
	mask := len(x.slots) - 1
	for at := int(hash >> x.shift); x.slots[at] != 0; at = (at + 1) & mask {
		if slot := x.slots[at]; uint32(slot>>32) == hash {
			row = int(uint32(slot)) - 1
			if have := x.rows.Address(row); have.Origin == a.Origin && string(have.Path) == string(a.Path) {
				return row, true
			}
		}
	}
	return 0, false
}

// Warm loads the slots of hashes that are about to be looked up. The processor overlaps these
// loads, whereas each look-up alone would wait for memory. The result only keeps them from being
// optimised away.
//
//go:noinline
func (x *Index) Warm(hashes []uint32) (ignored uint64) {
	for _, hash := range hashes {
		ignored += x.slots[hash>>x.shift]
	}
	return ignored
}

// smallTableBits is the size up to which a table grows fourfold, since time then matters more than memory.
const smallTableBits = 21

func (x *Index) add(hash uint32, row int) {
	if x.count++; x.count*4 > len(x.slots)*3 {
		sizeBits := 32 - x.shift + 1
		if sizeBits < smallTableBits {
			sizeBits++
		}
		x.resize(sizeBits)
	}
	x.place(uint64(hash)<<32 | uint64(row+1))
}

func (x *Index) place(slot uint64) {
	at := int(slot >> 32 >> x.shift)
	for x.slots[at] != 0 {
		at = (at + 1) & (len(x.slots) - 1)
	}
	x.slots[at] = slot
}

func (x *Index) resize(sizeBits int) {
	old := x.slots
	x.slots, x.shift = make([]uint64, 1<<sizeBits), 32-sizeBits
	// Fresh memory that is read before it is written costs two page faults instead of one.
	for at := 0; at < len(x.slots); at += 512 {
		x.slots[at] = 0
	}
	for _, slot := range old {
		if slot != 0 {
			x.place(slot)
		}
	}
}
