package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A virtual machine may hand memory that has lain free for seconds back to its host. Touching it again
// then costs several times as much, which only a large run pays. So this much memory is touched just
// before a timed run.
const warmBytesAURL = 400

// job is a program to run. Its standard output goes to a file.
type job struct {
	command, environment []string
	warm                 bool // memory is touched first
}

func touch(size int) {
	memory := make([]byte, size)
	for at := 0; at < size; at += os.Getpagesize() {
		memory[at] = 1
	}
	runtime.KeepAlive(memory)
}

func (t *trial) run(j job) (figures, error) {
	_ = os.Remove(t.output()) // ext4 flushes a file that was emptied and written again, on close
	output, err := os.Create(t.output())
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
	if err := process.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s", strings.Join(j.command, " "), err, &messages)
	}
	took, state := time.Since(started), process.ProcessState
	return figures{{seconds: took.Seconds(), cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(), peakMiB: peakMiB(state)}}, nil
}

func (t *trial) runChecked(j job, pick picker, want digest) (figures, error) {
	result, err := t.run(j)
	if err != nil {
		return nil, err
	}
	return result, check(t.output(), pick, want)
}

// checked times a command, and checks what it printed.
func (t *trial) checked(pick picker, want digest, command ...string) (figures, error) {
	return t.runChecked(job{command: command, warm: true}, pick, want)
}
