package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

func (k *Kernel) orders() bool {
	return slices.ContainsFunc(k.Variants, func(v *Variant) bool { return v.Program != nil && v.Program.Order != nil })
}

// Selected is how many items a selection keeps, or nil if the variant is none.
func (v *Variant) Selected() *formula.Formula {
	if selected := v.Parent.Op.Selected; selected != nil {
		return selected(v)
	}
	return nil
}

// Approximates reports whether math: fast applies. A key of order is compiled in several places, which have to agree,
// and the product inside an approximation may fuse with an addition in just one.
func (v *Variant) Approximates() bool { return v.Kernel.Math == "fast" && v.Program.Order == nil }

// HasInexactKey reports whether devices may disagree about the last bits of a key of order.
func (k *Kernel) HasInexactKey() (inexact bool) {
	visit := func(e ir.Expr) {
		if call, ok := e.(*ir.Builtin); ok {
			inexact = inexact || ir.Builtins[call.Name].Slow || call.Name == "rsqrt"
		}
	}
	for _, v := range k.Variants {
		if v.Program == nil || v.Program.Order == nil {
			continue
		}
		inexact = inexact || slices.ContainsFunc(v.Program.Order.Key.Params, func(param *ir.Var) bool {
			return param.Role != ir.Argument && param.Role != ir.Share && HasFloats(param.Of) // a collective call's result
		})
		key := &ir.Program{Order: &ir.Order{Key: v.Program.Order.Key}}
		key.WalkAll(visit)
	}
	return inexact
}
