package discover

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/fetch"
	"sitecensus/engine/page"
	"sitecensus/engine/sitemap"
	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

// task is one sitemap file on its way from the network to the committer.
type task struct {
	url   string
	level int // as far as it is known; its place in the queue settles it
	rank  int // in the order in which tasks became known
	// These belong to the committer. A file that is only tried, at a usual place or as a page that
	// looks like a sitemap, is placed but not yet certain to be entered into the ledger.
	launched, placed, certain, entered bool

	mu       sync.Mutex
	batches  []*batch
	finalURL string
	done     bool

	// The rest belongs to the reader until done is set.
	record   census.File
	children []child
	// miss marks an answer that says there is no sitemap here, as opposed to a failure to find out.
	miss bool
}

// child is a sitemap that a file names.
type child struct {
	url string
	// unusable marks a url that is only the text of a loc which is no web address.
	unusable bool
	// asPage is set for a page entry that merely looks like a sitemap, and holds it as a row.
	asPage *batch
}

const crowdedPause = 250 * time.Millisecond

// errMiss is inside the fault of an answer that says there is no sitemap at its address.
var errMiss = errors.New("no sitemap here")

// fileReader reads one task's file, perhaps more than once.
type fileReader struct {
	tree  *tree
	task  *task
	ctx   context.Context
	tries int
	// gave is set once any try has handed over an entry.
	gave bool
}

// read fetches and parses the file. Whatever happens, the task's record then tells of it.
func (r *fileReader) read(source func(*fileReader) error) {
	task, started := r.task, time.Now()
	var err error
	if source != nil {
		err = source(r)
	} else {
		err = r.tree.client.Do(r.ctx, fetch.Request{URL: task.url, Follow: r.tree.mayFollow}, func(response *fetch.Response) error {
			return r.readContent(response, nil)
		})
	}
	record := &task.record
	record.Took, record.Outcome = time.Since(started), census.FileRead
	if err == nil {
		return
	}
	record.Outcome, record.Error, task.miss = census.FileFailed, faultOf(err), errors.Is(err, errMiss) && !r.gave
	switch {
	case r.gave:
		record.Outcome = census.FileCut
	case isStop(r.ctx, err) || errors.Is(err, fetch.ErrGaveUp) || errors.Is(err, errOffSite):
		record.Outcome = census.FileSkipped
	}
}

func (r *fileReader) readLocal() error {
	file, err := os.Open(r.task.url)
	if problem, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.New(fault.FetchFailed, r.task.url+" cannot be opened ("+problem.Err.Error()+")", "Check that the file is there and that you may read it")
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		r.task.record.Bytes = info.Size()
	}
	return r.parse(file, "", false)
}

// readContent reads an answer. Content is its body if some of that has been taken already.
func (r *fileReader) readContent(response *fetch.Response, content io.Reader) error {
	task := r.task
	task.record.HTTPStatus = response.Status
	defer func() { task.record.Bytes = response.Received() }()
	if response.URL != task.url {
		task.record.FinalURL = response.URL
	}
	if !r.tree.mayFollow(response.Hops) {
		return onAnotherSite(response.Hops[len(response.Hops)-1].To)
	}
	refusal := response.Fault()

	// The start of what calls itself a page is kept, as it may be a challenge or a login form.
	var opening []byte
	contentType := response.Header.Get("Content-Type")
	if content == nil && contentType != "" && page.IsHTML(contentType) {
		peeker := bufio.NewReaderSize(&stickyReader{source: response.Content()}, 32<<10)
		peeked, _ := peeker.Peek(peeker.Size()) // the sticky reader gives any error again
		opening, content = append(opening, peeked...), peeker
	}
	err := errMiss
	if refusal == nil || response.Status == http.StatusNotFound {
		err = r.parse(cmp.Or(content, response.Raw()), response.URL, refusal != nil)
	}
	switch {
	case refusal != nil && r.gave && response.Status == http.StatusNotFound:
		task.record.Notes = append(task.record.Notes, "It was sent with status 404, so search engines will not read it")
		return err
	case refusal == nil && !errors.Is(err, errMiss), isStop(r.ctx, err):
		return err
	}
	switch facts := new(page.Parser).Parse(opening, contentType); {
	case facts.Challenge || response.Challenge():
		return fetch.Challenged(task.url).Wrapping(errMiss)
	case refusal == nil && facts.HasPasswordField && len(response.Hops) > 0:
		return r.tree.client.Denied(task.url, "leads to a password form").Wrapping(errMiss)
	case refusal == nil:
		return err
	case response.Status >= http.StatusInternalServerError, response.Status == http.StatusTooManyRequests,
		response.Status == http.StatusRequestTimeout, errors.Is(refusal, fetch.ErrUnreachable):
		return refusal
	}
	return refusal.Wrapping(errMiss)
}

// stickyReader repeats its source's first error, which a bufio.Reader reports only once.
type stickyReader struct {
	source io.Reader
	err    error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.source.Read(p)
	}
	return n, s.err
}

// parse hands a body's entries to the committer. A doubtful body, one sent as an error, counts
// only if it turns out to be XML: error messages in text or JSON quote addresses too.
func (r *fileReader) parse(body io.Reader, finalURL string, doubtful bool) error {
	tree, task := r.tree, r.task
	r.tries++
	record := &census.File{HTTPStatus: task.record.HTTPStatus, FinalURL: task.record.FinalURL, Bytes: task.record.Bytes}
	convert := tree.converter(finalURL, record)
	defer tree.resolvers.Put(convert.resolver)
	task.mu.Lock()
	task.finalURL = finalURL
	task.mu.Unlock()

	var children []child
	var held []*batch
	current := tree.spares.get()
	core := tree.cores.reader(body, task.rank)
	defer core.release()
	report, err := sitemap.Read(core, func(entry *sitemap.Entry) error {
		var ref weburl.Ref
		usable := convert.resolve(&ref, entry)
		switch {
		case len(children) >= tree.mostChildren:
			return fault.New(fault.CapacityExceeded, fmt.Sprintf("%s lists over %s", task.url, words.Count(len(children), "sitemap")),
				"Raise --max-sitemaps if it really has so many").About("max-sitemaps")
		case entry.Child && !usable:
			record.Children++
			children = append(children, child{url: quoteLoc(entry.Loc), unusable: true})
			return nil
		case entry.Child:
			record.Children++
			children = append(children, child{url: ref.String()})
			return nil
		}
		convert.count(entry)
		switch {
		case !usable:
			return nil
		case sitemap.LooksLikeChild(ref.Path):
			children = append(children, child{url: ref.String(), asPage: &batch{}})
			return convert.add(children[len(children)-1].asPage, &ref, entry)
		}
		if err := convert.add(current, &ref, entry); err != nil || !current.full() {
			return err
		}
		full := current
		if current = tree.spares.get(); doubtful {
			held = append(held, full)
		} else if r.hand(full) {
			core.release()
			time.Sleep(crowdedPause)
			core.acquire()
		}
		return context.Cause(r.ctx)
	})
	if doubtful && (report.Kind == sitemap.Text || report.Kind == sitemap.JSON) {
		return errMiss
	}
	for _, b := range append(held, current) {
		r.hand(b) // what was read is kept even when the job is ending
	}

	r.gave = r.gave || len(children) > 0
	record.Kind, record.Unpacked, record.Repairs = string(report.Kind), report.Bytes, report.Repairs
	record.Notes = append(report.Notes, convert.notes()...)
	if err == nil || record.URLs+record.Children >= task.record.URLs+task.record.Children { // the best try speaks for the file
		task.record, task.children = *record, children
	}
	switch {
	case errors.Is(err, sitemap.ErrNotSitemap):
		return fault.New(fault.FetchFailed, task.url+" is not a sitemap",
			"Open it to see what it holds; to map a whole site, give its domain").Wrapping(errMiss)
	case err == nil && convert.tooLong > 0:
		return fault.New(fault.CapacityExceeded, words.Count(convert.tooLong, "URL")+" in "+task.url+" passed the limit of "+
			words.Bytes(weburl.MaxLength)+" and had to be left out", "Search engines refuse such URLs too: have them shortened")
	}
	return err
}

func (r *fileReader) hand(b *batch) (crowded bool) {
	if len(b.candidates) == 0 {
		r.tree.spares.put(b)
		return false
	}
	b.again, r.gave = r.tries > 1, true
	return r.tree.hand(r.task, b)
}

func (c *converter) notes() []string {
	var notes []string
	if n := c.record.Unusable; n > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s with no usable web address, such as %q",
			words.Count(n, "entry"), strings.TrimSpace(c.record.UnusableLocs[0])))
	}
	if c.overloaded > 0 {
		notes = append(notes, fmt.Sprintf("For %s, only the first %s of alternates, images and videos were kept",
			words.Count(c.overloaded, "entry"), words.Bytes(census.MaxDetails)))
	}
	return notes
}
