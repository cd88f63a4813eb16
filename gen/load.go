package gen

import (
	"errors"
	"fmt"
	"io"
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
	errs    diag.List
	err     error // if it could not be read
}

func load(path string) *loaded {
	s := &loaded{path: path}
	data, err := readAtMost(path, spec.MaxFileBytes+1)
	if err != nil {
		s.err = diag.AtPath(path, err)
		return s
	}
	file, errs := spec.Read(path, data)
	library, libraryErrs := check.NewLibrary(file.Funcs)
	s.errs = slices.Concat(errs, libraryErrs)
	if library == nil {
		return s
	}
	kernels, kernelErrs := make([]*plan.Kernel, len(file.Kernels)), make([]diag.List, len(file.Kernels))
	inParallel(len(kernels), func(i int) {
		if file.Kernels[i].Source != nil {
			kernels[i], kernelErrs[i] = source.Build(file.Kernels[i], commentName(path))
		} else if operation := op.Find(file.Kernels[i], &kernelErrs[i]); operation != nil {
			kernels[i], kernelErrs[i] = plan.Build(file.Kernels[i], operation, library, commentName(path))
		}
	})
	s.kernels = slices.DeleteFunc(kernels, func(k *plan.Kernel) bool { return k == nil })
	s.errs = append(s.errs, slices.Concat(kernelErrs...)...)
	return s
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
