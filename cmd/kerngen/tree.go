package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/internal/gogenerate"
)

// A tree is the packages that one command works on.
type tree struct {
	patterns string // that name them to generate
	folders  []string
	jobs     []job
	// accounted holds the real paths of the files that the jobs have dealt with, and of the folders where one failed.
	accounted sync.Map
}

func isTree(path string) bool { return filepath.Base(path) == "..." }

// readTrees returns nil if no path ends in /... .
func readTrees(paths []string, flags *pflag.FlagSet) (*tree, error) {
	switch plain := slices.IndexFunc(paths, func(path string) bool { return !isTree(path) }); {
	case !slices.ContainsFunc(paths, isTree):
		return nil, nil
	case plain >= 0:
		return nil, usagef("%s needs a command of its own, or /... like the other paths", paths[plain])
	case flags.Changed("output") || flags.Changed("package"):
		return nil, usagef("with /..., each go:generate line gives its own -o and -p")
	}
	// Generating makes much garbage and keeps little, so a larger heap saves a quarter of the time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	t, seen := &tree{patterns: strings.Join(paths, " ")}, map[string]bool{}
	for _, path := range paths {
		folders, err := gogenerate.Folders(filepath.Dir(path))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: no such folder", filepath.Dir(path))
		} else if err != nil {
			return nil, err
		}
		for _, folder := range folders {
			if known := realPath(folder); !seen[known] {
				jobs, err := jobsOf(folder)
				if err != nil {
					return nil, err
				}
				seen[known], t.folders, t.jobs = true, append(t.folders, folder), append(t.jobs, jobs...)
			}
		}
	}
	return t, nil
}

// readPackages returns nil unless the paths are packages that generate for themselves,
// as opposed to folders of specs for the current one.
func readPackages(paths []string) (*tree, error) {
	if len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool { return !isFolder(path) }) {
		return nil, nil
	}
	t := &tree{folders: paths}
	for _, folder := range paths {
		jobs, err := jobsOf(folder)
		if err != nil {
			return nil, err
		}
		if len(jobs) == 0 && len(paths) > 1 && holdsFilesOf(folder, folder) {
			jobs = []job{{Options: gen.Options{Paths: []string{folder}, Dir: folder}}}
		}
		if len(jobs) == 0 || isSame(folder, ".") || holdsFilesOf(".", folder) {
			return nil, nil
		}
		t.jobs, t.patterns = append(t.jobs, jobs...), strings.TrimSpace(t.patterns+" "+filepath.Join(folder, "..."))
	}
	here, err := jobsOf(".")
	for _, j := range here {
		for _, path := range j.Paths {
			if slices.ContainsFunc(paths, func(folder string) bool { return isWithin(path, folder) }) {
				return nil, nil
			}
		}
	}
	return t, err
}

// specs lists the paths that the lines name.
func (t *tree) specs() (paths []string) {
	for _, j := range t.jobs {
		paths = append(paths, j.Paths...)
	}
	return paths
}

// generate goes line by line, as go generate does, since a line may build on what an earlier one wrote.
func (t *tree) generate(out *strings.Builder) error {
	var failures []error
	run := func(jobs []job) {
		for _, j := range jobs {
			output, err := j.run(out)
			failures = append(failures, t.account(j, output, nil, err))
		}
	}
	run(t.jobs)
	sweeps, unlisted, err := t.leftovers()
	run(sweeps)
	for _, each := range unlisted {
		fmt.Fprintln(out, each)
	}
	return joinDistinct(append(failures, err))
}

func (t *tree) check(out *strings.Builder) error {
	differences, failures := t.checkAll(t.jobs)
	sweeps, unlisted, err := t.leftovers()
	orphans, more := t.checkAll(sweeps)
	differences = append(differences, orphans...)
	// Several lines may name one spec.
	slices.SortStableFunc(differences, func(a, b gen.Difference) int { return strings.Compare(a.Path, b.Path) })
	outdated := report(slices.Compact(differences), "generate "+t.patterns, "build --ptx on the specs with stale PTX", out)
	return joinDistinct(slices.Concat(failures, more, unlisted, []error{err, outdated}))
}

func (t *tree) checkAll(jobs []job) ([]gen.Difference, []error) {
	differences, failures := make([][]gen.Difference, len(jobs)), make([]error, len(jobs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, j := range jobs {
		if j.writes() {
			group.Go(func() error {
				output, found, err := j.check()
				differences[i], failures[i] = found, t.account(j, output, found, err)
				return nil
			})
		}
	}
	_ = group.Wait() // failures are kept in the jobs' order
	return slices.Concat(differences...), failures
}

// account notes the files that a job has dealt with. It returns the job's error, with a place.
func (t *tree) account(j job, output *gen.Output, differences []gen.Difference, err error) error {
	folder := realPath(j.Dir)
	if err != nil {
		t.accounted.Store(folder, true)
		if j.place != "" && !placed.MatchString(err.Error()) {
			return fmt.Errorf("%s: %w", j.place, err)
		}
		return err
	}
	if j.writes() {
		for _, file := range output.Files() {
			t.accounted.Store(filepath.Join(folder, file.Name), true)
		}
	}
	for _, d := range differences {
		t.accounted.Store(filepath.Join(folder, filepath.Base(d.Path)), true)
	}
	return nil
}

// leftovers finds the generated files that no job has dealt with. Those whose spec is gone get a job, which removes them.
// The others may be a script's work, so they are only reported.
func (t *tree) leftovers() (sweeps []job, unlisted []error, err error) {
	for _, folder := range t.folders {
		origins, err := gen.Origins(folder)
		if err != nil {
			return nil, nil, err
		}
		known := realPath(folder)
		if _, failed := t.accounted.Load(known); failed {
			continue
		}
		var gone []string
		for _, origin := range origins {
			switch files := slices.DeleteFunc(origin.Files, func(name string) bool {
				_, accounted := t.accounted.Load(filepath.Join(known, name))
				return accounted
			}); {
			case len(files) == 0:
			case origin.Gone:
				gone = append(gone, origin.Spec)
			default:
				unlisted = append(unlisted, fmt.Errorf("%s:1:1: no go:generate line in %s generates this spec into %s; add one, or delete %s there",
					origin.Spec, t.patterns, folder, strings.Join(files, ", ")))
			}
		}
		if gone != nil {
			sweeps = append(sweeps, job{Options: gen.Options{Paths: gone, Dir: folder}})
		}
	}
	if len(t.jobs)+len(sweeps)+len(unlisted) == 0 {
		return nil, nil, t.errEmpty()
	}
	return sweeps, unlisted, nil
}

func (t *tree) errEmpty() error {
	return fmt.Errorf("%s: no go:generate line there runs kerngen", t.patterns)
}

// realPath is the same for all names of a folder that exists.
func realPath(folder string) string {
	absolute, _ := filepath.Abs(folder) // the jobs report a current folder that is gone
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// joinDistinct lists the mistakes of a spec once, though several lines name it.
func joinDistinct(failures []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(failures, func(err error) bool {
		if err == nil || seen[err.Error()] {
			return true
		}
		seen[err.Error()] = true
		return false
	})...)
}
