package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

func (k *Kernel) orders() bool { return k.Op.Flow.Allows(flow.Order) }

// Selected is how many items a selection keeps, or nil if the kernel is none.
func (k *Kernel) Selected() *formula.Formula {
	if i := slices.IndexFunc(k.Args, spec.Arg.Result); i >= 0 && k.orders() {
		return Product(k.Args[i].Dims)
	}
	return nil
}

// HasInexactKey reports whether devices may disagree about the last bits of a key of order.
func (k *Kernel) HasInexactKey() (inexact bool) {
	if !k.orders() {
		return false
	}
	visit := func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Builtin:
			inexact = inexact || ir.Builtins[e.Name].Slow || e.Name == "rsqrt" || e.Name == "sqrt" && k.Math == "fast"
		case *ir.Binary:
			inexact = inexact || k.Math == "fast" && e.Type().Kind == ir.Float
		}
	}
	for _, v := range k.Variants {
		key := &ir.Program{Order: &ir.Order{Key: v.Program.Order.Key}}
		for _, f := range append(key.Stages(), key.Funcs()...) {
			ir.WalkAll(f.Body, visit)
		}
	}
	return inexact
}
