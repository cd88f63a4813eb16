package ir

import (
	"go/constant"
	"go/token"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A Merge is the way in which values join the bins of an accum argument. No order of them matters, but for rounding.
type Merge uint8

// The merges.
const (
	Add Merge = iota
	Min
	Max
	Or
	And
	Xor
)

// Merges lists them all.
var Merges = []Merge{Add, Min, Max, Or, And, Xor}

func (m Merge) String() string { return [...]string{"add", "min", "max", "or", "and", "xor"}[m] }

// Operator is that of the merge's assignment, or token.ILLEGAL if it is a call.
func (m Merge) Operator() token.Token {
	return [...]token.Token{Add: token.ADD, Or: token.OR, And: token.AND, Xor: token.XOR}[m]
}

// IsIdempotent reports whether a value that has once left a bin as it was will always do so.
func (m Merge) IsIdempotent() bool { return m != Add && m != Xor }

// Join is what a bin holds after the merge.
func (m Merge) Join(bin, value Expr) Expr {
	if m.Operator() == token.ILLEGAL {
		return &Builtin{Name: m.String(), Args: []Expr{bin, value}, Result: bin.Type()}
	}
	if bin.Type() == Bool {
		return &Binary{Op: map[Merge]token.Token{Or: token.LOR, And: token.LAND}[m], X: bin, Y: value}
	}
	return &Binary{Op: m.Operator(), X: bin, Y: value}
}

// Identity is the value that changes no bin.
func (m Merge) Identity(t *Type) Expr {
	switch inf := (&Builtin{Name: "inf", Result: t}); {
	case m == Min && t.Kind == Float:
		return inf
	case m == Max && t.Kind == Float:
		return &Unary{Op: token.SUB, X: inf}
	case t.Kind == Unsigned && (m == Min || m == And):
		return &Const{t, constant.MakeUint64(1<<t.Bits() - 1)}
	case m == And:
		return Integer(t, -1)
	case m == Min:
		return Integer(t, 1<<(t.Bits()-1)-1)
	case m == Max && t.Kind == Signed:
		return Integer(t, -1<<(t.Bits()-1))
	}
	return Zero(t)
}

// AtomicPrefix starts the name of each built-in function that becomes an Atomic.
const AtomicPrefix = "atomic"

// An Atomic calls the function of sync/atomic whose name starts with Op, such as Add or CompareAndSwap.
// Nothing else reads or writes its memory.
type Atomic struct {
	Op     string
	On     *Element
	Args   []Expr
	Result *Var // which it declares; nil if the call stands alone
	Pos    diag.Pos
}

// Changes reports whether the call may write.
func (s *Atomic) Changes() bool { return s.Op != "Load" }

func (*Atomic) stmt() {}
