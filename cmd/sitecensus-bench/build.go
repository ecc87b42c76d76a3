package main

import (
	"debug/buildinfo"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

const (
	floorPackage = "sitecensus/cmd/sitecensus-bench/floor"
	// pinnedModule holds the floor to the version of its unpacker that the targets were set with.
	pinnedModule = "cmd/sitecensus-bench/floor/pinned.mod"
	unpacker     = "github.com/klauspost/compress"
)

var (
	flooring       = floorFeature("floor", func(b *bench) (string, error) { return b.floor() })
	newestFlooring = floorFeature("newest-floor", func(b *bench) (string, error) { return b.newestFloor() })
)

func floorFeature(name string, build func(*bench) (program string, err error)) feature {
	return feature{name: name, measure: func(t *trial) (figures, error) {
		program, err := build(t.bench)
		if err != nil {
			return nil, err
		}
		return t.run(job{command: []string{program, t.origin}})
	}}
}

// lazyBuild makes a program with a go command, when it is first needed.
func (b *bench) lazyBuild(name string, args ...string) func() (program string, err error) {
	program := filepath.Join(b.folder, name+".exe")
	return sync.OnceValues(func() (string, error) {
		if output, err := exec.CommandContext(b.ctx, "go", slices.Insert(args, 1, "-o", program)...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s, which must be done from the root of the project: %w\n%s", name, err, output)
		}
		return program, nil
	})
}

// unpackerOf names what a floor unpacks with, since its versions differ twofold in speed.
func unpackerOf(floor func() (program string, err error)) string {
	program, _ := floor() // its row has told of any error
	if build, err := buildinfo.ReadFile(program); err == nil {
		for _, dependency := range build.Deps {
			if dependency.Path == unpacker {
				return unpacker + " " + dependency.Version
			}
		}
	}
	return unpacker
}
