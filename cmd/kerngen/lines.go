package main

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/internal/gogenerate"
)

// jobsOf returns the jobs of a folder's go:generate lines, with paths from the current folder.
func jobsOf(folder string) (jobs []job, err error) {
	lines, err := gogenerate.Lines(folder)
	if err != nil {
		return nil, err
	}
	for _, line := range lines {
		args := ownArguments(line.Words)
		if len(args) == 0 || args[0] != "generate" && args[0] != "build" {
			continue
		}
		j, flags := job{place: line.Place}, pflag.NewFlagSet(args[0], pflag.ContinueOnError)
		if args[0] == "build" {
			j.build = new(gen.BuildOptions)
		}
		flags.SetOutput(io.Discard)
		j.declare(flags)
		if err := flags.Parse(args[1:]); err != nil {
			return nil, fmt.Errorf("%s: kerngen %s: %w", line.Place, args[0], err)
		}
		// A line with /... only stands for other lines.
		if j.Paths = flags.Args(); slices.ContainsFunc(j.Paths, isTree) {
			continue
		} else if len(j.Paths) == 0 {
			j.Paths = []string{"."}
		}
		for i, path := range j.Paths {
			j.Paths[i] = from(folder, path)
		}
		j.Dir = from(folder, j.Dir)
		jobs = append(jobs, j)
	}
	return jobs, nil
}

var (
	program  = regexp.MustCompile(`(?:^|[/\\])kerngen(?:\.exe|/|@\S+)?$`)
	launcher = regexp.MustCompile(`(?:^|[/\\])(?:go[\d.]*|env)(?:\.exe)?$`)
)

// ownArguments is empty unless a command runs kerngen, by itself or through go tool, go run or env.
func ownArguments(words []string) []string {
	if i := slices.IndexFunc(words, program.MatchString); i == 0 || i > 0 && launcher.MatchString(words[0]) {
		return words[i+1:]
	}
	return nil
}

func from(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
