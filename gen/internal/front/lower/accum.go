package lower

import (
	"go/ast"
	"go/format"
	"go/token"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// accumulate merges a value into a bin, in the one way that its argument has.
func (l *lowerer) accumulate(target ast.Expr, bin value, merge ir.Merge, v ir.Expr) {
	to := bin.expr.(*ir.Element)
	if l.merged[to.Memory] && to.Memory.Merge != merge {
		l.refuse(target, "%s has %s here and %s before; items run in no fixed order, so an accum argument has one kind of update",
			to.Memory.Name, spell(merge), spell(to.Memory.Merge))
	}
	l.merged[to.Memory], to.Memory.Merge = true, merge
	l.emit(&ir.Accumulate{To: to, Value: v})
}

func spell(merge ir.Merge) string {
	if op := merge.Operator(); op != token.ILLEGAL {
		return op.String() + "="
	}
	return merge.String()
}

// An extremeUpdate is c[k] = min(c[k], values...) or the same with max, where c is an accum argument.
type extremeUpdate struct {
	merge  ir.Merge
	values []ast.Expr
}

// extremeUpdates takes such parts of an assignment apart, by their place in it.
func (l *lowerer) extremeUpdates(s *ast.AssignStmt) map[int]extremeUpdate {
	updates := map[int]extremeUpdate{}
	for i, target := range s.Lhs[:min(len(s.Lhs), len(s.Rhs))] {
		name := rootName(target)
		call, isCall := ast.Unparen(s.Rhs[i]).(*ast.CallExpr)
		if !isCall || l.modeOf(name) != spec.Accum {
			continue
		}
		merge, isExtreme := map[string]ir.Merge{"min": ir.Min, "max": ir.Max}[l.Builtin(call)]
		own := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return text(arg) == text(target) })
		if !isExtreme || own < 0 || len(call.Args) == 1 {
			continue
		}
		for node := range ast.Preorder(target) {
			if inner, ok := node.(*ast.CallExpr); ok && isAtomic(l.Builtin(inner)) {
				l.refuse(inner, "this call stands on both sides, and would give two bins; keep its result in a variable")
			}
		}
		if slices.ContainsFunc(s.Lhs[:i], func(other ast.Expr) bool { return l.Info.Uses[rootName(other)] == l.Info.Uses[name] }) {
			l.refuse(target, "one assignment updates %s twice, and Go would keep only the second where the bins are the same; split it", name.Name)
		}
		updates[i] = extremeUpdate{merge, slices.Delete(slices.Clone(call.Args), own, own+1)}
	}
	return updates
}

func text(e ast.Expr) string {
	var out strings.Builder
	_ = format.Node(&out, token.NewFileSet(), ast.Unparen(e)) // it has parsed, so it prints
	return out.String()
}

// assignExtremes lowers an assignment with such parts. As in Go, all is worked out before anything is stored.
func (l *lowerer) assignExtremes(s *ast.AssignStmt, updates map[int]extremeUpdate) {
	places, values := make([]value, len(s.Lhs)), make([]value, len(s.Lhs))
	for i, target := range s.Lhs {
		if _, ok := updates[i]; ok {
			places[i] = l.place(target, false)
		} else {
			places[i] = l.target(target, true)
		}
	}
	for i, right := range s.Rhs {
		if update, ok := updates[i]; ok {
			values[i] = valueOf(l.extremum(update.merge.String(), l.valueList(update.values)))
		} else {
			values[i] = l.value(right)
		}
	}
	for i, target := range s.Lhs {
		if update, ok := updates[i]; ok {
			l.accumulate(target, places[i], update.merge, values[i].expr) // which nothing can read
			places[i] = value{}
		}
	}
	l.storeAll(places, values)
}
