package store

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"sitecensus/engine/census"
)

const (
	// blockSize is the most bytes in one zstd frame. Frames this small compress fastest, and let a
	// reader's memory follow what really unpacks rather than what a length claims.
	blockSize = 64 << 10
	// trustedSize is how much room is made on a length's word alone.
	trustedSize = 2 << 20
	// decodeSlack is the spare room after the output that zstd needs to copy in whole words.
	decodeSlack = 32
)

var packer = sync.OnceValue(func() *zstd.Encoder {
	return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
		zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(blockSize)))
})

var unpacker = sync.OnceValue(func() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true),
		zstd.WithDecoderMaxWindow(blockSize), zstd.WithDecoderLowmem(false)))
})

// must is for constructors that fail only on a wrong constant.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type number interface{ ~uint16 | ~uint32 | ~int64 }

// resized has so many items, of any value, in the memory of room if that is large enough.
func resized[T any](room []T, count int) []T {
	if cap(room) < count {
		return make([]T, count)
	}
	return room[:count]
}

// encoder writes the columns of one part after another, and reuses its buffers.
type encoder struct {
	out, frame, plane []byte
	lengths           []uint32
	stats             statColumns
	err               error
}

// take returns the part so far and starts the next.
func (e *encoder) take() ([]byte, error) {
	part := slices.Clone(e.out)
	e.out = e.out[:0]
	return part, e.err
}

func (e *encoder) uvarint(n uint64) { e.out = binary.AppendUvarint(e.out, n) }

func (e *encoder) blocks(data []byte) {
	for block := range slices.Chunk(data, blockSize) {
		e.frame = packer().EncodeAll(block, e.frame[:0])
		e.uvarint(uint64(len(e.frame)))
		e.out = append(e.out, e.frame...)
	}
}

func (e *encoder) json(value any) {
	data, err := json.Marshal(value)
	if err != nil {
		e.err = err
	}
	e.uvarint(uint64(len(data)))
	e.blocks(data)
}

func (e *encoder) texts(t census.Texts) {
	e.lengths = e.lengths[:0]
	var start uint32
	for _, end := range t.Ends {
		e.lengths, start = append(e.lengths, end-start), end
	}
	encodeNumbers(e, e.lengths)
	e.blocks(t.Bytes)
}

// encodeNumbers writes each value's distance from the smallest, one plane of bytes at a time: a
// constant column then takes no plane, and the high bytes of dates compress to almost nothing.
func encodeNumbers[N number](e *encoder, values []N) {
	e.uvarint(uint64(len(values)))
	if len(values) == 0 {
		return
	}
	lowest, highest := values[0], values[0]
	for _, value := range values {
		lowest, highest = min(lowest, value), max(highest, value)
	}
	planes := (bits.Len64(uint64(highest-lowest)) + 7) / 8
	e.uvarint(uint64(lowest))
	e.uvarint(uint64(planes))
	plane := resized(e.plane, len(values))
	for shift := 0; shift < planes*8; shift += 8 {
		for i, value := range values {
			plane[i] = byte(uint64(value-lowest) >> (shift & 63))
		}
		e.blocks(plane)
	}
	e.plane = plane
}

// decoder reads what an encoder wrote. After the first thing wrong it gives only empty values,
// and finish reports it.
type decoder struct {
	rest, plane []byte
	stats       statColumns
	failed      bool
	// allowance, if set, is the bytes that all decoders of a run may still unpack.
	allowance *atomic.Int64
}

// affords takes bytes from the allowance before they are allocated.
func (d *decoder) affords(size int) bool {
	if d.allowance != nil && d.allowance.Add(-int64(size)) < 0 {
		d.fail()
		return false
	}
	return true
}

func (d *decoder) fail() { d.rest, d.failed = nil, true }

func (d *decoder) finish() error {
	if d.failed || len(d.rest) > 0 {
		return badColumns
	}
	return nil
}

func (d *decoder) uvarint(limit uint64) uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || n > limit {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// blocks unpacks size bytes, into out if it has the room.
func (d *decoder) blocks(out []byte, size int) []byte {
	if out = out[:0]; !d.affords(size) {
		return nil
	}
	for len(out) < size {
		end := min(len(out)+blockSize, size)
		if cap(out) < end+decodeSlack {
			out = append(make([]byte, 0, min(size, max(trustedSize, 4*len(out)))+decodeSlack), out...)
		}
		packed := d.uvarint(2 * blockSize)
		if packed > uint64(len(d.rest)) {
			d.fail()
			return nil
		}
		block, err := unpacker().DecodeAll(d.rest[:packed], out[len(out):len(out):end+decodeSlack])
		if err != nil || len(block) != end-len(out) {
			d.fail()
			return nil
		}
		out, d.rest = append(out, block...), d.rest[packed:] // block is in place already, so nothing moves
	}
	return out
}

func (d *decoder) json(value any) {
	if json.Unmarshal(d.blocks(nil, int(d.uvarint(math.MaxInt32))), value) != nil {
		d.fail()
	}
}

func (d *decoder) texts() census.Texts {
	ends := decodeNumbers[uint32](d, nil)
	var total uint64
	for i, length := range ends {
		total += uint64(length)
		ends[i] = uint32(total)
	}
	if total > math.MaxUint32 {
		d.fail()
	}
	if data := d.blocks(nil, int(total)); !d.failed {
		return census.Texts{Bytes: data, Ends: ends}
	}
	return census.Texts{}
}

// decodeNumbers reuses room if that is large enough.
func decodeNumbers[N number](d *decoder, room []N) []N {
	count := int(d.uvarint(census.ChunkRows))
	if count == 0 {
		return nil
	}
	if !d.affords(count * binary.Size(N(0))) {
		return nil
	}
	values, lowest := resized(room, count), N(d.uvarint(math.MaxUint64))
	for i := range values {
		values[i] = lowest
	}
	for plane := range d.uvarint(8) {
		d.plane = d.blocks(d.plane, count)
		for i, b := range d.plane {
			values[i] += N(uint64(b) << (plane * 8 & 63))
		}
	}
	return values
}
