package matmul

import (
	"go/constant"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A quantized operand is a 4-bit element less a small whole Zero, times a Scale, rounded to a 16-bit format. Both are the same for
// a group, and the format holds them. Its own arithmetic then gives the same values, two at a time and with no conversions.
type quantized struct {
	Slot        int
	Zero, Scale *ir.Func
}

// Whole is the power of two from which a 16-bit format's last place is 1.
func (f format) Whole() int { return map[string]int{"bf16": 128, "f16": 1024}[f.Name] }

// findQuantized gives the planner factors and a program of its own, which know of those operands.
func (t *tensorPlanner) findQuantized() {
	program := *t.program
	t.program, t.Factors = &program, slices.Clone(t.Factors)
	for i, f := range t.Factors {
		if q := t.Left.quantizedOf(t.Variant, f.operand); q != nil && f.AlongInner {
			t.Factors[i].Quantized = q
			program.Rights = append(slices.Clip(program.Rights), ir.Operand{Stage: q.Zero}, ir.Operand{Stage: q.Scale})
		}
	}
}

// quantizedOf returns nil for an operand of another form.
func (f format) quantizedOf(v *plan.Variant, o *operand) *quantized {
	loose := f.withoutRounding(o)
	product, ok := ir.Operand{Stage: loose}.Value().(*ir.Binary)
	if !ok || loose == o.Stage || product.Op != token.MUL {
		return nil
	}
	// matrixOf finds the matrix of which an expression is just the element.
	matrixOf := func(e ir.Expr) matrix {
		for _, x := range o.Matrices {
			if e == plan.Param(o.Stage, ir.Argument, x.Slot) {
				return x
			}
		}
		return matrix{}
	}
	halfOfByte := func(e ir.Expr) matrix {
		if converted, ok := e.(*ir.Convert); ok && matrixOf(converted.X).Packed {
			return matrixOf(converted.X)
		}
		return matrix{}
	}
	varies := func(e ir.Expr) bool {
		param, ok := e.(*ir.Var)
		return ok && (param.Role != ir.Argument || kit.IsArray(v.Kernel.Args[param.Slot]) && !matrixOf(e).Spreads())
	}
	for _, factors := range [][2]ir.Expr{{product.X, product.Y}, {product.Y, product.X}} {
		element, zero, scale := factors[0], ir.Expr(ir.Zero(ir.Float32)), factors[1]
		if difference, ok := element.(*ir.Binary); ok && difference.Op == token.SUB {
			element, zero = difference.X, difference.Y
		}
		x := halfOfByte(element)
		if x.Packed && !x.Spreads() && (isSmallWhole(zero) || halfOfByte(zero).Spreads()) && !ir.AnyExpr(scale, varies) && f.holdsAll(v, o.Stage, scale) {
			return &quantized{x.Slot, giving(o.Stage, "Zero", zero), giving(o.Stage, "Scale", scale)}
		}
	}
	return nil
}

func isSmallWhole(e ir.Expr) bool {
	c, ok := e.(*ir.Const)
	if !ok {
		return false
	}
	n, whole := constant.Int64Val(constant.ToInt(c.Value))
	return whole && max(n, -n) <= 16
}

// giving is an operand's stage with another value.
func giving(stage *ir.Func, name string, value ir.Expr) *ir.Func {
	other, last := *stage, len(stage.Body)-1
	other.Name += name
	other.Body = append(slices.Clip(stage.Body[:last]), &ir.Assign{To: stage.Body[last].(*ir.Assign).To, Value: value})
	return &other
}
