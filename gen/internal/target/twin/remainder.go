package twin

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// Remainder is a stage less the statements that an earlier stage in the same scope starts with too, if that has left
// their variables as they were. Go's compiler does not merge repeats that branch.
func Remainder(earlier, stage *ir.Func) *ir.Func {
	if ir.Any(earlier.Body, func(s ir.Stmt) bool { _, returns := s.(*ir.Return); return returns }) {
		return stage // its variables are in a scope of their own
	}
	done, rest := withoutLines(earlier.Body), withoutLines(stage.Body)
	common := 0
	for common < min(len(done), len(rest)) && isCopy(done[common], rest[common]) {
		common++
	}
	later := ir.Writes(done[common:])
	for v := range ir.Writes(done[:common]) {
		if v.Role != ir.Local || later[v] {
			return stage
		}
	}
	part := *stage
	part.Body = rest[common:]
	return &part
}

func withoutLines(stmts []ir.Stmt) []ir.Stmt {
	return slices.DeleteFunc(slices.Clone(stmts), func(s ir.Stmt) bool { _, isLine := s.(*ir.Line); return isLine })
}

// isCopy reports whether two statements are one, or what ir.Rewrite makes of one that it does not change.
func isCopy(a, b ir.Stmt) bool {
	switch a := a.(type) {
	case *ir.If:
		b, ok := b.(*ir.If)
		return ok && a.Cond == b.Cond && slices.EqualFunc(a.Then, b.Then, isCopy) && slices.EqualFunc(a.Else, b.Else, isCopy)
	case *ir.Block:
		b, ok := b.(*ir.Block)
		return ok && a.Label == b.Label && slices.EqualFunc(a.Body, b.Body, isCopy)
	case *ir.Loop:
		b, ok := b.(*ir.Loop)
		return ok && a.Label == b.Label && slices.EqualFunc(ir.Inner(a), ir.Inner(b), isCopy)
	}
	return a == b
}
