package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// A sourceView is what the frame of a .cu or .cl file sees.
type sourceView struct {
	Title         string
	Forms         []string // of the arguments
	Open          bool     // whether any size is
	Helpers, Body string
	fallback
}

// A fallback is the plan and constants with which a file compiles on its own.
type fallback struct {
	DefaultPlan int
	Defaults    []plan.Named
	Reference   string // the device and sizes that they suit
}

// A section is the code of one or more plans.
type section struct {
	Condition string // of its #if; empty if it is the only one
	Summary   string
	Code      string // the body's types and functions; empty if all sections share them
	Helpers   string // those that need the plan's constants, unless Code has them
	Kernels   string
}

// Source returns the device code of a kernel that has a body. KG_VARIANT chooses among its variants.
func Source(k *plan.Kernel, d *dialect.Dialect, header Header) (string, error) {
	text := header(Stem(k.Variants[0])+d.Extension) + "\n"
	if len(k.Variants) > 1 {
		text += "\n#ifndef KG_VARIANT\n#define KG_VARIANT 0\n#endif\n"
	}
	for i, v := range k.Variants {
		code, err := variantSource(v, d)
		if err != nil {
			return "", err
		}
		if len(k.Variants) > 1 {
			code = fmt.Sprintf("\n#if KG_VARIANT == %d\n%s#endif\n", i, code)
		}
		text += code
	}
	return text, nil
}

// variantSource has every plan that the dialect's devices may use.
func variantSource(v *plan.Variant, d *dialect.Dialect) (string, error) {
	e := &executor{set: cTemplates[d]()}
	kinds := d.Devices
	helpers := newHelperSet(e, d, v.Plans)
	sections := planSections(e, helpers, v, d, kinds)
	common := takeCommonCode(sections)
	view := sourceView{
		Title:    fmt.Sprintf("%s, op: %s, in %s.", title(v), v.Kernel.Op.Text, d.Name),
		Open:     v.OpenSizes() != nil,
		Helpers:  helpers.top(),
		Body:     e.execute("sections", map[string]any{"Common": common, "Sections": sections}),
		fallback: fallbackFor(v, kinds[0]),
	}
	for _, arg := range v.Kernel.Args {
		view.Forms = append(view.Forms, arg.Name.Text+": "+arg.Form)
	}
	return indent(e.execute("source", view)), e.err
}

// planSections renders the plans that some kinds of device may use. Neighbours with the same code share a section.
func planSections(e *executor, helpers *helperSet, v *plan.Variant, d *dialect.Dialect, kinds []device.Kind) (sections []section) {
	for number, p := range v.Plans {
		if !slices.ContainsFunc(kinds, func(kind device.Kind) bool { return slices.Contains(v.PlansFor(kind), p) }) {
			continue
		}
		s, condition := planSection(e, v, p, d), fmt.Sprint("KG_PLAN == ", number)
		if local := helpers.need(s.Code); local != "" {
			s.Code = helpers.need(s.Code+s.Kernels) + "\n" + s.Code
		} else {
			s.Helpers = helpers.need(s.Kernels)
		}
		if last := len(sections) - 1; last >= 0 && sections[last].Code == s.Code && sections[last].Kernels == s.Kernels {
			sections[last].Condition += " || " + condition
		} else {
			s.Condition = condition
			sections = append(sections, s)
		}
	}
	if len(sections) == 1 {
		sections[0].Condition = ""
	}
	return sections
}

// takeCommonCode moves the Code out of the sections if it is the same in all.
func takeCommonCode(sections []section) string {
	common := sections[0].Code
	if slices.ContainsFunc(sections, func(s section) bool { return s.Code != common }) {
		return ""
	}
	for i := range sections {
		sections[i].Code = ""
	}
	return common
}

// title names a variant with all that was put into it.
func title(v *plan.Variant) string {
	var bound []string
	if v.Type != "" {
		bound = append(bound, "T = "+v.Type)
	}
	for _, size := range v.Kernel.Sizes {
		if value, ok := v.Sizes[size.Name.Text]; ok {
			bound = append(bound, fmt.Sprintf("%s = %d", size.Name.Text, value))
		} else {
			bound = append(bound, "any "+size.Name.Text)
		}
	}
	if bound == nil {
		return v.Kernel.Name.Text
	}
	return v.Kernel.Name.Text + " for " + strings.Join(bound, ", ")
}

func planSection(e *executor, v *plan.Variant, p *plan.Plan, d *dialect.Dialect) section {
	printer := cprint.New(cprint.Options{
		Dialect: d, Sizes: append(v.OpenSizes(), v.Derived()...), FastMath: v.Kernel.Math == "fast",
		Space: func(memory *ir.Var) cprint.Space {
			if space, ok := p.Spaces[memory.Slot]; ok && memory.Role == ir.Argument {
				return space
			}
			return cprint.Global
		},
		Sort: func(s cprint.Sorter) string { return e.execute("sort", s) },
	})
	code := printer.Program(p.Program)
	return section{
		Code:    code,
		Summary: "// " + strings.Join(wrap(p.Summary), "\n// "),
		Kernels: e.execute(p.Template, newKernelView(v, p, d, printer)),
	}
}

// fallbackFor chooses as the launcher would, for a typical GPU and a large grid.
func fallbackFor(v *plan.Variant, kind device.Kind) fallback {
	known := kind.Facts()
	maps.Copy(known, map[string]int64{
		"$device": 0, "$units": 132, "$maxBlock": 1024, "$maxShared": 48 << 10, "$maxCluster": 0, "$scratchLimit": 256 << 20,
		"$items": 1 << 30, "$extent0": 1 << 10, "$extent1": 1 << 10, "$extent2": 1 << 10,
	})
	reference := "a typical GPU"
	for _, name := range v.OpenSizes() {
		size := v.Kernel.Size(name)
		known[name] = max(size.Min, min(size.Max, 20))
		reference += fmt.Sprintf(", %s = %d", name, known[name])
	}
	derived := v.DerivedAt(known)
	for _, constant := range derived {
		known[constant.Name], _ = constant.Value.Constant()
	}
	var chosen *plan.Plan
	var constants []plan.Named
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
	return fallback{DefaultPlan: slices.Index(v.Plans, chosen), Defaults: constants, Reference: reference}
}
