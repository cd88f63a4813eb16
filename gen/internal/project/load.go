package project

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/source"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/op"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/internal/textfile"
)

// A Spec is a spec file, planned as far as it has no mistakes.
type Spec struct {
	Kernels      []*plan.Kernel
	Tunings      []spec.Tuning
	SavedTunings string // the path of the tuning file, once this has written it

	path    string
	library *check.Library
	goFiles []spec.Word
	header  string
	sources source.Files
	tests   bool
	errs    diag.List
	err     error // if it could not be read
}

// Load reads and plans a spec that is to be used by itself.
func Load(path string) (*Spec, error) {
	s := load(path, true, gofiles.NewParser())
	return s, s.failure()
}

// LoadUntuned is like Load, but plans as if there were no tunings.
func LoadUntuned(path string) (*Spec, error) {
	s := load(path, false, gofiles.NewParser())
	return s, s.failure()
}

// load reads the tuning file in any case, and applies it if tuned is set.
func load(path string, tuned bool, parser *gofiles.Parser) *Spec {
	data, err := textfile.ReadAtMost(path, spec.MaxFileBytes+1)
	if err != nil {
		return &Spec{path: path, err: diag.AtPath(path, err)}
	}
	return loadText(path, data, parser, func(s *Spec) bool { return s.readTunings() && tuned })
}

// Mistakes lists what is wrong with a spec that is yet to be written to a path.
func Mistakes(path string, data []byte) diag.List {
	s := loadText(path, data, gofiles.NewParser(), func(*Spec) bool { return false })
	return slices.Concat(s.errs, claimAll([]*Spec{s}, map[string]string{}))
}

func loadText(path string, data []byte, parser *gofiles.Parser, isTuned func(*Spec) bool) *Spec {
	s := &Spec{path: path}
	file, errs := spec.Read(path, data)
	library, libraryErrs := check.NewLibrary(file, op.Flows(), parser)
	s.errs = slices.Concat(errs, libraryErrs)
	s.library, s.header, s.tests, s.goFiles = library, file.Header, file.Tests, file.Go
	if library == nil || !plan.FitsLimit(file.Kernels, &s.errs) {
		return s
	}
	if isTuned(s) {
		s.applyTunings(file.Kernels, len(errs) == 0)
	}
	kernels, kernelErrs := make([]*plan.Kernel, len(file.Kernels)), make([]diag.List, len(file.Kernels))
	inParallel(len(kernels), func(i int) {
		if kernels[i], kernelErrs[i] = s.Plan(file.Kernels[i]); kernels[i] != nil {
			kernelErrs[i] = append(kernelErrs[i], recipe.CheckTest(kernels[i])...)
		}
	})
	s.Kernels = slices.DeleteFunc(kernels, func(k *plan.Kernel) bool { return k == nil })
	s.errs = append(s.errs, slices.Concat(kernelErrs...)...)
	s.errs = append(s.errs, s.sources.Share(s.Kernels)...)
	return s
}

// Plan plans one of its kernels. It returns nil if there are errors.
func (s *Spec) Plan(k *spec.Kernel) (_ *plan.Kernel, errs diag.List) {
	defer plan.ReportLongFormula(k, &errs)
	if k.Source != nil {
		records, errs := s.library.Records(k)
		if len(errs) > 0 {
			return nil, errs
		}
		return s.sources.Build(k, records, commentName(s.path))
	}
	if operation := op.Find(k, &errs); operation != nil {
		return plan.Build(k, operation, s.library, commentName(s.path))
	}
	return nil, errs
}

// checkGoFolder holds the spec's Go files to the package that it generates into.
func (s *Spec) checkGoFolder(dir string) {
	folder := s.library.GoFolder()
	own, _ := os.Stat(folder) // a missing folder is the same as no other
	if wanted, _ := os.Stat(dir); folder != "" && !os.SameFile(own, wanted) {
		s.errs.Addf(s.goFiles[0].Pos, "%s is in %s, and the files under go must be in the package that the spec generates into, %s; name a file there that imports it",
			s.goFiles[0].Text, folder, dir)
	}
}

// failure is all that keeps the spec from being used by itself.
func (s *Spec) failure() error {
	return errors.Join(s.err, slices.Concat(s.errs, claimAll([]*Spec{s}, map[string]string{})).Err())
}

func (s *Spec) kernelNames() (names []string) {
	for _, k := range s.Kernels {
		names = append(names, k.Name.Text)
	}
	return names
}

// Kernel finds one by its name in the spec or in Go. No name stands for the first.
func (s *Spec) Kernel(name string) (*plan.Kernel, error) {
	i := slices.IndexFunc(s.Kernels, func(k *plan.Kernel) bool { return name == "" || k.Name.Text == name || k.GoName() == name })
	if i >= 0 {
		return s.Kernels[i], nil
	}
	return nil, fmt.Errorf("%s: no kernel %q%s", s.path, name, diag.Choices(name, s.kernelNames()))
}

// Marking plans a kernel afresh, in the form that marks the elements of a scatter which hold a value written to them.
func (s *Spec) Marking(k *plan.Kernel) (*plan.Kernel, error) {
	extended := *k.Kernel
	extended.Jittered = true
	for _, name := range sample.MarkerArgs {
		for extended.Arg(name) != nil {
			name += "_"
		}
		added := spec.Arg{Name: spec.Word{Text: name, Pos: k.Name.Pos}, Form: "float32", Pos: k.Name.Pos, Elem: "float32"}
		extended.Args = append(slices.Clip(extended.Args), added)
	}
	fresh, errs := s.Plan(&extended)
	if fresh == nil {
		return nil, errs.Err()
	}
	fresh.MarkMatches()
	return fresh, nil
}
