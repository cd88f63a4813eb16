package matmul

import (
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A selection is what a call of order adds to a product. One that keeps whole rows is no different.
type selection struct {
	Kept *formula.Formula // of each row
	// Carried are the dots whose sums the rest of the body needs, and an entry therefore holds.
	Carried []dot
	// Light says that the key and the effects are short enough to be compiled for each of a thread's sums.
	Light bool
	// Lead, if set, gives the first key, which is a float32.
	Lead       *ir.Func
	Descending bool
	WarpGroups bool // whether the plan on tensor cores uses wgmma
}

func isOutput(arg spec.Arg) bool { return arg.PerItem() && arg.Writes() }

// selectedOf is the length of an output's rows, unless the body is known not to call order.
func selectedOf(v *plan.Variant) *formula.Formula {
	i := slices.IndexFunc(v.Kernel.Args, isOutput)
	if i < 0 || v.Twin != nil && v.Twin.Order == nil {
		return nil
	}
	return v.Kernel.Args[i].Dims[1].Fold(v.Sizes)
}

// settleSelection holds the outputs to the product, whose columns they leave in order.
func (pr *product) settleSelection(s *shaper, order *ir.Order, item *ir.Func, cols spec.Expr) {
	outputs := kit.SlotsOf(s.Kernel, isOutput)
	if outputs == nil {
		s.refuse(s.Kernel.Op.Pos, "order needs an output to put in order, such as out [][M][K]T")
		return
	}
	first := s.Kernel.Args[outputs[0]]
	kept := first.Dims[1]
	pr.Selection.Kept = kept.Fold(s.Sizes)
	if !s.same(kept.Formula, cols.Formula) {
		s.AddRule(kept.Pos, kept.Le(cols.Formula), "%s keeps %s of each row, which must be at most its %s columns", first.Name.Text, kept, cols)
	}
	if op, _ := kept.Parts(); op != "" || s.Kernel.Varies(kept.Formula) {
		s.AddRule(kept.Pos, kept.Ge(0), "the extent %s must be 0 or more", kept)
	}
	for _, slot := range outputs {
		if arg := s.Kernel.Args[slot]; arg.Reads() {
			s.refuse(arg.Pos, "order moves the elements of %s while others are still read, so it cannot be inout; use an in and an out", arg.Name.Text)
		} else {
			s.expect(slot, "an output in order", pr.M, pr.Selection.Kept)
		}
	}
	pr.Selection.Carried = slices.DeleteFunc(slices.Clone(pr.Dots), func(d dot) bool { return plan.Param(item, ir.Combined, d.Level) == nil })
	cost := ir.Cost(order.Key)
	if order.Effects != nil {
		cost += ir.Cost(order.Effects)
	}
	pr.Selection.Light = cost <= selectionTuning.lightBody
}

// leadOf follows the highest word of a key back to the float32 with whose rank it starts. It returns nil for any other key.
func leadOf(order *ir.Order) (lead *ir.Func, descending bool) {
	body := order.Key.Body
	var word ir.Expr
	for _, s := range body {
		if assign, ok := s.(*ir.Assign); ok && assign.To.Type() == ir.Uint32 && ir.Root(assign.To).Of == order.Type {
			word = assign.Value
		}
	}
	if part, ok := word.(*ir.Binary); ok && part.Op == token.SHR {
		word = part.X
	}
	for at := len(body) - 1; at >= 0 && !order.Key.Faults; at-- {
		declare, ok := body[at].(*ir.Declare)
		if !ok || declare.Var != word {
			continue
		}
		if turned, ok := declare.Value.(*ir.Binary); ok && turned.Op == token.XOR {
			word, descending = turned.X, !descending
		} else if x := rankedFloat(declare.Value); x != nil && x.Type() == ir.Float32 {
			share := &ir.Var{Name: "lead", Of: ir.Float32, Role: ir.Share, Written: true}
			params := slices.Clone(order.Key.Params)
			params[slices.Index(params, plan.Param(order.Key, ir.Share, plan.AnySlot))] = share
			return &ir.Func{Name: "lead", Params: params, Body: append(slices.Clone(body[:at]), &ir.Assign{To: share, Value: x})}, descending
		}
	}
	return nil, false
}

// rankedFloat is x, given its rank, which starts where(isnan(x), ...).
func rankedFloat(rank ir.Expr) ir.Expr {
	if where, ok := rank.(*ir.Builtin); ok && where.Name == "where" {
		if test, ok := where.Args[0].(*ir.Builtin); ok && test.Name == "isnan" {
			return test.Args[0]
		}
	}
	return nil
}
