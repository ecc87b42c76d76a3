package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const childVariable = "SITECENSUS_BENCH_CHILD"

// TestMain lets the benchmark start this test program as its server.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestTrueResultsAreTimedAndWrongOnesFail(t *testing.T) {
	t.Setenv(childVariable, "1")
	folder, cli := t.TempDir(), "cli.exe" // a peer's command is split at spaces, which the folder may have
	if output, err := exec.Command("go", "build", "-o", filepath.Join(folder, cli), "sitecensus/cmd/sitecensus-cli").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Chdir("../..")
	var out bytes.Buffer
	err := run(t.Context(), []string{
		"-cli", cli, "-scale", "0.001", "-runs", "1", "-skip", "huge|tiny|many|small|window",
		"-floor-mod", "go.mod", // the pinned one might need a download
		"-peer", "bulk=" + cli + " map --allow-private {}",
		"-peer", "rich=" + cli + " map --allow-private --limit 299 {}",
	}, &out)
	if want := "rich/cli.exe: wrong result: 299 lines that differ from the 300 true ones"; err == nil || err.Error() != want {
		t.Errorf("got the error %v, want only %q", err, want)
	}
	for _, row := range []string{"`bulk`: 20 gzip files", "`bulk` | cli.exe", "`import` of a CSV", "`hosts`: 10,000 hosts"} {
		if !regexp.MustCompile(regexp.QuoteMeta("| "+row+" | ") + `.*\d\.\d`).Match(out.Bytes()) {
			t.Errorf("no figures for %s in:\n%s", row, &out)
		}
	}
	if want := "the same run, with " + unpacker + " v1."; !strings.Contains(out.String(), want) {
		t.Errorf("%q is not in:\n%s", want, &out)
	}
}

func TestTargetsAreJudgedOnMedians(t *testing.T) {
	r := report{config: config{scale: 1}, results: map[string]result{}}
	timed := func(site, name string, samples ...sample) {
		r.add(shape{name: site}, []*row{{feature: feature{name: name}, runs: 5, done: 3, samples: samples}})
	}
	timed("bulk", "floor", sample{seconds: 0.2}, sample{seconds: 9}, sample{seconds: 0.1})
	timed("bulk", "map", sample{seconds: 0.4, cpuSeconds: 0.7, peakMiB: 141})
	timed("bulk", "window-sort", sample{part: "url", seconds: 0.4}, sample{part: "depth", seconds: 0.1})
	timed("huge", "window-sort", sample{part: "title", seconds: 5, peakMiB: 1500})
	var out strings.Builder
	r.write(&out, time.Second)
	for _, want := range []string{
		"| 0.200 | 0.400 | 2.00 | 2.5, met | 0.70 | 141 | 140, **missed** |",
		"(worst: `url`) | 3 | 0.400 | 2.00 | 1.5, **missed** |",
		"(worst: `title`) | 3 | 5.00 | 12.5 | 12, **missed** |  | 1500 | 2048, met |",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &out)
		}
	}
}
