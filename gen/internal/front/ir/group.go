package ir

import (
	"fmt"
	"go/token"
)

// Rounds describes a loop over threads. It counts from 0 to Count, and means the plain loop.
type Rounds struct {
	Count Extent
	Line  int // in the spec
	// Copies says that the loop is not the body's own, but copies or zeroes an array.
	Copies bool
	// Shared are the variables from outside that rounds assign to, but for reductions and the arguments that all items share.
	Shared     []*Var
	Reductions []Reduction
	// Failed, which a plan may add, is what a round sets if it faults.
	Failed *Var
}

// A Reduction is a variable, or a field of one, that rounds only merge values into.
type Reduction struct {
	Place Expr
	Merge Merge
}

// FieldKey is the same for two mentions of one variable or field, and empty for any other expression.
func FieldKey(e Expr) string {
	switch e := e.(type) {
	case *Var:
		return fmt.Sprintf("%p", e)
	case *Select:
		if outer := FieldKey(e.X); outer != "" {
			return fmt.Sprint(outer, ".", e.Field)
		}
	case *Element:
		if e.Memory.Role == Grouped && e.Memory.Dims == nil || e.Memory.Role == Scratch && e.Memory.Len.String() == "1" { // a field of a large struct
			return FieldKey(e.Memory) + ".[]"
		}
	}
	return ""
}

// Identity is the value that changes no result. That of a float sum is -0.
func (r Reduction) Identity() Expr {
	switch t := r.Place.Type(); {
	case t == Bool && r.Merge == And:
		return True
	case t.Kind == Float && r.Merge == Add:
		return &Unary{Op: token.SUB, X: Zero(t)}
	default:
		return r.Merge.Identity(t)
	}
}

// A Path stands for the place of an Element in memory that has Dims, until a plan has laid that out.
type Path struct{ Indexes []Expr }

func (*Path) Type() *Type { return Int }

// An Allot starts the life of some Grouped memory.
type Allot struct {
	Memory *Var
	Zeroed bool // or else a copy fills it
}

// A Barrier waits for all threads of a group, and lets each see what the others have written.
type Barrier struct{}

// An Across gives a variable of each thread of a group the merge of them all.
type Across struct {
	Value *Var
	Merge Merge
	Slots *Var // memory for a 64-bit word of each thread, or of each warp where those shuffle
}

func (*Allot) stmt()   {}
func (*Barrier) stmt() {}
func (*Across) stmt()  {}

// Unravel splits a place in a flat array into an index for each extent.
func Unravel(flat Expr, dims []Extent) []Expr {
	indexes := make([]Expr, len(dims))
	for axis := len(dims) - 1; axis > 0; axis-- {
		indexes[axis] = &Binary{Op: token.REM, X: flat, Y: dims[axis].Expr(), Tame: true}
		flat = &Binary{Op: token.QUO, X: flat, Y: dims[axis].Expr(), Tame: true}
	}
	indexes[0] = flat
	return indexes
}

// RoundsOf is nil unless a statement is a loop over threads.
func RoundsOf(s Stmt) *Rounds {
	if loop, ok := s.(*Loop); ok {
		return loop.Rounds
	}
	return nil
}
