package lower

import (
	"go/ast"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// An effect is a write to an accum or scatter argument, which other items write to as well.

func (l *lowerer) isEffectTarget(v *ir.Var) bool {
	return v != nil && v.Role == ir.Argument && l.Kernel.Args[v.Slot].Contended()
}

func (l *lowerer) modeOf(name *ast.Ident) spec.Mode { return l.args[l.Info.Uses[name]].Mode }

func (l *lowerer) refuseEffectRead(name *ast.Ident) {
	switch l.modeOf(name) {
	case spec.Accum:
		l.refuse(name, "an accum argument can only be added to, as in %s[k] += v or %[1]s[k]++", name.Name)
	case spec.Scatter:
		l.refuse(name, "a scatter argument can only be assigned to, as in %s[k] = v", name.Name)
	default:
	}
}

// withoutEffects copies statements for a stage that repeats another's work, so that each effect happens once.
func (l *lowerer) withoutEffects(stmts []ir.Stmt) []ir.Stmt {
	return ir.Rewrite(stmts, func(stmt ir.Stmt) ir.Stmt {
		switch s := stmt.(type) {
		case *ir.Accumulate:
			return nil
		case *ir.Assign:
			if l.isEffectTarget(ir.Root(s.To)) {
				return nil
			}
		}
		return stmt
	}, func(post *ir.Assign) *ir.Assign {
		if l.isEffectTarget(ir.Root(post.To)) {
			return nil
		}
		return post
	})
}
