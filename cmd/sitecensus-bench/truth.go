package main

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/maphash"
	"iter"
	"os"
	"strings"
)

// digest stands for some lines in any order. Outputs are checked by digests and never held, because
// on Linux a child's peak memory reads no lower than that of its parent.
type digest struct {
	count int
	sum   uint64
}

var hashSeed = maphash.MakeSeed()

func digestOf(lines iter.Seq[string]) (d digest) {
	for line := range lines {
		d.count++
		d.sum += maphash.String(hashSeed, line)
	}
	return d
}

func always(int, string) bool { return true }

func (s site) urlsWhere(keep func(n int, url string) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for n := range s.urls() {
			if url := s.url(n); keep(n, url) && !yield(url) {
				return
			}
		}
	}
}

// changes are the records that a comparison with the churned site must write as CSV.
func (s site) changes(yield func(string) bool) {
	churned := s
	churned.churn = churnPercent
	for n := range s.urls() {
		if to := churned.url(n); strings.HasPrefix(to[len(s.origin):], "/moved/") {
			from := s.url(n)
			if !yield("removed,"+from+",,,") || !yield("added,"+to+",,,") || !yield("moved,"+from+",url,"+from+","+to) {
				return
			}
		}
	}
}

// A picker takes from a line of output the part to check, or nil.
type picker func(line []byte) []byte

func wholeLine(line []byte) []byte { return line }

func firstCell(line []byte) []byte {
	if cell, _, _ := bytes.Cut(line, []byte(",")); string(cell) != "url" {
		return cell
	}
	return nil
}

func linkOfJSON(line []byte) []byte {
	if rest, is := bytes.CutPrefix(line, []byte(`{"url":"`)); is {
		url, _, _ := bytes.Cut(rest, []byte(`"`))
		return url
	}
	return nil
}

func changeRecord(line []byte) []byte {
	if bytes.HasPrefix(line, []byte("change,")) {
		return nil
	}
	return line
}

// auditCounts picks "hreflang-no-self 200,000" from the headline of a finding, and the totals from the last line.
func auditCounts(line []byte) []byte {
	if fields := bytes.Fields(line); bytes.HasSuffix(line, []byte(" URLs.")) && line[0] != ' ' {
		return fmt.Appendf(nil, "%s %s", fields[1], fields[len(fields)-2])
	}
	if bytes.HasSuffix(line, []byte(" not checked.")) {
		totals, _, _ := bytes.Cut(line, []byte(";"))
		return totals
	}
	return nil
}

func check(output string, pick picker, want digest) error {
	file, err := os.Open(output)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<18), 1<<22)
	got := digestOf(func(yield func(string) bool) {
		for lines.Scan() {
			if part := pick(lines.Bytes()); part != nil && !yield(string(part)) {
				return
			}
		}
	})
	if lines.Err() == nil && got != want {
		return fmt.Errorf("wrong result: %s lines that differ from the %s true ones", number(got.count), number(want.count))
	}
	return lines.Err()
}
