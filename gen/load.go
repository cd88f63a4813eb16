package gen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/kerngen/kerngen/gen/internal/check"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/op"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/sample/recipe"
	"github.com/kerngen/kerngen/gen/internal/source"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// findSpecs expands folders and patterns, and lists each file once.
func findSpecs(paths []string) ([]string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var found []string
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := expandPath(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			absolute, err := filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			if !seen[absolute] {
				seen[absolute], found = true, append(found, file)
			}
		}
	}
	return found, nil
}

func expandPath(path string) ([]string, error) {
	info, err := os.Stat(path)
	var candidates []string
	switch {
	case err == nil && !info.IsDir():
		return []string{path}, nil
	case err == nil:
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(path, entry.Name()))
		}
	case strings.ContainsAny(path, "*?["):
		if candidates, err = filepath.Glob(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	default:
		return nil, diag.AtPath(path, err)
	}
	specs := slices.DeleteFunc(candidates, func(file string) bool {
		extension := strings.ToLower(filepath.Ext(file))
		return extension != ".yaml" && extension != ".yml" || strings.HasPrefix(filepath.Base(file), ".")
	})
	if len(specs) == 0 {
		return nil, fmt.Errorf("%s: no .yaml or .yml file there", path)
	}
	return specs, nil
}

// loaded is a spec, planned as far as it has no mistakes.
type loaded struct {
	path    string
	kernels []*plan.Kernel
	library *check.Library
	tests   bool
	tunings []spec.Tuning
	errs    diag.List
	err     error // if it could not be read
}

func load(path string) *loaded { return loadWith(path, true) }

// loadWith reads the tuning file in any case, and applies it if tuned is set.
func loadWith(path string, tuned bool) *loaded {
	s := &loaded{path: path}
	data, err := readAtMost(path, spec.MaxFileBytes+1)
	if err != nil {
		s.err = diag.AtPath(path, err)
		return s
	}
	file, errs := spec.Read(path, data)
	library, libraryErrs := check.NewLibrary(file.Funcs)
	s.errs = slices.Concat(errs, libraryErrs)
	if s.library, s.tests = library, file.Tests; library == nil || !plan.FitsLimit(file.Kernels, &s.errs) {
		return s
	}
	if s.readTunings() && tuned {
		s.applyTunings(file.Kernels, len(errs) == 0)
	}
	kernels, kernelErrs := make([]*plan.Kernel, len(file.Kernels)), make([]diag.List, len(file.Kernels))
	inParallel(len(kernels), func(i int) {
		if kernels[i], kernelErrs[i] = s.plan(file.Kernels[i]); kernels[i] != nil {
			kernelErrs[i] = append(kernelErrs[i], recipe.CheckTest(kernels[i])...)
		}
	})
	s.kernels = slices.DeleteFunc(kernels, func(k *plan.Kernel) bool { return k == nil })
	s.errs = append(s.errs, slices.Concat(kernelErrs...)...)
	s.errs = append(s.errs, source.Share(s.kernels)...)
	return s
}

// plan returns nil if there are errors.
func (s *loaded) plan(k *spec.Kernel) (*plan.Kernel, diag.List) {
	if k.Source != nil {
		return source.Build(k, commentName(s.path))
	}
	var errs diag.List
	if operation := op.Find(k, &errs); operation != nil {
		return plan.Build(k, operation, s.library, commentName(s.path))
	}
	return nil, errs
}

// readTunings reports whether the spec has a sound tuning file.
func (s *loaded) readTunings() bool {
	path := spec.TuningPath(s.path)
	data, err := readAtMost(path, spec.MaxFileBytes)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.err = diag.AtPath(path, err)
		}
		return false
	}
	var errs diag.List
	s.tunings, errs = spec.ReadTunings(path, data)
	s.errs = append(s.errs, errs...)
	return len(errs) == 0
}

// applyTunings takes the kernels that have no mistakes, which may not be all.
func (s *loaded) applyTunings(kernels []*spec.Kernel, all bool) {
	var names []string
	for _, k := range kernels {
		names = append(names, k.Name.Text)
	}
	for _, t := range s.tunings {
		if i := slices.Index(names, t.Kernel); i >= 0 {
			kernels[i].Tunings = append(kernels[i].Tunings, t)
		} else if all {
			s.errs.Addf(t.Pos, "the spec has no kernel %s%s", t.Kernel, renameHint(t.Kernel, names))
		}
	}
}

// renameHint ends a message about a tuning whose kernel is gone.
func renameHint(kernel string, names []string) string {
	if meant := diag.Meant(kernel, names); meant != "" {
		return " (did you mean " + meant + "?); rename it here, or remove it"
	}
	return "; rename it here, or remove it"
}

// failure is all that keeps the spec from being used by itself.
func (s *loaded) failure() error {
	return errors.Join(s.err, slices.Concat(s.errs, claimAll([]*loaded{s}, map[string]string{})).Err())
}

func readAtMost(path string, bytes int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, bytes))
	return data, errors.Join(err, file.Close())
}

// commentName is a spec's base name, made harmless in a comment of any language.
func commentName(path string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .-_", r) {
			return r
		}
		return '_'
	}, filepath.Base(path))
}

// wrapperName is the Go file for a spec. Its ending keeps a name such as
// sum_windows or scan_test from acting as a build constraint.
func wrapperName(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	words := strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		words = []string{"kernels"}
	}
	return strings.Join(words, "_") + "_gen.go"
}

func inParallel(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
