package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

const (
	generateOperands = "[PATH...] [-o DIR] [-p PACKAGE]"
	aboutPaths       = "\n\nA PATH is a spec, a folder of specs or a pattern. The default is the current folder."
	aboutTrees       = "\nDIR/... stands for each of kerngen's go:generate lines in DIR and below it."
)

var generateCommand = command{
	name: "generate", operands: generateOperands + aboutPaths + aboutTrees,
	summary: "writes the sources and the Go wrapper for specs",
	example: "//go:generate go tool kerngen generate kernels.yaml",
	setUp: func(flags *pflag.FlagSet) action {
		var j job
		j.declare(flags)
		return func(paths []string, out *strings.Builder) error {
			if t, err := readTrees(paths, flags); err != nil {
				return err
			} else if t != nil {
				return t.generate(out)
			}
			j.Paths = paths
			_, err := j.run(out)
			return j.hint(err, flags, out)
		}
	},
}

// A job is what one generate or build command asks for.
type job struct {
	gen.Options
	build *gen.BuildOptions // nil for generate
	place string            // of its go:generate line, if any
}

func (j *job) declare(flags *pflag.FlagSet) {
	flags.StringVarP(&j.Dir, "output", "o", ".", "the `DIR` of the generated files")
	flags.StringVarP(&j.Package, "package", "p", "", "the Go `PACKAGE` (default: that of the files in DIR, or else DIR's name)")
	if j.build != nil {
		declareBuild(flags, j.build)
	}
}

func (j *job) writes() bool { return j.build == nil || j.build.PTX }

func (j *job) run(out *strings.Builder) (*gen.Output, error) {
	output, err := gen.Generate(j.Options)
	if err == nil && j.build != nil {
		err = build(output, *j.build, out)
	}
	if err == nil && j.writes() {
		err = output.Write()
	}
	return output, err
}

// hint adds to a job's outcome if it looks as if -o was forgotten.
func (j *job) hint(err error, flags *pflag.FlagSet, out *strings.Builder) error {
	if flags.Changed("output") || !j.writes() {
		return err
	}
	folders := foldersWithOwnFiles(j.Paths)
	if len(folders) == 0 {
		return err
	}
	hint := fmt.Sprintf("%s holds these specs' generated files, but -o defaults to the current folder; did you mean -o %[1]s?", folders[0])
	if len(folders) > 1 {
		hint = fmt.Sprintf("%s are separate packages, but one command generates into one folder; did you mean %s/...?",
			strings.Join(folders, " and "), strings.Join(folders, "/... "))
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, hint)
	}
	fmt.Fprintln(out, hint)
	return nil
}

// foldersWithOwnFiles finds the specs' folders, other than the current one, that hold their generated files.
// A failure only costs the hint.
func foldersWithOwnFiles(paths []string) (folders []string) {
	seen := map[string]bool{}
	for _, path := range paths {
		matches := []string{path}
		if _, err := os.Stat(path); err != nil {
			matches, _ = filepath.Glob(path)
		}
		for _, match := range matches {
			folder := filepath.Clean(match)
			if !isFolder(match) {
				folder = filepath.Dir(match)
			}
			if !seen[folder] && !isSame(folder, ".") && holdsFilesOf(folder, match) {
				seen[folder], folders = true, append(folders, folder)
			}
		}
	}
	return folders
}

// holdsFilesOf reports whether a folder has generated files from a spec, or from a folder of specs.
func holdsFilesOf(folder, specs string) bool {
	origins, _ := gen.Origins(folder) // the job itself reports a folder that cannot be read
	return slices.ContainsFunc(origins, func(origin gen.Origin) bool { return isWithin(origin.Spec, specs) })
}

// isWithin reports whether a path is another, or an entry of it.
func isWithin(path, other string) bool {
	return isSame(path, other) || isSame(filepath.Dir(path), other)
}

func isSame(path, other string) bool {
	a, _ := os.Stat(path) // a missing file is the same as no other
	b, _ := os.Stat(other)
	return os.SameFile(a, b)
}
