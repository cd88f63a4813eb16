package plan

import (
	"go/constant"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// HasScatter reports whether writes could collide, so that a launch has more than one right result.
func (k *Kernel) HasScatter() bool {
	return slices.ContainsFunc(k.Args, func(arg spec.Arg) bool { return arg.Mode == spec.Scatter })
}

// MarkMatches turns a kernel, which nothing else may use, into one that finds out whether a
// scatter's elements hold values that it writes to them. Each write that matches its element stores
// a mark there, and the others store nothing, so no order of the items can undo a mark.
//
// The kernel's last three arguments must be float32 scalars: the mark, which is 0 or 1,
// and the relative and the absolute error that a float may have.
func (k *Kernel) MarkMatches() {
	done := map[*ir.Func]bool{}
	for _, v := range k.Variants {
		stages := slices.Concat(v.Twin.Stages(), v.Program.Stages())
		for _, p := range v.Plans {
			stages = append(stages, p.Program.Stages()...)
		}
		for _, stage := range stages {
			if !done[stage] {
				done[stage], stage.Body = true, marker{k.Args, stage}.rewrite()
			}
		}
	}
}

type marker struct {
	args  []spec.Arg
	stage *ir.Func
}

// The added arguments, counted from the end.
const (
	markArg = 3 - iota
	relativeArg
	absoluteArg
)

// arg returns an added argument as a type, and makes it a parameter of the stage.
func (m marker) arg(fromEnd int, t *ir.Type) ir.Expr {
	slot := len(m.args) - fromEnd
	param := Param(m.stage, ir.Argument, slot)
	if param == nil {
		param = &ir.Var{Name: m.args[slot].Name.Text, Of: ir.Float32, Role: ir.Argument, Slot: slot}
		m.stage.Params = append(slices.Clip(m.stage.Params), param)
	}
	switch t {
	case ir.Float32:
		return param
	case ir.Bool:
		return binary(param, token.NEQ, ir.Zero(ir.Float32))
	}
	return &ir.Convert{To: t, X: param}
}

func (m marker) scatters(s *ir.Assign) bool {
	v := ir.Root(s.To)
	return v.Role == ir.Argument && m.args[v.Slot].Mode == spec.Scatter
}

func (m marker) rewrite() []ir.Stmt {
	return ir.Rewrite(m.stage.Body, func(stmt ir.Stmt) ir.Stmt {
		if s, ok := stmt.(*ir.Assign); ok && m.scatters(s) {
			return &ir.If{Cond: m.matches(s), Then: []ir.Stmt{&ir.Assign{To: s.To, Value: m.arg(markArg, s.To.Type())}}}
		}
		return stmt
	}, func(post *ir.Assign) *ir.Assign {
		if !m.scatters(post) {
			return post
		}
		// There is no room for an if. On a device this can lose another item's mark, which errs on the strict side.
		t := post.To.Type()
		return &ir.Assign{To: post.To, Value: &ir.Builtin{Name: "where", Args: []ir.Expr{m.matches(post), m.arg(markArg, t), post.To}, Result: t}}
	})
}

// matches is whether a write's element holds its value already.
func (m marker) matches(s *ir.Assign) ir.Expr {
	held, value, t := s.To, s.Value, s.To.Type()
	equal := binary(held, token.EQL, value)
	if t.Kind != ir.Float {
		return equal
	}
	abs := func(x ir.Expr) ir.Expr { return &ir.Builtin{Name: "abs", Args: []ir.Expr{x}, Result: t} }
	isNaN := func(x ir.Expr) ir.Expr { return &ir.Builtin{Name: "isnan", Args: []ir.Expr{x}, Result: ir.Bool} }
	// The comparison is strict, so that an infinity is near nothing.
	allowed := binary(binary(abs(value), token.MUL, m.arg(relativeArg, t)), token.ADD, m.arg(absoluteArg, t))
	near := binary(abs(binary(held, token.SUB, value)), token.LSS, allowed)
	matches := binary(binary(equal, token.LOR, near), token.LOR, binary(isNaN(held), token.LAND, isNaN(value)))
	if ir.Root(held).Of == ir.Float16 { // whose store overflows
		largest := &ir.Const{Of: t, Value: constant.MakeFloat64(65504)}
		beyond := binary(binary(abs(held), token.GTR, largest), token.LAND, binary(abs(value), token.GTR, largest))
		matches = binary(matches, token.LOR, binary(beyond, token.LAND, binary(binary(held, token.MUL, value), token.GTR, ir.Zero(t))))
	}
	return matches
}

func binary(x ir.Expr, op token.Token, y ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: x, Y: y} }
