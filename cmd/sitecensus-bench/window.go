package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
)

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark\w+(?:/(\S+?))?(?:-\d+)?\s+\d+\s+([\d.]+) ns/op`)

// inWindow times a benchmark of ui/bench_test.go, which checks its own result, on the site's saved run.
func inWindow(benchmark string) func(*trial) (figures, error) {
	return func(t *trial) (figures, error) {
		library, err := t.library()
		if err != nil {
			return nil, err
		}
		return t.runBenchmark(benchmark, library)
	}
}

func (t *trial) mapInWindow() (figures, error) {
	library := t.file("new.db")
	defer os.Remove(library)
	result, err := t.runBenchmark("BenchmarkMap", library)
	if err != nil {
		return nil, err
	}
	return result, t.checkSaved(library)
}

// runBenchmark gives one benchmark a process of its own. The peak memory is that of the whole
// process; its CPU time is left out, since it includes the setting up.
func (t *trial) runBenchmark(benchmark, library string) (result figures, err error) {
	program, err := t.window()
	if err != nil {
		return nil, err
	}
	process, err := t.run(job{
		command:     []string{program, "-test.run", "^$", "-test.bench", "^" + benchmark + "$", "-test.benchtime", "1x"},
		environment: []string{"SITECENSUS_BENCH_SITE=" + t.origin, "SITECENSUS_BENCH_LIBRARY=" + library},
		warm:        true,
	})
	output, _ := os.ReadFile(t.output())
	matches := benchmarkLine.FindAllSubmatch(output, -1)
	if err == nil && matches == nil {
		err = errors.New(benchmark + " gave no time")
	}
	if err != nil {
		return nil, fmt.Errorf("%w\n%.4000s", err, output)
	}
	for _, match := range matches {
		nanoseconds, _ := strconv.ParseFloat(string(match[2]), 64)
		result = append(result, sample{part: string(match[1]), seconds: nanoseconds / 1e9, peakMiB: process[0].peakMiB})
	}
	return result, nil
}
