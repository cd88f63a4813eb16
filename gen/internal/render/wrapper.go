package render

import (
	"cmp"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/twin"
)

const runTime = "github.com/kerngen/kerngen/gen/gpu"

// A wrapperView is one kernel as the wrapper's template sees it.
type wrapperView struct {
	GoName, Variable, TypeParams, Params, Args string
	Doc                                        []string
	Described                                  *launch.Kernel
	HandWritten                                *launch.SourceKernel
	FirstMember                                string // the Variable of the kernel whose module it joins
	Variants                                   []variantView
}

type variantView struct{ Name, Stem, CUDAStem, Title, Twin, Definitions string }

// Variable names the package-level variable that describes a kernel. All other
// unexported names of the kernel start with it and an underscore.
func Variable(k *spec.Kernel) string { return "kg" + k.GoName() }

// Wrapper returns the Go file for a spec's kernels, which embeds the named PTX file, if any.
func Wrapper(pkg string, kernels []*plan.Kernel, header, ptx string) ([]byte, error) {
	e := &executor{set: goTemplates()}
	var views []wrapperView
	for _, k := range kernels {
		view := signature(k)
		for _, v := range k.Variants {
			if k.HandWritten != nil {
				view.Variants = append(view.Variants, variantView{Name: view.Variable + v.Suffix(), Stem: Stem(v), CUDAStem: Stem(cmp.Or(v.SameCUDAAs, v))})
				if v.SameCUDAAs != nil {
					view.FirstMember = Variable(v.SameCUDAAs.Kernel)
				}
				continue
			}
			view.Variants = append(view.Variants, e.twin(v, "twin"))
		}
		views = append(views, view)
	}
	code := e.execute("kernels", views)
	if ptx != "" && len(views) > 0 {
		code += e.execute("ptx", map[string]string{"File": ptx, "Variable": views[0].Variable + "__ptx"})
	}
	return e.goFile("wrapper", fileView(pkg, header, code))
}

// twin prints a variant as a Go function, whose name ends in its role.
func (e *executor) twin(v *plan.Variant, role string) variantView {
	name := Variable(v.Kernel) + v.Suffix() + "_" + role
	printer := twin.New(name)
	code := e.execute(v.Parent.Op.Twin, &twinView{Program: v.Twin, v: v, printer: printer})
	return variantView{name, Stem(v), Stem(v), title(v), code, printer.Definitions(v.Twin)}
}

// fileView holds some code with the imports that it needs.
func fileView(pkg, header, code string) map[string]any {
	used := usedPackages(code)
	keep := func(paths ...string) []string {
		return slices.DeleteFunc(paths, func(path string) bool { return !used[path[strings.LastIndexByte(path, '/')+1:]] })
	}
	return map[string]any{
		"Header": header, "Package": pkg, "Code": code,
		"StandardImports": keep("math", "math/bits"),
		"Imports":         keep(runTime, runTime+"/launch", runTime+"/launch/builtin"),
	}
}

// usedPackages finds the names that start a selector.
func usedPackages(code string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	used := map[string]bool{}
	name, last := "", token.ILLEGAL
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		if tok == token.PERIOD {
			used[name] = true
		}
		if name = ""; tok == token.IDENT && last != token.PERIOD {
			name = text
		}
		last = tok
	}
	return used
}
