package plan

import (
	"cmp"
	"go/constant"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// HasScatter reports whether writes could collide, so that a launch has more than one right result.
func (k *Kernel) HasScatter() bool {
	return slices.ContainsFunc(k.Args, func(arg spec.Arg) bool { return arg.Mode == spec.Scatter })
}

// MarkCollisions turns a kernel, which nothing else may use, into one that finds
// where its writes collide. Launched on scatter buffers that hold a result of the
// original, it stores the mark in each element for which some item has another value.
// No order of the items can undo a mark, as nothing else is stored.
func (k *Kernel) MarkCollisions(mark func(*ir.Type) *ir.Const) {
	m, done := marker{k.Args, mark}, map[*ir.Func]bool{}
	for _, v := range k.Variants {
		stages := slices.Concat(v.Twin.Stages(), v.Program.Stages())
		for _, p := range v.Plans {
			stages = append(stages, p.Program.Stages()...)
		}
		for _, stage := range stages {
			if !done[stage] {
				done[stage], stage.Body = true, m.rewrite(stage.Body)
			}
		}
	}
}

type marker struct {
	args []spec.Arg
	mark func(*ir.Type) *ir.Const
}

// marking returns what replaces a write to a scatter, and nil for any other.
func (m marker) marking(s *ir.Assign) *ir.Assign {
	if v := ir.Root(s.To); v.Role != ir.Argument || m.args[v.Slot].Mode != spec.Scatter {
		return nil
	}
	return &ir.Assign{To: s.To, Value: m.mark(s.To.Type())}
}

func (m marker) rewrite(stmts []ir.Stmt) []ir.Stmt {
	return ir.Rewrite(stmts, func(stmt ir.Stmt) ir.Stmt {
		if s, ok := stmt.(*ir.Assign); ok {
			if marking := m.marking(s); marking != nil {
				return &ir.If{Cond: differs(s.To.(*ir.Element), s.Value), Then: []ir.Stmt{marking}}
			}
		}
		return stmt
	}, func(post *ir.Assign) *ir.Assign {
		return cmp.Or(m.marking(post), post) // there is no room for a condition
	})
}

// differs allows for the rounding of a store to 16 bits.
func differs(held *ir.Element, value ir.Expr) ir.Expr {
	if !held.Memory.Of.IsHalf() {
		return &ir.Binary{Op: token.NEQ, X: held, Y: value}
	}
	rounding := map[*ir.Type]float64{ir.Float16: 0x1p-10, ir.BFloat16: 0x1p-7}[held.Memory.Of]
	abs := func(x ir.Expr) ir.Expr { return &ir.Builtin{Name: "abs", Args: []ir.Expr{x}, Result: ir.Float32} }
	allowed := &ir.Binary{Op: token.MUL, X: abs(held), Y: &ir.Const{Of: ir.Float32, Value: constant.MakeFloat64(rounding)}}
	// Less than leaves out infinities and NaN, but also zero.
	near := &ir.Binary{Op: token.LSS, X: abs(&ir.Binary{Op: token.SUB, X: held, Y: value}), Y: allowed}
	return &ir.Binary{Op: token.LAND, X: &ir.Binary{Op: token.NEQ, X: held, Y: value}, Y: &ir.Unary{Op: token.NOT, X: near}}
}
