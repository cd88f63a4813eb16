package lower

import (
	"go/ast"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// An effect is a use of an accum, scatter or atomic argument, which other items write to as well.

func (l *lowerer) isEffectTarget(v *ir.Var) bool {
	return v != nil && v.Role == ir.Argument && l.Kernel.Args[v.Slot].Contended()
}

func (l *lowerer) modeOf(name *ast.Ident) spec.Mode { return l.args[l.Info.Uses[name]].Mode }

func (l *lowerer) refuseEffectRead(name *ast.Ident) {
	switch l.modeOf(name) {
	case spec.Accum:
		l.refuse(name, "an accum argument can only be updated, as in %s[k] += v, %[1]s[k]++ or %[1]s[k] = max(%[1]s[k], v), or with min, |=, &= or ^=", name.Name)
	case spec.Atomic:
		l.refuse(name, "an atomic argument is reached only through atomic calls, as in atomicLoad(&%s[k]) and atomicStore(&%[1]s[k], v)", name.Name)
	case spec.Scatter:
		l.refuse(name, "a scatter argument can only be assigned to, as in %s[k] = v", name.Name)
	default:
	}
}

// withoutEffects copies statements for a stage that repeats another's work, so that each effect happens once.
// What depends on an atomic call goes too; refuseRepeatedAtomics has seen to it that no such stage needs that.
func (l *lowerer) withoutEffects(stmts []ir.Stmt) []ir.Stmt {
	racy := ir.NewRacy()
	racy.Follow(stmts...)
	goes := func(stmt ir.Stmt) bool {
		switch s := stmt.(type) {
		case *ir.Accumulate, *ir.Atomic:
			return true
		case *ir.Assign:
			return racy.Stmts[s] != nil || l.isEffectTarget(ir.Root(s.To))
		}
		return racy.Stmts[stmt] != nil
	}
	return ir.Rewrite(stmts, func(stmt ir.Stmt) ir.Stmt {
		if goes(stmt) {
			return nil
		}
		return stmt
	}, func(post *ir.Assign) *ir.Assign {
		if goes(post) {
			return nil
		}
		return post
	})
}
