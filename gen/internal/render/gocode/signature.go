package gocode

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/scope"
)

// signature fills in all of a kernel's view but its variants.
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
		if record := k.Records[name]; record != nil {
			return record.Go
		}
		return ir.Predeclared(name).Go
	}
	reserved := []string{"launch", view.Variable}
	typeName := literal(strings.Join(k.Types, ""))
	if k.Generic {
		var union, named []string
		for _, t := range k.Types {
			if union = append(union, goType(t)); k.Records[t] != nil {
				first, _, _ := strings.Cut(goType(t), ".")
				named, reserved = append(named, fmt.Sprintf("launch.Named[%s](%q)", goType(t), t)), append(reserved, first)
			}
		}
		view.TypeParams, typeName = "[T "+strings.Join(union, " | ")+"]", "launch.TypeName[T]("+strings.Join(named, ", ")+")"
	}
	names := scope.New(func(wish string) string {
		for slices.Contains(reserved, wish) {
			wish += "_"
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
		case size.Pow2:
			lines = append(lines, fmt.Sprintf("\t%s: a power of two from %d to %d", size.Name.Text, size.Min, size.Max))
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
	unfit := func(line string) bool { return len(line) > lineWidth-tabWidth || strings.Contains(line, "+build") }
	if body := spec.Uncommented(k.Body.Value); len(body) <= longestBody && !slices.ContainsFunc(body, unfit) {
		lines = append(lines, "", " The body, for op: "+k.Op.Name+", is", "")
		for _, line := range body {
			lines = append(lines, "\t"+printable(line))
		}
	}
	return lines
}
