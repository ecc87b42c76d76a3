package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A virtual machine may hand memory that has lain free for seconds back to its host. Touching it again
// then costs several times as much, which only a large run pays: there, even dd takes 40 times as
// long for 10 times the bytes. So memory is touched just before a timed run, and the output of a
// feature goes over that of the last.
const warmBytesAURL = 300

// job is a program to run. Its standard output goes to a file.
type job struct {
	command, environment []string
	warm                 bool // memory is touched first
	newFile              bool
}

// printed is the start of a file.
type printed struct {
	path string
	size int64
}

func (p printed) read(use func(io.Reader) error) error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(io.LimitReader(file, p.size))
}

func touch(size int) {
	memory := make([]byte, size)
	for at := 0; at < size; at += os.Getpagesize() {
		memory[at] = 1
	}
	runtime.KeepAlive(memory)
}

func (t *trial) run(j job) (figures, error) {
	t.output = printed{path: t.file("output")}
	if j.newFile || t.cold {
		t.output.path = t.file("new-output")
		_ = os.Remove(t.output.path) // ext4 flushes a file that was emptied and written again, on close
	}
	output, err := os.OpenFile(t.output.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	if j.warm && !t.cold {
		// Another process does it, because on Linux a child's peak memory reads no lower than its parent's.
		if err := exec.CommandContext(t.ctx, t.self, "-touch", strconv.Itoa(t.urls()*warmBytesAURL)).Run(); err != nil {
			return nil, err
		}
	}
	if t.twist == http2 {
		j.environment = append(j.environment, "SSL_CERT_FILE="+t.certificate())
	}
	var messages bytes.Buffer
	process := exec.CommandContext(t.ctx, j.command[0], j.command[1:]...)
	process.Stdout, process.Stderr, process.Env = output, &messages, append(os.Environ(), j.environment...)
	started := time.Now()
	err = process.Run()
	took, state := time.Since(started), process.ProcessState
	t.output.size, _ = output.Seek(0, io.SeekCurrent) // the program shared this position; 0 fails every check
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s", strings.Join(j.command, " "), err, &messages)
	}
	return figures{{seconds: took.Seconds(), cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(), peakMiB: peakMiB(state)}}, nil
}

func (t *trial) runChecked(j job, pick picker, want digest) (figures, error) {
	result, err := t.run(j)
	if err != nil {
		return nil, err
	}
	return result, t.output.read(func(output io.Reader) error { return check(output, pick, want) })
}

// checked times a feature.
func (t *trial) checked(pick picker, want digest, command ...string) (figures, error) {
	return t.runChecked(job{command: command, warm: true}, pick, want)
}

// mapWith times a plain map, ours or a peer's.
func (t *trial) mapWith(command []string) (figures, error) {
	return t.runChecked(job{command: command, warm: true, newFile: true}, wholeLine, t.allURLs())
}
