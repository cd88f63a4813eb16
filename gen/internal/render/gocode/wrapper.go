package gocode

import (
	"cmp"
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/target/twin"
)

// A wrapperView is one kernel as the wrapper's template sees it.
type wrapperView struct {
	GoName, Variable, TypeParams, Params, Args string
	Doc                                        []string
	Described                                  *launch.Kernel
	HandWritten                                *launch.SourceKernel
	FirstMember                                string // the Variable of the kernel whose module it joins
	Lines, Places                              string
	Variants                                   []variantView
	Sources                                    []variable // each with the file that it embeds
	Twins                                      []function
	Tables, Definitions                        string // what the Variants and the Twins refer to
}

// A variantView has the fields of a launch.Variant, with names for what is declared elsewhere.
type variantView struct {
	Type                      string
	Sizes, Carried            []int
	Faults, Reserves          bool
	CUDA, OpenCL, Twin, Steps identifier
}

type function struct {
	Name, Code string
	Doc        []string
}

// Variable names the package-level variable that describes a kernel. All other
// unexported names of the kernel start with it and an underscore.
func Variable(k *spec.Kernel) string { return "kg" + k.GoName() }

// Wrapper returns the Go file for a spec's kernels, which embeds the named PTX file, if any.
func Wrapper(pkg string, kernels []*plan.Kernel, header, ptx string) ([]byte, error) {
	e, records := newExecutor(), recordsOf(kernels)
	views := viewsOf(e, kernels)
	code := e.Execute("go/functions", views) + e.Execute("go/records", records) + e.Execute("go/descriptors", views)
	if ptx != "" && len(views) > 0 {
		code += e.Execute("go/ptx", variable{views[0].Variable + "__ptx", ptx})
	}
	return goFile(e, pkg, header, code, []string{embedImport}, records.imports)
}

// Descriptors is Wrapper without the typed functions, and so needs none of the user's Go files.
func Descriptors(pkg string, kernels []*plan.Kernel) ([]byte, error) {
	e := newExecutor()
	return goFile(e, pkg, "", e.Execute("go/descriptors", viewsOf(e, kernels)), []string{embedImport}, nil)
}

const embedImport = `_ "embed"`

func viewsOf(e *render.Executor, kernels []*plan.Kernel) (views []wrapperView) {
	for _, k := range kernels {
		view := signature(k)
		for _, v := range view.Described.Variants {
			view.Variants = append(view.Variants, variantView{Type: v.Type, Sizes: v.Sizes, Carried: v.Carried, Faults: v.Faults, Reserves: v.Reserves})
		}
		if k.HandWritten != nil {
			view.addHandWritten(k)
		} else {
			view.addGenerated(e, k)
		}
		if view.Lines = linesOf(k, view.FirstMember); k.Places != nil {
			view.Places = literal(view.Described.Places)
		}
		views = append(views, view)
	}
	return views
}

// linesOf is the table of lines. The kernels of a module have the same sites, which only the first lists.
func linesOf(k *plan.Kernel, firstMember string) string {
	lines, end := k.Lines(), 1+len(k.Sites)
	if firstMember == "" {
		return literal(lines)
	}
	table := fmt.Sprintf("append(%s, %s__lines[1:%d]...)", literal(lines[:1]), firstMember, end)
	if len(lines) > end {
		return fmt.Sprintf("append(%s, %s...)", table, literal(lines[end:]))
	}
	return table
}

func (w *wrapperView) embed(name, file string) identifier {
	w.Sources = append(w.Sources, variable{name, file})
	return identifier(name)
}

func (w *wrapperView) addHandWritten(k *plan.Kernel) {
	for i, v := range k.Variants {
		if w.Described.Variants[i].CUDA != "" {
			w.Variants[i].CUDA = w.embed(w.Variable+v.Suffix()+"__cu", render.Stem(cmp.Or(v.SameCUDAAs, v))+".cu")
		}
		if w.Described.Variants[i].OpenCL != "" {
			w.Variants[i].OpenCL = w.embed(w.Variable+v.Suffix()+"__cl", render.Stem(v)+".cl")
		}
		if v.SameCUDAAs != nil {
			w.FirstMember = Variable(v.SameCUDAAs.Kernel)
		}
	}
}

func (w *wrapperView) addGenerated(e *render.Executor, k *plan.Kernel) {
	w.embed(w.Variable+"__cu", render.Stem(k.Variants[0])+".cu")
	w.embed(w.Variable+"__cl", render.Stem(k.Variants[0])+".cl")
	shared := twin.NewShared(w.Variable, "lines", "places", "cu", "cl", "ptx", "suite")
	sharePlans(w.Described)
	for i, v := range w.Described.Variants {
		if len(v.Steps) > 0 {
			w.Variants[i].Steps = identifier(shared.Declare("var", "steps", " = "+literal(v.Steps)))
		}
	}
	w.Tables = shared.UsedBy(elements(w.Variants))
	w.Twins, w.Definitions = twins(e, k, shared, "twin", "is", "on the Go device")
	for i, f := range w.Twins {
		w.Variants[i].Twin = identifier(f.Name)
	}
}

// twins prints each variant as a Go function, whose name ends in its role and whose comment has the variant
// between two phrases. It also returns the types and functions that those need.
func twins(e *render.Executor, k *plan.Kernel, shared *twin.Shared, role, before, after string) (functions []function, definitions string) {
	own, all := newExecutor(render.Folder(k.Op)+"/*.go.tmpl"), ""
	for _, v := range k.Variants {
		name := Variable(v.Kernel) + v.Suffix() + "_" + role
		view := &twinView{Program: v.Twin, FindsRaces: k.FindsRaces, v: v, printer: shared.Printer()}
		if k.FindsRaces {
			view.printer.FindRaces(k.Site)
		}
		body := own.Execute("twin", view)
		code := shared.Tidy("func " + name + "(call *launch.Call) {" + body + "}")
		functions, all = append(functions, function{name, code, wrap(name + " " + before + " " + v.Title() + " " + after + ".")}), all+code
	}
	if e.Err = cmp.Or(e.Err, own.Err); e.Err == nil && shared.Err != nil {
		e.Err = notGo(shared.Err)
	}
	return functions, shared.UsedBy(all)
}
