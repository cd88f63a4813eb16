package gen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/source"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/op"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A loadedSpec is planned as far as it has no mistakes.
type loadedSpec struct {
	path    string
	kernels []*plan.Kernel
	library *check.Library
	header  string
	sources source.Files
	tests   bool
	tunings []spec.Tuning
	errs    diag.List
	err     error // if it could not be read
}

func load(path string) *loadedSpec { return loadWith(path, true) }

// loadWith reads the tuning file in any case, and applies it if tuned is set.
func loadWith(path string, tuned bool) *loadedSpec {
	s := &loadedSpec{path: path}
	data, err := readAtMost(path, spec.MaxFileBytes+1)
	if err != nil {
		s.err = diag.AtPath(path, err)
		return s
	}
	file, errs := spec.Read(path, data)
	library, libraryErrs := check.NewLibrary(file.Funcs)
	s.errs = slices.Concat(errs, libraryErrs)
	s.library, s.header, s.tests = library, file.Header, file.Tests
	if library == nil || !plan.FitsLimit(file.Kernels, &s.errs) {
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
	s.errs = append(s.errs, s.sources.Share(s.kernels)...)
	return s
}

// plan returns nil if there are errors.
func (s *loadedSpec) plan(k *spec.Kernel) (_ *plan.Kernel, errs diag.List) {
	defer plan.ReportLongFormula(k, &errs)
	if k.Source != nil {
		return s.sources.Build(k, commentName(s.path))
	}
	if operation := op.Find(k, &errs); operation != nil {
		return plan.Build(k, operation, s.library, commentName(s.path))
	}
	return nil, errs
}

// readTunings reports whether the spec has a sound tuning file.
func (s *loadedSpec) readTunings() bool {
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

// applyTunings hands the tunings to their kernels. One without a kernel is a
// mistake only if the list is complete, as it lacks the kernels that have mistakes.
func (s *loadedSpec) applyTunings(kernels []*spec.Kernel, complete bool) {
	var names []string
	for _, k := range kernels {
		names = append(names, k.Name.Text)
	}
	for _, t := range s.tunings {
		if i := slices.Index(names, t.Kernel); i >= 0 {
			kernels[i].Tunings = append(kernels[i].Tunings, t)
		} else if complete {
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
func (s *loadedSpec) failure() error {
	return errors.Join(s.err, slices.Concat(s.errs, claimAll([]*loadedSpec{s}, map[string]string{})).Err())
}

func readAtMost(path string, bytes int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, bytes))
	return data, errors.Join(err, file.Close())
}

func (s *loadedSpec) kernelNames() (names []string) {
	for _, k := range s.kernels {
		names = append(names, k.Name.Text)
	}
	return names
}

// kernel finds one by its name in the spec or in Go. No name stands for the first.
func (s *loadedSpec) kernel(name string) (*plan.Kernel, error) {
	i := slices.IndexFunc(s.kernels, func(k *plan.Kernel) bool { return name == "" || k.Name.Text == name || k.GoName() == name })
	if i >= 0 {
		return s.kernels[i], nil
	}
	return nil, fmt.Errorf("%s: no kernel %q%s", s.path, name, diag.Choices(name, s.kernelNames()))
}
