// Package ccode lays a planned kernel out as CUDA or OpenCL.
package ccode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/target/clayout"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
	"github.com/kerngen/kerngen/gen/internal/target/merge"
)

// Source returns the device code of a kernel that has a body: every plan of every variant that
// the dialect's devices may use. KG_VARIANT and KG_PLAN choose among them.
func Source(k *plan.Kernel, d *dialect.Dialect, header render.Header) (string, error) {
	funcs := render.DialectFuncs(d)
	funcs["barrier"] = func() string { return d.OwnBarrier }
	funcs["can"] = func() dialect.Capabilities { return d.Can }
	e := render.NewExecutor(funcs, "lib/*.c.tmpl", "target/"+d.Folder+"/*.c.tmpl", render.Folder(k.Op)+"/*.c.tmpl")
	var file merge.File
	var forms, variants []string
	for i, v := range k.Variants {
		for number, p := range v.Plans {
			if slices.ContainsFunc(d.Devices, func(kind device.Kind) bool { return slices.Contains(v.PlansFor(kind), p) }) {
				u := newUnit(e, v, p, d)
				u.Variant, u.Plan = i, number
				file.Add(u)
			}
		}
		variants = append(variants, v.Title())
	}
	if e.Err != nil {
		return "", e.Err
	}
	for _, arg := range k.Args {
		forms = append(forms, arg.Name.Text+": "+arg.Form)
	}
	constants, reference := defaults(k.Variants[0], d.Devices[0])
	top := e.Execute("lib/file", map[string]any{
		"Op": k.Op.Name, "Language": d.Name, "Forms": forms, "Variants": variants, "Defaults": constants, "Reference": reference,
	})
	code, err := file.Text()
	return header(render.Stem(k.Variants[0])+d.Extension) + "\n" + clayout.Format(clayout.Lines(top, nil)) + code, cmp.Or(e.Err, err)
}

// newUnit renders one plan.
func newUnit(e *render.Executor, v *plan.Variant, p *plan.Plan, d *dialect.Dialect) merge.Unit {
	sizes := v.Derived()
	for _, size := range v.Kernel.OpenSizes() {
		sizes = append(sizes, size.Name.Text)
	}
	printer := cprint.New(cprint.Options{
		Dialect: d, Generic: generic(v), Sizes: sizes, FastMath: v.Approximates(),
		Space: func(memory *ir.Var) cprint.Space {
			if space, ok := p.Spaces[memory.Slot]; ok && memory.Role == ir.Argument {
				return space
			} else if memory.Role == ir.Grouped && !p.HasScratch() {
				return cprint.Shared
			}
			return cprint.Global
		},
		Sort: func(s cprint.Sorter) string { return e.Execute("lib/sort", s) },
	})
	own := printer.Program(p.Program)
	for _, size := range v.Kernel.OpenSizes() {
		if value, ok := v.Sizes[size.Name.Text]; ok {
			own[cprint.SizeMacro(size.Name.Text)] = fmt.Sprintf("#define %s %d", cprint.SizeMacro(size.Name.Text), value)
		}
	}
	view := newKernelView(e, v, p, printer)
	for number, level := range p.Program.Levels {
		if alias := view.Levels[number].Type; alias != printer.Type(level.State) {
			own[alias] = fmt.Sprintf("typedef %s %s;", printer.Type(level.State), alias)
		}
	}
	if order := p.Program.Order; order != nil {
		own[view.KeyType()] = fmt.Sprintf("typedef %s %s;", printer.Type(order.Type), view.KeyType())
	}
	u := merge.Unit{Define: func(word string) []string {
		if text := own[word]; text != "" {
			return clayout.Lines(text, d.Holds)
		}
		return clayout.Lines(view.helper(word), d.Holds)
	}}
	main := 0
	for i, kernel := range clayout.Functions(clayout.Lines(e.Execute(p.Template, view), d.Holds)) {
		if u.Kernels = append(u.Kernels, clayout.Prune(kernel)); len(u.Kernels[i]) > len(u.Kernels[main]) {
			main = i
		}
	}
	if e.Err == nil {
		u.Kernels[main] = slices.Insert(u.Kernels[main], 0, "// "+p.Summary)
	}
	return u
}

// generic spells T as it is unless the kernel has several types, all of them numbers.
func generic(v *plan.Variant) cprint.Generic {
	isNoNumber := func(name string) bool { return ir.Scalar(name) == nil || ir.Scalar(name) == ir.Bool }
	if len(v.Kernel.Types) < 2 || slices.ContainsFunc(v.Kernel.Types, isNoNumber) {
		return cprint.Generic{}
	}
	g := cprint.Generic{T: ir.Scalar(v.Type), Slots: map[int]bool{}}
	g.Narrow = slices.ContainsFunc(v.Kernel.Types, func(name string) bool { return ir.Scalar(name).IsNarrow() })
	g.BothFloats = slices.Contains(v.Kernel.Types, ir.Float32.Name) && slices.Contains(v.Kernel.Types, ir.Float64.Name)
	for slot, arg := range v.Kernel.Args {
		g.Slots[slot] = arg.Elem == "T" && arg.Mode != spec.Accum // bins differ by type
	}
	return g
}

// defaults chooses as the launcher would, for a typical GPU and a large grid, so that a file compiles on its own.
func defaults(v *plan.Variant, kind device.Kind) (constants []plan.Named, reference string) {
	known := kind.Facts()
	maps.Copy(known, map[string]int64{
		"$device": 0, "$units": 132, "$maxBlock": 1024, "$maxShared": 48 << 10, "$maxCluster": 0, "$tensorCores": 0, "$pairedMin": 0, "$scratchLimit": 256 << 20,
		"$items": 1 << 30, "$extent0": 1 << 10, "$extent1": 1 << 10, "$extent2": 1 << 10,
	})
	reference = "a typical GPU"
	for _, name := range v.OpenSizes() {
		size := v.Kernel.Size(name)
		known[name] = size.Near(20)
		reference += fmt.Sprintf(", %s = %d", name, known[name])
	}
	for _, arg := range v.Kernel.Args {
		for _, name := range v.Length(arg).Fold(known).Names() {
			known[name] = known["$extent0"]
			reference += fmt.Sprintf(", %s = %d", name, known[name])
		}
	}
	derived := v.DerivedAt(known)
	for _, constant := range derived {
		known[constant.Name], _ = constant.Value.Constant()
	}
	var chosen *plan.Plan
	for _, chosen = range v.PlansFor(kind) {
		constants = slices.Clone(derived)
		for _, constant := range chosen.Constants {
			constant.Value = constant.Value.Fold(known)
			known["$"+constant.Name], _ = constant.Value.Constant()
			constants = append(constants, constant)
		}
		if holds, _ := chosen.When.Fold(known).Constant(); holds != 0 {
			break
		}
	}
	choice := []plan.Named{{Name: "KG_VARIANT", Value: formula.Number(0)}, {Name: "KG_PLAN", Value: formula.Of(slices.Index(v.Plans, chosen))}}
	return append(choice, constants...), reference
}
