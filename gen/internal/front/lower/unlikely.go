package lower

import (
	"go/ast"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

const maxUnlikelyRegisterBytes = 64

// unlikelyBlock lowers a branch that is seldom taken, so that it takes few registers from the usual path.
// It reads input arrays from their memory again, and leaves the loops over its own large arrays rolled.
func (l *lowerer) unlikelyBlock(list []ast.Stmt) []ir.Stmt {
	for object, memory := range l.originals {
		if copied, ok := l.values[object]; ok {
			l.values[object] = memory
			defer func() { l.values[object] = copied }()
		}
	}
	stmts, large := l.block(list), map[*ir.Var]bool{}
	ir.Walk(stmts, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Declare:
			bytes, fixed := s.Var.Of.Size().Constant()
			large[s.Var] = !fixed || bytes > maxUnlikelyRegisterBytes
		case *ir.Loop:
			some, all := false, true
			ir.WalkAll(s.Body, func(e ir.Expr) {
				if _, ok := e.(*ir.Index); ok {
					some, all = true, all && large[ir.Root(e)]
				}
			})
			if some && all {
				s.Trips = nil
			}
		}
	})
	return stmts
}
