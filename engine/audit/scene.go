package audit

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"sync"

	"sitecensus/engine/census"
	"sitecensus/engine/date"
	"sitecensus/engine/query"
	"sitecensus/engine/weburl"
)

// scene is a run under audit, with what its rules share. None of it outlives the audit.
type scene struct {
	*census.Run
	ctx context.Context

	hosts       []host   // beside Rows.Origins
	fileOrigins []origin // by sitemap number
	// trees has one bit for each sitemap number. All that the site names share the first; each
	// usual place, which may hold a copy of another, has its own with the files below it.
	trees    []uint64
	tomorrow date.Date
	// hasAlternates is known once the rows are scanned.
	hasAlternates bool

	gaps     map[*evidence]string
	index    func() *census.Index
	children func() map[*census.File][]*census.File
}

type origin struct{ exact, bare string }

// host is what the rules need to know of an origin that has rows.
type host struct {
	origin
	onSite bool
	// listed is set if a sitemap lists a row on this origin, and mapped if the sitemaps that were
	// read can be taken for the host's own.
	listed, mapped bool
}

func newScene(ctx context.Context, run *census.Run) *scene {
	s := &scene{Run: run, ctx: ctx, gaps: map[*evidence]string{}, fileOrigins: make([]origin, 1, len(run.Sitemaps)+1)}
	s.tomorrow = date.FromTime(run.Started.Add(run.Took + day))
	s.index = sync.OnceValue(func() *census.Index { return census.NewIndex(run.Rows) })
	s.children = sync.OnceValue(func() map[*census.File][]*census.File {
		children, byURL := map[*census.File][]*census.File{}, map[string]*census.File{}
		for _, file := range run.Sitemaps {
			parent := run.Sitemap(file.Parent)
			children[parent] = append(children[parent], file)
			byURL[file.URL], byURL[file.Address()] = file, cmp.Or(byURL[file.Address()], file)
		}
		for _, parent := range run.Sitemaps {
			for _, url := range parent.AlsoLists {
				if child := byURL[url]; child != nil {
					children[parent] = append(children[parent], child)
				}
			}
		}
		return children
	})
	s.trees = make([]uint64, len(run.Sitemaps)+1)
	guess := uint64(1)
	for i, file := range run.Sitemaps {
		s.fileOrigins = append(s.fileOrigins, originOf(file.Address()))
		switch {
		case file.Found == census.FoundByGuess:
			guess <<= 1
			s.trees[i+1] = guess
		case run.Sitemap(file.Parent) != nil:
			s.trees[i+1] = s.trees[file.Parent]
		default:
			s.trees[i+1] = 1
		}
	}
	s.describeHosts()
	return s
}

func originOf(url string) origin {
	exact, _ := weburl.Split(url)
	return origin{exact, census.BareHost(exact)}
}

func (s *scene) describeHosts() {
	s.hosts = make([]host, len(s.Rows.Origins))
	for _, chunk := range s.Rows.Chunks {
		for i := range chunk.Stats {
			marks := chunk.Stats[i].Marks
			if marks.Source() == census.FromSitemap {
				s.hosts[chunk.Origins[i]].listed = true
			}
		}
	}
	site, mapped := weburl.Site(weburl.Host(s.Root)), map[string]bool{originOf(s.Root).bare: true}
	for i, exact := range s.Rows.Origins {
		h := &s.hosts[i]
		h.origin, h.onSite = originOf(exact), weburl.OnSite(weburl.Host(exact), site)
		mapped[h.bare] = mapped[h.bare] || h.listed
	}
	for i := range s.hosts {
		s.hosts[i].mapped = mapped[s.hosts[i].bare]
	}
}

func (s *scene) listed(row int) bool { return s.Rows.Marks(row).Source() == census.FromSitemap }

func (s *scene) host(row int) *host { return &s.hosts[s.Rows.OriginNumber(row)] }

type verdict uint8

const (
	fine verdict = iota
	faulty
	unknown
)

func faultyIf(condition bool) verdict {
	if condition {
		return faulty
	}
	return fine
}

// subject is one row, decoded once for all rules. Each goroutine reuses one.
type subject struct {
	*scene
	row     int
	address census.Address
	marks   census.Marks
	listed  bool
	// files has the number of a sitemap for each time that the row is listed, in order.
	files    []int
	detailed bool
	page     census.Page
	// languages has the code of each alternate, and names says whether one of them is the row.
	languages []string
	namesSelf bool
	// goodCodes has, by position, the last code found valid: rows mostly repeat their neighbours'.
	goodCodes []string
	scratch   []byte
}

func (r *subject) load(row int) {
	rows := r.Rows
	r.row, r.address, r.marks = row, rows.Address(row), rows.Marks(row)
	r.listed = r.marks.Source() == census.FromSitemap
	r.files, r.languages, r.namesSelf = r.files[:0], r.languages[:0], false
	if r.listed && r.Sitemap(rows.File(row)) != nil {
		r.files = append(r.files, rows.File(row))
	}
	if r.detailed {
		r.page = census.Page{}
	}
	if r.detailed = rows.HasDetails(row); !r.detailed {
		return
	}
	r.page, _ = rows.Page(row)
	for file := range rows.Listings(row) {
		if r.Sitemap(file) != nil {
			r.files = append(r.files, file)
		}
	}
	rows.EachAlternate(row, &r.scratch, func(language string, to census.Address) {
		r.languages = append(r.languages, language)
		r.namesSelf = r.namesSelf || to.Equal(r.address)
	})
}

// test fills in the findings.
func (s *scene) test(findings []*Finding) error {
	if err := s.scan(slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return f.row == nil })); err != nil {
		return err
	}
	for _, f := range findings {
		if f.file != nil {
			for i, file := range s.Sitemaps {
				if detail := f.file(s, file); detail != "" {
					f.items = append(f.items, Item{URL: file.URL, Detail: detail, Row: -1, File: i + 1})
				}
			}
		}
		if f.whole != nil {
			if err := f.whole(s, f); err != nil {
				return err
			}
		}
		f.Count = max(f.Count, f.Len())
	}
	return s.ctx.Err()
}

// scan puts every row to the tests of single rows, in one pass.
func (s *scene) scan(findings []*Finding) error {
	type tally struct {
		rows   []uint32
		unseen int
	}
	tests := make([]func(*subject) verdict, len(findings))
	for i, f := range findings {
		tests[i] = f.row
	}
	tallies, alternates := make([][]tally, s.blocks()), make([]bool, s.blocks())
	err := s.eachBlock(func(block, first, end int) {
		r, found := &subject{scene: s}, make([]tally, len(tests))
		for row := first; row < end; row++ {
			if r.load(row); len(r.languages) > 0 {
				alternates[block] = true
			}
			for i, test := range tests {
				switch test(r) {
				case faulty:
					found[i].rows = append(found[i].rows, uint32(row))
				case unknown:
					found[i].unseen++
				}
			}
		}
		tallies[block] = found
	})
	if err != nil {
		return err
	}
	s.hasAlternates = slices.Contains(alternates, true)
	parts := make([][]uint32, len(tallies))
	for i, f := range findings {
		for block, found := range tallies {
			parts[block] = found[i].rows
			f.unseen += found[i].unseen
		}
		f.Rows = slices.Concat(parts...)
	}
	return nil
}

// eachBlock visits the rows side by side, in blocks numbered from 0.
func (s *scene) eachBlock(visit func(block, first, end int)) error {
	return query.Blocks(s.ctx, s.Rows.Len(), func(_, first, end int) error {
		visit(first/query.BlockRows, first, end)
		return nil
	})
}

func (s *scene) blocks() int { return (s.Rows.Len() + query.BlockRows - 1) / query.BlockRows }

var hashSeed = maphash.MakeSeed()

// findTwins gives f the rows that share their key with another. key appends a row's key to b, or
// nothing if the row takes no part.
func (s *scene) findTwins(f *Finding, key func(b []byte, row int) []byte) error {
	hashes := make([]uint32, s.Rows.Len())
	err := s.eachBlock(func(_, first, end int) {
		var b []byte
		for row := first; row < end; row++ {
			if b = key(b[:0], row); len(b) > 0 {
				hashes[row] = max(uint32(maphash.Bytes(hashSeed, b)), census.NoKey+1)
			}
		}
	})
	if err != nil {
		return err
	}
	var one, other []byte
	var twins []uint32 // for each row, 1 + a row with the same key
	err = census.Groups(s.ctx, hashes, func(a, b int) bool {
		one, other = key(one[:0], a), key(other[:0], b)
		return string(one) == string(other)
	}, func(group []uint32) {
		if twins == nil {
			twins = make([]uint32, len(hashes))
		}
		for _, row := range group {
			twins[row] = group[0] + 1
		}
		twins[group[0]] = group[1] + 1
	})
	f.takePairs(twins)
	return err
}

// takePairs gives f the rows that have a partner. partners has, for each row, 1 + that row, or 0.
func (f *Finding) takePairs(partners []uint32) {
	for row, partner := range partners {
		if partner != 0 {
			f.Rows, f.others = append(f.Rows, uint32(row)), append(f.others, partner-1)
		}
	}
}
