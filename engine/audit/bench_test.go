package audit_test

import (
	"fmt"
	"testing"
	"time"

	"sitecensus/engine/audit"
	"sitecensus/engine/census"
	"sitecensus/engine/date"
)

// shop makes a complete run of count listed URLs, each with an alternate in every language. If
// those are listed, they are among the count; if not, they are on other hosts.
func shop(count, languages int, listed bool) *census.Run {
	codes := []string{"de", "fr", "es", "it", "nl", "pl", "ja", "x-default"}[:languages]
	address := func(n int) census.Address {
		if listed {
			return census.AddressOf(fmt.Sprintf("%s/%s/garden/walnut-outdoor-table-%d", home, codes[n%languages], n/languages))
		}
		return census.AddressOf(fmt.Sprintf("%s/section-%d/garden/walnut-outdoor-table-%d", home, n%8, n))
	}
	run := &census.Run{Info: census.Info{Root: home + "/", Started: time.Now(), Status: census.Complete, Read: []census.Reading{census.ReadSitemaps}}}
	b := census.NewBuilder()
	for n := range count {
		if n%50_000 == 0 {
			run.Sitemaps = append(run.Sitemaps, &census.File{URL: fmt.Sprint(home, "/", n, ".xml"), Outcome: census.FileRead, URLs: 50_000})
		}
		e := census.Entry{Address: address(n), File: uint32(len(run.Sitemaps)), Marks: census.RobotsKnown, Lastmod: date.FromTime(run.Started)}
		for i, code := range codes {
			other := census.Address{Origin: "https://" + code + ".shop.example", Path: e.Path}
			if listed {
				other = address(n - n%languages + i)
			}
			e.Details = e.Details.WithAlternate(&e.Address, []byte(code), &other)
		}
		b.Add(&e, 0)
	}
	run.Rows = b.Snapshot()
	return run
}

func TestWorkIsSharedAcrossBlocksWithoutAnAllocationARow(t *testing.T) {
	const rows = 21_000
	run := shop(rows, 7, true) // sets of seven straddle the blocks
	var report *audit.Report
	if allocations := testing.AllocsPerRun(1, func() { report = audited(t, run) }); allocations > rows/10 {
		t.Errorf("%.0f allocations", allocations)
	}
	for _, f := range report.Findings {
		t.Error(f.Message)
	}
	if got := outcome(report, "hreflang-no-return"); got != "passed" {
		t.Error(got)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name            string
		rows, languages int
		listed          bool
	}{{"bulk", 1_000_000, 0, false}, {"rich", 200_000, 8, false}, {"rich-listed", 200_000, 8, true}, {"huge", 10_000_000, 0, false}} {
		b.Run(c.name, func(b *testing.B) {
			run := shop(c.rows, c.languages, c.listed)
			b.ReportAllocs()
			for b.Loop() {
				audited(b, run)
			}
		})
	}
}
