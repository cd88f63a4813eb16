package render

import (
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/goprint"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/sample"
	"github.com/kerngen/kerngen/gen/internal/scope"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

const runTime = "github.com/kerngen/kerngen/gen/gpu"

type wrapperView struct {
	GoName, Variable, TypeParams, Params, Args string
	Doc                                        []string
	Described                                  *launch.Kernel
	HandWritten                                *launch.SourceKernel
	Variants                                   []variantView
}

type variantView struct{ Name, Stem, Title, Twin, Definitions string }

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
				view.Variants = append(view.Variants, variantView{Name: view.Variable + v.Suffix(), Stem: Stem(v)})
				continue
			}
			name := view.Variable + "_" + strings.TrimPrefix(v.Suffix()+"_twin", "_")
			printer := goprint.New(name, k.SpecName)
			twin := e.execute(k.Op.Twin, &twinView{Program: v.Twin, v: v, printer: printer})
			view.Variants = append(view.Variants, variantView{name, Stem(v), title(v), twin, printer.Definitions(v.Twin)})
		}
		views = append(views, view)
	}
	code := e.execute("kernels", views)
	if ptx != "" && len(views) > 0 {
		code += e.execute("ptx", map[string]string{"File": ptx, "Variable": views[0].Variable + "__ptx"})
	}
	used := usedPackages(code)
	keep := func(paths ...string) []string {
		return slices.DeleteFunc(paths, func(path string) bool { return !used[path[strings.LastIndexByte(path, '/')+1:]] })
	}
	text := e.execute("wrapper", map[string]any{
		"Header": header, "Package": pkg, "Code": code,
		"StandardImports": keep("math", "math/bits"),
		"Imports":         keep(runTime, runTime+"/launch", runTime+"/launch/builtin"),
	})
	if e.err != nil {
		return nil, e.err
	}
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("internal error, please report it: the wrapper is not Go: %w", err)
	}
	return formatted, nil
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

func signature(k *plan.Kernel) wrapperView {
	view := wrapperView{GoName: k.GoName(), Variable: Variable(k.Kernel), Described: k.Describe(), Doc: doc(k)}
	if view.HandWritten = k.HandWritten; k.HandWritten != nil {
		view.Described = &k.HandWritten.Kernel
	}
	goType := func(name string) string {
		if name == "T" && k.Generic {
			return "T"
		} else if name == "T" {
			name = k.Types[0]
		}
		return goprint.Scalar(ir.Scalar(name))
	}
	typeName := literal(strings.Join(k.Types, ""))
	if k.Generic {
		var union []string
		for _, t := range k.Types {
			union = append(union, goType(t))
		}
		view.TypeParams, typeName = "[T "+strings.Join(union, " | ")+"]", "launch.TypeName[T]()"
	}
	names := scope.New(func(wish string) string {
		if wish == "launch" || wish == view.Variable {
			return wish + "_"
		}
		return wish
	})
	var params, args []string
	add := func(wish, goType, pass string) {
		name := names.Declare(wish, wish)
		if last := len(params) - 1; last >= 0 && strings.HasSuffix(params[last], " "+goType) {
			params[last] = strings.TrimSuffix(params[last], " "+goType)
		}
		params, args = append(params, name+" "+goType), append(args, fmt.Sprintf("launch.%s(%s)", pass, name))
	}
	for _, size := range k.OpenSizes() {
		add(size.Name.Text, "int", "Value")
	}
	for _, arg := range k.Args {
		switch {
		case arg.Mode == spec.Scalar:
			add(arg.Name.Text, goType(arg.Elem), "Value")
		case arg.Batch:
			add(arg.Name.Text, "*gpu.Batch["+goType(arg.Elem)+"]", "Batch")
		default:
			add(arg.Name.Text, "*gpu.Buffer["+goType(arg.Elem)+"]", "Buffer")
		}
	}
	queue := names.Declare(k, "q")
	view.Params = strings.Join(append([]string{queue + " gpu.Queue"}, params...), ", ")
	view.Args = strings.Join(append([]string{queue, typeName}, args...), ", ")
	return view
}

// doc returns the lines of a function's comment, without their slashes.
func doc(k *plan.Kernel) []string {
	text := k.GoName() + " runs the kernel " + k.Name.Text + "."
	if k.Doc != "" {
		text = k.GoName() + " " + strings.TrimPrefix(k.Doc, k.GoName()+" ")
	}
	printable := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsGraphic(r) || r == '\t' {
				return r
			}
			return ' '
		}, text)
	}
	var lines []string
	for _, line := range wrap(printable(text)) {
		lines = append(lines, " "+line)
	}
	lines = append(lines, "", " It checks its arguments and enqueues the work. Lengths count elements.", "")
	for _, size := range k.Sizes {
		switch {
		case size.Max > 0:
			lines = append(lines, fmt.Sprintf("\t%s: from %d to %d", size.Name.Text, size.Min, size.Max))
		case size.Open:
			lines = append(lines, fmt.Sprintf("\t%s: one of %v", size.Name.Text, size.Values))
		default:
			lines = append(lines, fmt.Sprintf("\t%s = %d", size.Name.Text, size.Values[0]))
		}
	}
	for _, arg := range k.Args {
		lines = append(lines, "\t"+arg.Name.Text+": "+arg.Form)
	}
	if k.Shape != nil {
		lines = append(lines, fmt.Sprintf("\tshape: [%s]", strings.Join(k.Describe().Shape, ", ")))
	}
	if k.Source != nil {
		files := strings.Fields(k.Source.CUDA.File.Text + " " + k.Source.OpenCL.File.Text)
		return append(lines, "", " A buffer may be longer than its extents say. The code is in "+printable(strings.Join(files, " and "))+".")
	}
	const longestBody = 12
	if body := strings.Split(strings.TrimSpace(k.Body.Value), "\n"); len(body) <= longestBody && !strings.Contains(k.Body.Value, "+build") {
		lines = append(lines, "", " The body, for op: "+k.Op.Name+", is", "")
		for _, line := range body {
			lines = append(lines, "\t"+printable(line))
		}
	}
	return lines
}

// literal prints a value of a descriptor as Go.
func literal(value any) string {
	switch value := value.(type) {
	case launch.Form:
		return "launch." + []string{"Scalar", "PerItem", "Fixed", "Table", "Paged"}[value]
	case launch.Access:
		return "launch." + []string{"Read", "Write", "Update"}[value]
	case launch.Space:
		return "launch." + []string{"ParamSpace", "ConstantSpace", "SharedSpace"}[value]
	case []sample.Input:
		var inputs []string
		for _, input := range value {
			inputs = append(inputs, fields(input))
		}
		return "[]kerneltest.Input{" + strings.Join(inputs, ", ") + "}"
	case []string:
		if len(strings.Join(value, "")) > 80 {
			var lines string
			for _, s := range value {
				lines += fmt.Sprintf("%q,\n", s)
			}
			return "[]string{\n" + lines + "}"
		}
	}
	return fmt.Sprintf("%#v", value)
}

// fields prints a struct's literal without its type and its zero fields.
func fields(value any) string {
	var parts []string
	v := reflect.ValueOf(value)
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			parts = append(parts, v.Type().Field(i).Name+": "+literal(v.Field(i).Interface()))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
