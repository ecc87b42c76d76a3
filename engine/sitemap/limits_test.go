package sitemap

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func thenEndless(start, text string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat(text, 1+4096/len(text))})
}

func TestBombStopsAt512MiB(t *testing.T) {
	comment := "<!--" + strings.Repeat("x", maxToken/32) + "-->"
	got := read(thenEndless(zstded(openSet+pages("/a")), zstded(strings.Repeat(comment, 32))))
	if got.outcome() != tooMuch || got.Bytes != 512<<20 || len(got.entries) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestSizeLimitHoldsAtEveryLayer(t *testing.T) {
	const limit = 1 << 20
	padding := strings.Repeat(" ", limit/2)
	for name, r := range map[string]io.Reader{
		"white space":          thenEndless("", " "),
		"lines":                thenEndless("", "http://e.test/\n"),
		"empty gzip members":   thenEndless(gzipped(setA), gzipped("")),
		"junk in a mid layer":  thenEndless(gzipped(gzipped(setA)), gzipped("junk"+padding)),
		"endless ZIP":          thenEndless("PK\x03\x04", "x"),
		"members together":     strings.NewReader(zipped("a", setA+padding, "b", setB+padding)),
		"skipped member":       strings.NewReader(gzipped(tarred("a", "<html>"+padding+padding))),
		"one byte over, plain": strings.NewReader((setA + padding + padding)[:limit+1]),
	} {
		if _, err := readUpTo(limit, r, func(*Entry) error { return nil }); !errors.Is(err, errTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := readUpTo(limit, strings.NewReader((setA + padding + padding)[:limit]), func(*Entry) error { return nil }); err != nil {
		t.Errorf("exactly the limit: got %v", err)
	}
}

func TestEndlessToken(t *testing.T) {
	start := openSet + pages("/a")
	for _, c := range [][2]string{
		{start + "<url><loc>", "x"}, {start + "<url><loc>", "<![CDATA[xxxxxxxx]]>"}, {start + "<", "x"}, {start + "</", "x"},
		{start + `<url a="`, "x"}, {start + "<url ", `a="b" `}, {start + "<!--", "x"}, {start + "<![CDATA[", "x"}, {start + "<?", "x"},
		{start + "<!DOCTYPE [", "x"}, {"http://e.test/a\n", "x"}, {`["/a", "`, "x"}, {`["/a", `, "1"},
	} {
		// Byte by byte, scanning the token afresh after each read would never finish.
		if got := read(iotest.OneByteReader(thenEndless(c[0], c[1]))); !errors.Is(got.err, errToken) || len(got.entries) != 1 {
			t.Errorf("%q: got %d entries and %v", c, len(got.entries), got.err)
		}
	}
}

func TestFixedLimits(t *testing.T) {
	nested := func(levels int) string {
		return urlset("<url><loc>/a</loc>" + strings.Repeat("<x>", levels-2) + strings.Repeat("</x>", levels-2) + "</url>")
	}
	arrays := func(levels int) string { return strings.Repeat("[", levels) + `"/a"` + strings.Repeat("]", levels) }
	members := func(n int) []string { return slices.Repeat([]string{"a.xml", setA}, n) }
	thousand := "/a" + strings.Repeat(" | /a", 999)
	long := "/" + strings.Repeat("x", maxToken-1)

	// The fifth byte of an xz block header sizes the dictionary, and a checksum ends the header.
	greedyXz := []byte(xzA)
	greedyXz[16] = 36
	binary.LittleEndian.PutUint32(greedyXz[20:], crc32.ChecksumIEEE(greedyXz[12:20]))

	check(t, []example{
		{name: "100 XML levels", body: nested(100), want: "/a"},
		{name: "101 XML levels", body: nested(101), want: "/a", says: "100 levels", outcome: tooMuch},
		{name: "100 JSON levels", body: arrays(100), want: "/a"},
		{name: "101 JSON levels", body: arrays(101), says: "100 levels", outcome: tooMuch},
		{name: "longest token", body: urlset(pages(long)), want: long},
		{name: "a byte longer", body: urlset(pages(long + "x")), says: "1 MiB", outcome: tooMuch},
		{name: "an overfull entry", body: urlset("<url>" + strings.Repeat("<priority>"+long+"</priority>", 9) + "<loc>/a</loc></url>" + pages("/b")),
			want: "/a | /b", says: "after their first 8 MiB"},
		{name: "1,000 members", body: tarred(members(1000)...), want: thousand},
		{name: "1,001 TAR members", body: tarred(members(1001)...), want: thousand, says: "1,000 files", outcome: tooMuch},
		{name: "1,001 ZIP members", body: zipped(members(1001)...), want: thousand, says: "1,000 files", outcome: tooMuch},
		{name: "5 layers", body: gzipped(gzipped(gzipped(gzipped(gzipped(setA))))), says: "4 layers", outcome: tooMuch},
		{name: "zstd window of 1 GiB", body: "\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00x", says: "dictionary", outcome: tooMuch},
		{name: "xz dictionary of 1 GiB", body: string(greedyXz), says: "dictionary", outcome: tooMuch},
	})
}
