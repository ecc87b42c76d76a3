package export

import (
	"context"
	"errors"
	"io"
	"sync"

	"sitecensus/engine/census"
	"sitecensus/engine/query"
)

// output writes text in order, rendering long lists on all cores. After its first error it writes
// nothing more, so callers check err once, at the end.
type output struct {
	ctx         context.Context
	w           io.Writer
	style       Style
	done, total int
	err         error
	buffers     [][]byte
}

func newOutput(ctx context.Context, w io.Writer, style Style, total int) *output {
	return &output{ctx: ctx, w: w, style: style, total: total, err: ctx.Err(), buffers: make([][]byte, 2*query.Workers())}
}

func (o *output) bytes(b []byte) {
	if o.err == nil && len(b) > 0 {
		_, o.err = o.w.Write(b)
	}
}

func (o *output) text(text string) { o.bytes([]byte(text)) }

// items writes what render appends for each of 0 to count-1.
func (o *output) items(count int, render func(b []byte, i int) []byte) {
	o.warmedItems(count, func(int, int) {}, render)
}

// warmedItems is items for a render that reads memory at random. Warm fetches ahead what it will
// read, for at most census.WarmRows items.
func (o *output) warmedItems(count int, warm func(from, to int), render func(b []byte, i int) []byte) {
	o.pieces((count+query.BlockRows-1)/query.BlockRows, func(b []byte, _, piece int) ([]byte, int) {
		from, to := piece*query.BlockRows, min((piece+1)*query.BlockRows, count)
		for i := from; i < to; i++ {
			if (i-from)%census.WarmRows == 0 {
				warm(i, min(i+census.WarmRows, to))
			}
			b = render(b, i)
		}
		return b, to - from
	})
}

// rows writes what render appends for each row of a view. Warm fetches ahead what it will read.
func (o *output) rows(view query.View, warm func(rows []uint32), render func(b []byte, row int) []byte) {
	o.warmedItems(len(view.Rows), func(from, to int) { warm(view.Rows[from:to]) }, func(b []byte, i int) []byte {
		return render(b, int(view.Rows[i]))
	})
}

var errAbandoned = errors.New("an earlier piece was not written")

// pieces renders into a ring of buffers. Whoever finishes the piece that is due writes it and those
// that wait behind it, while the others go on rendering. Each piece has at least one item.
func (o *output) pieces(count int, render func(b []byte, worker, piece int) (_ []byte, items int)) {
	if o.err != nil {
		return
	}
	var (
		mutex           sync.Mutex
		freed           = sync.NewCond(&mutex)
		waiting         = make([]int, len(o.buffers)) // the number of items in each finished buffer
		due             int
		writing, broken bool
		writeErr        error
	)
	locked := func(step func()) {
		mutex.Lock()
		defer mutex.Unlock()
		step()
		freed.Broadcast()
	}
	err := query.Parallel(o.ctx, count, func(worker, piece int) error {
		finished, proceed := false, false
		defer locked(func() { broken = broken || !finished })
		locked(func() {
			for piece >= due+len(o.buffers) && !broken {
				freed.Wait()
			}
			proceed = !broken
		})
		if !proceed {
			return errAbandoned
		}
		var rendered, items int
		slot := piece % len(o.buffers)
		o.buffers[slot], rendered = render(o.buffers[slot][:0], worker, piece)
		takeDue := func() {
			slot = due % len(o.buffers)
			items = waiting[slot]
			writing = items > 0
		}
		locked(func() {
			if waiting[slot] = rendered; !writing {
				takeDue()
			}
		})
		for items > 0 {
			if _, writeErr = o.w.Write(o.buffers[slot]); writeErr != nil {
				return writeErr
			}
			o.done += items
			o.style.report(o.done, o.total)
			locked(func() {
				waiting[slot] = 0
				due++
				takeDue()
			})
		}
		finished = true
		return nil
	})
	if o.err = writeErr; o.err == nil {
		o.err = err
	}
}
