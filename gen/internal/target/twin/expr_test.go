package twin

import (
	"go/token"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

func TestExpressionsKeepTheirMeaning(t *testing.T) {
	a, f, hiding := &ir.Var{Name: "a", Of: ir.Int32}, &ir.Var{Name: "f", Of: ir.Float32}, &ir.Var{Name: "len", Of: ir.Int32}
	halves := &ir.Var{Name: "h", Of: ir.Float16, Memory: true}
	minus := func(x, y ir.Expr) ir.Expr { return &ir.Binary{Op: token.SUB, X: x, Y: y} }
	p := NewShared("k").Printer()
	for _, v := range []*ir.Var{a, f, hiding, halves} {
		p.names.Declare(v, v.Name)
	}
	for want, e := range map[string]ir.Expr{
		"a - a - (a - len_)":                  minus(minus(a, a), minus(a, hiding)),
		"-(-a)":                               &ir.Unary{Op: token.SUB, X: &ir.Unary{Op: token.SUB, X: a}},
		"int32(1) << a":                       &ir.Binary{Op: token.SHL, X: ir.Integer(ir.Int32, 1), Y: a},
		"float32(f * f) - f":                  minus(&ir.Binary{Op: token.MUL, X: f, Y: f, Rounded: true}, f),
		"builtin.Saturate[int32](float64(f))": &ir.Convert{To: ir.Int32, X: f},
		"h[a].Float32()":                      &ir.Element{Memory: halves, At: a},
	} {
		if got := p.expr(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
