package census

import (
	"encoding/binary"
	"strings"

	"sitecensus/engine/date"
)

// MaxDetails is the most bytes of details that one entry may bring. It keeps a chunk's offsets
// within 32 bits.
const MaxDetails = 256 << 10

// Details encodes the fields that most rows lack, each as a tag, a length and a value. The tags
// and their values are part of the library's format.
type Details []byte

type tag byte

const (
	tagTitle tag = iota + 1
	tagDescription
	tagPublished
	tagLastmodRaw
	tagChangefreq
	tagImage
	tagVideo
	tagAlternate
	tagAlsoIn
	tagLastmod
	tagPriority
	tagLinkedFrom
	tagLinkText
	tagPage
	tagCells
)

func appendText[T ~string | ~[]byte](b []byte, text T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func withText[T ~string | ~[]byte](d Details, t tag, text T) Details {
	if len(text) == 0 {
		return d
	}
	return appendText(append(d, byte(t)), text)
}

func (d Details) withNumber(t tag, n uint64) Details {
	if n == 0 {
		return d
	}
	var scratch [binary.MaxVarintLen64]byte
	return withText(d, t, binary.AppendUvarint(scratch[:0], n))
}

// WithTitle adds a feed's or news entry's title.
func (d Details) WithTitle(title []byte) Details { return withText(d, tagTitle, title) }

// WithDescription adds a feed's description.
func (d Details) WithDescription(text []byte) Details { return withText(d, tagDescription, text) }

// WithPublished adds a publication date.
func (d Details) WithPublished(when date.Date) Details {
	return d.withNumber(tagPublished, uint64(when))
}

// WithLastmodRaw adds a lastmod that could not be read.
func (d Details) WithLastmodRaw(text []byte) Details { return withText(d, tagLastmodRaw, text) }

// WithChangefreq adds a change frequency that is not one of the standard ones.
func (d Details) WithChangefreq(text []byte) Details { return withText(d, tagChangefreq, text) }

// WithLink records that a page links to the row.
func (d Details) WithLink(from string) Details { return withText(d, tagLinkedFrom, from) }

// WithLinkText adds the text of a link to the row.
func (d Details) WithLinkText(text []byte) Details { return withText(d, tagLinkText, text) }

// WithCells adds the other columns of an imported row, in the order of Info.Headers.
func (d Details) WithCells(cells []string) Details {
	var scratch [256]byte
	value := scratch[:0]
	for _, cell := range cells {
		value = appendText(value, cell)
	}
	return withText(d, tagCells, value)
}

// Address is a normalised URL in its two parts.
type Address struct {
	Origin string
	Path   []byte
}

func (a Address) String() string { return a.Origin + string(a.Path) }

// WithImage adds an image of the row at row.
func (d Details) WithImage(row, image *Address) Details { return d.withURL(tagImage, nil, row, image) }

// WithVideo adds a video of the row at row.
func (d Details) WithVideo(row, video *Address) Details { return d.withURL(tagVideo, nil, row, video) }

// WithAlternate adds an hreflang alternate of the row at row.
func (d Details) WithAlternate(row *Address, lang []byte, alternate *Address) Details {
	return d.withURL(tagAlternate, lang, row, alternate)
}

// withURL stores only how a URL differs from its row's: translations repeat nearly all of it.
func (d Details) withURL(t tag, label []byte, row, other *Address) Details {
	origin := other.Origin
	if origin == row.Origin {
		origin = ""
	}
	head, tail := len(row.Path), 0
	if string(row.Path) != string(other.Path) {
		shortest := min(len(row.Path), len(other.Path))
		for head = 0; head < shortest && row.Path[head] == other.Path[head]; {
			head++
		}
		for head+tail < shortest && row.Path[len(row.Path)-1-tail] == other.Path[len(other.Path)-1-tail] {
			tail++
		}
	}
	var scratch [128]byte
	value := appendText(appendText(scratch[:1], label), origin) // the zero before them: no shared prefix
	value = binary.AppendUvarint(binary.AppendUvarint(value, uint64(head)), uint64(tail))
	return withText(d, t, append(value, other.Path[head:len(other.Path)-tail]...))
}

// WithPage adds what fetching the row's page showed. It replaces any earlier page.
func (d Details) WithPage(p *Page) Details {
	var flags uint64
	if p.Noindex {
		flags |= pageNoindex
	}
	if p.HTML {
		flags |= pageHTML
	}
	var scratch [256]byte
	value := scratch[:0]
	for _, n := range [...]uint64{uint64(p.Status), uint64(p.FinalStatus), flags, uint64(p.CheckedAt)} {
		value = binary.AppendUvarint(value, n)
	}
	for _, text := range [...]string{p.Title, p.Description, p.Canonical, p.Unchecked, strings.Join(p.Redirects, " ")} {
		value = appendText(value, text)
	}
	return withText(d, tagPage, value)
}

const (
	pageNoindex = 1 << iota
	pageHTML
)

// decoder reads encoded values. Past the end, or on damage, it gives zeros and never panics.
type decoder []byte

func (d *decoder) number() uint64 {
	if rest := *d; len(rest) > 0 && rest[0] < 0x80 {
		*d = rest[1:]
		return uint64(rest[0])
	}
	n, size := binary.Uvarint(*d)
	if size <= 0 {
		*d = nil
		return 0
	}
	*d = (*d)[size:]
	return n
}

func (d *decoder) bytes() []byte {
	size := min(d.number(), uint64(len(*d)))
	value := (*d)[:size]
	*d = (*d)[size:]
	return value
}

func (d *decoder) text() string { return view(d.bytes()) }

func (d *decoder) field() (tag, decoder) {
	t := tag((*d)[0])
	*d = (*d)[1:]
	return t, d.bytes()
}

func (d decoder) page() Page {
	p := Page{Status: int(d.number()), FinalStatus: int(d.number())}
	flags := d.number()
	p.Noindex, p.HTML = flags&pageNoindex != 0, flags&pageHTML != 0
	p.CheckedAt = date.Date(d.number())
	p.Title, p.Description, p.Canonical, p.Unchecked = d.text(), d.text(), d.text(), d.text()
	if chain := d.text(); chain != "" {
		p.Redirects = strings.Split(chain, " ")
	}
	return p
}
