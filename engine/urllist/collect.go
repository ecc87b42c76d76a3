package urllist

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sitecensus/engine/census"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

// collector turns a table's rows into a run's. One goroutine reads and normalises them, and another
// stores those that are new.
type collector struct {
	*table
	site     string
	resolver *weburl.Resolver
	// remarks is set for a list in which most lines go on after their URL.
	remarks bool
	// margin is the first column that is kept, and widest the most cells kept of a row.
	margin, widest int
	// otherTable is the line of a second header, under which cells mean something else.
	otherTable, belowTable int

	duplicates, paths, schemeless          int
	skipped, spaced, overfull, strayQuotes examples

	raw    []byte
	others []string
}

func newCollector(t *table, site string) *collector {
	spaced := 0
	for _, r := range t.data {
		if text, k := r.address(t.column); k != noAddress && strings.Contains(text, " ") {
			spaced++
		}
	}
	return &collector{
		table: t, site: site, resolver: weburl.NewResolver(site, ""), margin: t.margin(),
		remarks: t.part.name == "" && len(t.columns) == 1 && spaced > 1 && 5*spaced >= 4*t.addresses(),
	}
}

// batch carries rows between the goroutines. The paths and details of its entries lie in bytes.
type batch struct {
	entries []census.Entry
	hashes  []uint32
	bytes   []byte
}

func (b *batch) full() bool { return len(b.entries) >= 2048 || len(b.bytes) >= 256<<10 }

func (c *collector) collect(ctx context.Context, tables []*table) (*census.Rows, error) {
	const batches = 8
	filled, empty := make(chan *batch, batches), make(chan *batch, batches)
	for range batches - 1 {
		empty <- &batch{}
	}
	builder := census.NewBuilder()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for b := range filled {
			if err := c.store(builder, b); err != nil {
				return err
			}
			empty <- b
		}
		return nil
	})
	group.Go(func() error {
		defer close(filled)
		b := &batch{}
		for _, t := range tables {
			if verify := t.part.verify; verify != nil {
				group.Go(func() error { return t.part.blame(verify()) })
			}
			err := t.eachRow(func(r *row) error {
				if err := c.take(r, b); err != nil || !b.full() {
					return err
				}
				filled <- b
				select {
				case b = <-empty:
					*b = batch{b.entries[:0], b.hashes[:0], b.bytes[:0]}
				case <-ctx.Done():
				}
				return ctx.Err()
			})
			if err != nil {
				return t.part.blame(err)
			}
		}
		filled <- b
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return builder.Snapshot(), nil
}

// eachRow visits the filled rows under the header.
func (t *table) eachRow(visit func(*row) error) error {
	reader, err := t.part.open()
	if err != nil {
		return err
	}
	defer reader.close()
	for r, afterBreak := new(row), false; ; {
		if err := reader.read(r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// Among the data, "#tag,12" is a row without a URL rather than a comment.
		r.afterBreak, afterBreak = afterBreak, len(r.cells) == 0 || r.width == 1 && r.isComment()
		if r.line > t.headerLine && !afterBreak {
			if err := visit(r); err != nil {
				return err
			}
		}
	}
}

func (c *collector) take(r *row, b *batch) error {
	text, k := r.address(c.column)
	if c.others = c.others[:0]; k != noAddress && c.otherTable == 0 {
		c.others = append(append(c.others, r.cells[c.margin:c.column]...), r.cells[c.column+1:]...)
	}
	if c.remarks {
		if before, remark, found := strings.Cut(text, " "); found {
			text, k = readAddress(before)
			c.others = append(c.others, trim(remark))
		}
	}
	if k == pathOnly && c.site == "" {
		return refuse("The list has paths without a site, such as "+quote(text)+" in row "+words.Number(r.line),
			"Give the site that they belong to, such as https://example.com").About("site")
	}
	ref, ok := c.resolve(text, k)
	if !ok {
		c.skip(r)
		return nil
	}
	c.observe(r, text, k)

	start := len(b.bytes)
	b.bytes = append(b.bytes, ref.Path...)
	address, middle := census.Address{Origin: ref.Origin, Path: b.bytes[start:]}, len(b.bytes)
	b.bytes = census.Details(b.bytes).WithCells(c.others)
	b.entries = append(b.entries, census.Entry{Address: address, Marks: census.FromImport.Marks(), Details: b.bytes[middle:]})
	return nil
}

func (c *collector) skip(r *row) {
	c.skipped.add(r, r.cell(c.column))
	if r.afterBreak && c.header != nil && c.otherTable == 0 && len(r.cells) > 1 && namesAddresses(r.cell(c.column)) &&
		r.count(isLabel) == len(r.cells) && !slices.Equal(r.cells, c.header) {
		c.otherTable = r.line
	}
}

func (c *collector) resolve(text string, k kind) (weburl.Ref, bool) {
	c.raw = c.raw[:0]
	switch k {
	case noAddress:
		return weburl.Ref{}, false
	case bareHost, hostAndPath:
		c.raw, text = append(c.raw, c.scheme()...), strings.TrimPrefix(text, "//")
	}
	c.raw = append(c.raw, text...)
	ref, err := c.resolver.Resolve(c.raw)
	return ref, err == nil
}

// scheme is for addresses that have none.
func (c *collector) scheme() string {
	if strings.HasPrefix(c.site, "http://") {
		return "http://"
	}
	return "https://"
}

// observe counts what the notes will say about a row that has a URL.
func (c *collector) observe(r *row, text string, k kind) {
	c.widest = max(c.widest, len(c.others)+1)
	if c.otherTable != 0 {
		c.belowTable++
	}
	switch k {
	case pathOnly:
		c.paths++
	case bareHost, hostAndPath:
		c.schemeless++
	}
	if strings.IndexByte(text, ' ') >= 0 {
		c.spaced.add(r, text)
	}
	if r.strayQuote {
		c.strayQuotes.add(r, "")
	}
	if c.header != nil && len(r.cells) > len(c.header) && c.separator != 0 && c.separator != '\t' {
		c.overfull.add(r, "")
	}
}

func (c *collector) store(builder *census.Builder, b *batch) error {
	index := builder.Index()
	for i := range b.entries {
		b.hashes = append(b.hashes, b.entries[i].Hash())
	}
	index.Warm(b.hashes)
	for i, hash := range b.hashes {
		if _, found := index.FindHashed(&b.entries[i].Address, hash); found {
			c.duplicates++
			continue
		}
		if builder.Len() == maxURLs {
			return overLimit("The list has more than "+words.Count(maxURLs, "URL")+", the limit for a run", splitTheJob)
		}
		builder.Add(&b.entries[i], hash)
	}
	return nil
}

func (c *collector) otherHeaders() (headers []string) {
	for column := c.margin; column < max(len(c.header), c.margin+c.widest); column++ {
		if column != c.column {
			headers = append(headers, c.columnName(column))
		}
	}
	return headers
}
