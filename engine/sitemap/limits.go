package sitemap

import (
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"sitecensus/engine/fault"
	"sitecensus/engine/words"
)

const (
	maxUnpacked   = 512 << 20 // at each layer, over all archive members
	maxMembers    = 1000
	maxLayers     = 4
	maxDepth      = 100
	maxToken      = 1 << 20
	maxEntryText  = 8 << 20
	maxDictionary = 64 << 20  // of zstd and xz; enough for zstd -21 and xz -9
	maxPreamble   = 256 << 10 // of other content, before the root element or the first address
)

var (
	errTooLarge   = overLimit("The sitemap is larger than "+words.Bytes(maxUnpacked)+" once unpacked", "split it into smaller files")
	errMembers    = overLimit("The archive holds more than "+words.Count(maxMembers, "file"), "list the sitemaps in a sitemap index")
	errLayers     = overLimit("The sitemap is packed in more than "+words.Count(maxLayers, "layer"), "compress it only once")
	errDepth      = overLimit("The sitemap is nested more than "+words.Count(maxDepth, "level")+" deep", "check the program that writes it")
	errToken      = overLimit("One tag, value or line of the sitemap is longer than "+words.Bytes(maxToken), "check the program that writes it")
	errDictionary = overLimit("Unpacking the sitemap needs a dictionary of more than "+words.Bytes(maxDictionary), "compress it with gzip")

	errEndsEarly = cut("The file ends before the sitemap does, so entries may be missing")
	errDamaged   = cut("The compressed file is damaged, so entries may be missing or wrong")

	errEmpty     = notSitemap("empty")
	errWebPage   = notSitemap("a web page")
	errOtherXML  = notSitemap("HTML or XML of another kind")
	errOtherJSON = notSitemap("JSON with no list of addresses")
	errOtherText = notSitemap("text or data with no list of addresses")
	errNoMembers = notSitemap("an archive of other files")
)

var overfullEntry = "Skipped the values of an entry after their first " + words.Bytes(maxEntryText)

func overLimit(cause, remedy string) error {
	return fault.New(fault.CapacityExceeded, cause+", so the rest was not read", "Ask the site's developer to "+remedy)
}

func cut(cause string) error {
	return fault.New(fault.FetchFailed, cause, "Try again; if it stays so, ask the site's developer to generate the file anew").Wrapping(ErrCut)
}

func notSitemap(what string) error {
	return fault.New(fault.FetchFailed, "The file is not a sitemap: it is "+what, "Open it in a browser to see what it holds").Wrapping(ErrNotSitemap)
}

// ended reports a clean end. An error that merely wraps io.EOF is a dropped connection.
func ended(err error) bool {
	return err == io.EOF //nolint:errorlint // see above
}

// explain turns the error that stopped a stream into a fault. A clean end is nil.
func explain(err error) error {
	if err == nil || ended(err) {
		return nil
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, xz.ErrMemlimit), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errDictionary
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errEndsEarly
	}
	return errDamaged
}
