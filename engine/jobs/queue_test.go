package jobs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sitecensus/engine/census"
	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/store" //nolint:depguard // the tests use a real library
)

func TestFourRunAtOnceAndAreNumberedInSeedOrder(t *testing.T) {
	q, library := saving(t)
	release := make(chan struct{})
	var seeds []string
	var sites []*site
	for range 6 {
		sites = append(sites, stalling(t, release))
		seeds = append(seeds, sites[len(sites)-1].URL+"/index.xml")
	}
	all := start(q, loopback(), seeds...)
	until(t, "four are saved", func() bool { return all[3].RunID() != 0 })
	if all[4].State() != Queued || sites[4].requests.Load() != 0 || all[4].Snapshot().Seed != seeds[4] || !slices.Equal(q.Jobs(), all) {
		t.Fatal("the fifth job did not wait")
	}
	all[4].Stop()
	if run := resultOf(all[4]).Run; run.Status != census.Cancelled || run.ID != 0 || sites[4].requests.Load() != 0 || all[5].State() != Queued {
		t.Errorf("stopped while queued: %s", run.Summary())
	}
	close(release)
	q.Wait()
	for i, j := range slices.Delete(all, 4, 5) {
		result := j.Result()
		if saved := must(library.Load(t.Context(), i+1)); result.Run.ID != i+1 || result.SaveErr != nil || saved.Seed != j.Seed() ||
			saved.Status != census.Complete || outline(saved) != outline(result.Run) {
			t.Errorf("job %d: run %d, %s, %v", i, result.Run.ID, saved.Summary(), result.SaveErr)
		}
	}
	if len(q.Jobs()) > 0 {
		t.Error("finished jobs are still listed")
	}
}

func TestAStoppedMapKeepsItsRowsAndItsNameAndLeavesNothingRunning(t *testing.T) {
	q, library := saving(t)
	var mu sync.Mutex
	var states []State
	q.config.OnChange = func(j *Job) {
		mu.Lock()
		defer mu.Unlock()
		states = append(states, j.State())
	}
	s := stalling(t, nil)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	j := start(q, loopback(), s.URL+"/index.xml")[0]
	until(t, "a checkpoint has the row", func() bool {
		runs := must(library.List()).Runs
		return len(runs) == 1 && runs[0].Count == 1 && runs[0].Status == census.Running && j.Snapshot().ID == 1
	})
	if err := library.Rename(1, "Named meanwhile"); err != nil || !errors.Is(library.Delete(1), store.ErrInUse) || j.Progress().URLs != 1 {
		t.Errorf("while it runs: %v", err)
	}
	q.StopAll()
	q.Wait()
	if saved := must(library.Load(t.Context(), 1)); saved.Status != census.Cancelled || saved.Count != 1 || saved.Name != "Named meanwhile" {
		t.Errorf("%q: %s", saved.Name, saved.Summary())
	}
	if !slices.Equal(states, []State{Queued, Running, Running, Saving, Finished}) || library.Delete(1) != nil {
		t.Errorf("states %v", states)
	}
}

func TestRefusedSettingsStartNothing(t *testing.T) {
	q, _ := saving(t)
	settings := loopback()
	settings.Include = "("
	if _, err := q.Map([]options.Seed{{URL: "http://127.0.0.1/"}}, settings); !fault.Is(err, fault.Validation) || len(q.Jobs()) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestAgainRepeatsAMapAfresh(t *testing.T) {
	q, _ := saving(t)
	s, settings := serve(t, map[string]string{"/sitemap.xml": urlset("/a", "/b")}, nil), loopback()
	settings.Exclude, settings.Reuse = "/b", time.Hour
	file := filepath.Join(t.TempDir(), "sitemap.xml")
	if err := os.WriteFile(file, []byte(urlset(s.URL+"/a")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, typed := range []string{s.URL + "/sitemap.xml", file} {
		first := mapOf(q, settings, typed).Run
		seed, same, err := Again(first.Info)
		if err != nil {
			t.Fatal(err)
		}
		if second := resultOf(must(q.Map([]options.Seed{seed}, same))[0]); second.Reused || second.Run.ID != first.ID+1 || outline(second.Run) != outline(first) {
			t.Errorf("%s again: %s", typed, outline(second.Run))
		}
	}
	if _, _, err := Again(census.Info{Seed: file, Imported: true, Options: options.Default()}); err == nil {
		t.Error("an import can be mapped again")
	}
}

func TestNoSecretIsSaved(t *testing.T) {
	q, library := saving(t)
	s, settings := serve(t, map[string]string{"/sitemap.xml": urlset("/a")}, nil), loopback()
	settings.Access.Headers = []string{"X-Key: s3cret"}
	mapOf(q, settings, strings.Replace(s.URL, "//", "//name:s3cret@", 1)+"/sitemap.xml")
	run := must(library.Load(t.Context(), 1))
	if !run.HadLogin || bytes.Contains(must(os.ReadFile(library.Path())), []byte("s3cret")) || strings.Contains(fmt.Sprint(*run.Sitemaps[0], outline(run)), "s3cret") {
		t.Errorf("saved %+v", run.Info)
	}
}

func TestARunThatCannotBeSavedStaysInMemory(t *testing.T) {
	q, library := saving(t)
	if err := os.WriteFile(library.Path(), []byte("something else"), 0o600); err != nil {
		t.Fatal(err)
	}
	settings := loopback()
	settings.Reuse = time.Hour
	result := mapOf(q, settings, serve(t, map[string]string{"/sitemap.xml": urlset("/a")}, nil).URL+"/sitemap.xml")
	if !errors.Is(result.SaveErr, store.ErrForeign) || result.Run.Status != census.Complete || result.Run.ID != 0 || result.Run.Rows.Len() != 1 {
		t.Errorf("%s, %v", result.Run.Summary(), result.SaveErr)
	}
}

// hooked is a library whose new runs go through before at every save.
type hooked struct {
	Library
	Writer
	before func(context.Context) error
}

func (h hooked) Begin(reusable bool) Writer { return hooked{nil, h.Library.Begin(reusable), h.before} }

func (h hooked) Save(ctx context.Context, run *census.Run) (int, error) {
	if err := h.before(ctx); err != nil {
		return 0, err
	}
	return h.Writer.Save(ctx, run)
}

func TestOnlyAStopGivesUpOnABusyLibrary(t *testing.T) {
	q, library := saving(t)
	q.grace = time.Millisecond
	q.config.Library = hooked{Library: library, before: func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}}
	j := start(q, loopback(), serve(t, map[string]string{"/sitemap.xml": urlset("/a")}, nil).URL+"/sitemap.xml")[0]
	until(t, "it saves", func() bool { return j.State() == Saving })
	if time.Sleep(30 * time.Millisecond); j.State() != Saving {
		t.Error("the save was dropped")
	}
	j.Stop()
	if result := resultOf(j); result.SaveErr == nil || result.Run.Status != census.Complete {
		t.Errorf("%s, %v", result.Run.Summary(), result.SaveErr)
	}
}

func assertCrashLog(t *testing.T, q *Queue, err error, panicValue string) {
	t.Helper()
	for _, path := range must(filepath.Glob(filepath.Join(q.config.CrashFolder, "*.log"))) {
		if log := string(must(os.ReadFile(path))); strings.Contains(fmt.Sprint(err), path) && strings.Contains(log, panicValue) && strings.Contains(log, "queue_test.go") {
			return
		}
	}
	t.Errorf("no crash log for %v", err)
}

// doomed is work that panics once it has found something.
type doomed struct{ work }

func (d doomed) Run(ctx context.Context) (*census.Run, error) {
	_, _ = d.work.Run(ctx)
	panic("a bug in the map")
}

func TestAPanicFailsOnlyItsJob(t *testing.T) {
	q, library := saving(t)
	s := serve(t, map[string]string{"/1.xml": urlset("/a"), "/2.xml": urlset("/b")}, nil)
	q.config.OnChange = func(j *Job) {
		if j.State() == Queued && strings.HasSuffix(j.Seed(), "/1.xml") {
			j.work = doomed{j.work}
		}
	}
	all := start(q, loopback(), s.URL+"/1.xml", s.URL+"/2.xml")
	q.Wait()
	crashed := must(library.Load(t.Context(), 1))
	assertCrashLog(t, q, crashed.Error, "a bug in the map")
	if crashed.Status != census.Failed || crashed.Rows.Len() != 1 || all[1].Result().Run.Status != census.Complete {
		t.Errorf("%s; %s", crashed.Summary(), all[1].Result().Run.Summary())
	}

	q.config.Library = hooked{Library: library, before: func(context.Context) error { panic("a bug in the save") }}
	result := mapOf(q, loopback(), s.URL+"/2.xml")
	assertCrashLog(t, q, result.SaveErr, "a bug in the save")
	if result.Run.Status != census.Complete {
		t.Error(result.Run.Summary())
	}
}

func checked(run *census.Run) (paths []string) {
	for row := range run.Rows.Len() {
		if page, _ := run.Rows.Page(row); page.Judged() {
			paths = append(paths, run.Rows.Path(row))
		}
	}
	return paths
}

func writePage(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "<html><title>A page</title>")
}

func TestChecksOfRowsAndOfASample(t *testing.T) {
	q, library := saving(t)
	s := serve(t, map[string]string{"/sitemap.xml": urlset("/a/1", "/a/2", "/a/3", "/b/1", "/b/2")}, writePage)
	for _, c := range []struct {
		rows          []uint32
		sample, pages int
	}{{[]uint32{}, 0, 0}, {[]uint32{1}, 0, 1}, {nil, 2, 4}, {nil, 0, 5}} {
		id := mapOf(q, loopback(), s.URL+"/sitemap.xml").Run.ID
		j := q.Check(id, c.rows, c.sample, loopback())
		result, saved := resultOf(j), must(library.Load(t.Context(), id))
		if result.Err != nil || result.SaveErr != nil || len(checked(saved)) != c.pages || j.Progress().Pages != c.pages ||
			saved.Sample != c.sample || saved.Status != census.Complete || !j.IsCheck() || j.Seed() != saved.Seed {
			t.Errorf("%+v: checked %v, %+v", c, checked(saved), result)
		}
	}
	proxied := loopback()
	proxied.Access.Proxy = s.URL
	if resultOf(q.Check(1, []uint32{0}, 0, proxied)); !must(library.Load(t.Context(), 1)).HadProxy || must(library.Load(t.Context(), 2)).HadProxy {
		t.Error("only the run that was checked through a proxy must say so")
	}
	if result := resultOf(q.Check(1, []uint32{5}, 0, loopback())); !fault.Is(result.Err, fault.Validation) {
		t.Errorf("a row too many: %v", result.Err)
	}
	if result := resultOf(q.Check(99, nil, 0, loopback())); !errors.Is(result.Err, store.ErrNoRun) || result.Run != nil {
		t.Errorf("a missing run: %v", result.Err)
	}
}

func TestAKilledCheckGoesOnWithoutFetchingFinishedPagesAgain(t *testing.T) {
	const pages = 60
	var paths []string
	for n := range pages {
		paths = append(paths, fmt.Sprint("/", n))
	}
	var arrivals atomic.Int32
	var killed atomic.Bool
	var answered sync.Map
	s := serve(t, map[string]string{"/sitemap.xml": urlset(paths...)}, func(w http.ResponseWriter, r *http.Request) {
		if slices.Index(paths, r.URL.Path) >= pages/2 && !killed.Load() {
			<-r.Context().Done()
			return
		}
		if _, again := answered.LoadOrStore(r.URL.Path, arrivals.Add(1)); again {
			t.Errorf("%s was fetched again", r.URL.Path)
		}
		writePage(w, r)
	})
	q, library := saving(t)
	id := mapOf(q, loopback(), s.URL+"/sitemap.xml").Run.ID

	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), childLibrary+"="+library.Path(), fmt.Sprint(childRun, "=", id))
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	until(t, "half is saved", func() bool { return len(checked(must(library.Load(t.Context(), id)))) == pages/2 })
	if err := resultOf(q.Check(id, nil, 0, loopback())).Err; !errors.Is(err, store.ErrInUse) {
		t.Errorf("a second check: %v", err)
	}
	_ = child.Process.Kill()
	_ = child.Wait()
	killed.Store(true)

	result := resultOf(q.Check(id, nil, 0, loopback()))
	if saved := must(library.Load(t.Context(), id)); result.Err != nil || len(checked(saved)) != pages || arrivals.Load() != pages || saved.Status != census.Complete {
		t.Errorf("%d pages checked in %d requests: %v", len(checked(saved)), arrivals.Load(), result.Err)
	}
}
