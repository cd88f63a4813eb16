package ir

import "go/token"

// An Attention has a stage for each operand of attend, which works that out as its Share.
type Attention struct {
	Score, Visible, Value *Func
	// Bounds, which a plan may add, says of a tile whether none of it is visible (0), perhaps some (1), or all (2).
	Bounds *Func
}

// ScalesDot reports whether the score is a float32 dot times a factor, and so can be worked out at another scale.
func (a *Attention) ScalesDot() bool {
	declared, fromDot := map[*Var]Expr{}, map[*Var]bool{}
	usesDot := func(e Expr) (uses bool) {
		WalkExpr(e, func(e Expr) {
			v, ok := e.(*Var)
			uses = uses || ok && (v.Role == Combined || fromDot[v])
		})
		return uses
	}
	for _, s := range a.Score.Body[:len(a.Score.Body)-1] {
		if declare, ok := s.(*Declare); ok && declare.Value != nil && !declare.Var.Written {
			declared[declare.Var], fromDot[declare.Var] = declare.Value, usesDot(declare.Value)
			continue
		}
		for v := range Mentions([]Stmt{s}) {
			if usesDot(v) {
				return false
			}
		}
	}
	for e := (Operand{Stage: a.Score}).Value(); e != nil && e.Type() == Float32; {
		switch part := e.(type) {
		case *Var:
			if part.Role == Combined {
				return true
			}
			e = declared[part]
		case *Binary:
			if e = part.X; part.Op == token.MUL && !usesDot(part.X) {
				e = part.Y
			} else if part.Op != token.MUL && part.Op != token.QUO || usesDot(part.Y) {
				return false
			}
		default:
			return false
		}
	}
	return false
}
