package ir

import (
	"go/constant"
	"go/token"
	"strconv"
	"strings"
)

// An Expr is a value. Var, Index, Select and Element can also be assigned to.
type Expr interface{ Type() *Type }

// A Role says where a variable's value comes from.
type Role uint8

// The roles. All but Local are parameters of a body, which its operation binds.
const (
	Local      Role = iota
	Argument        // the kernel's argument number Slot: a value, or memory
	Entries         // the length of argument number Slot
	Scratch         // memory of Len elements that belongs to this thread
	ItemIndex       // index()
	Coord           // coord(Slot)
	Reach           // how far a tile extends beyond coord(Slot)
	Page            // page()
	Combined        // the State of level Slot: of all items, or in a scan up to this one
	Through         // the latter, where a stage can also see the former
	Before          // the same without this item
	Scaled          // dotScaled of the product whose level is Slot
	Share           // an output: this item's part in a level's State
	Hoisted         // value number Slot of the Setup stage
	Again           // an output: whether the Hasty stage has met an unlikely branch
	RowPitch        // how far apart the rows of the window in argument number Slot lie
	PlanePitch      // the same for its planes
	Grouped         // memory that the threads of a group share
	Lane            // a thread's number in its group
	FaultSlot       // where a stage reports a fault itself
)

// A Var is a variable or a parameter.
type Var struct {
	Name string // a wish; each printer makes it legal and unique
	Of   *Type
	Role Role
	Slot int
	// Memory says that the variable is a run of stored elements of type Of,
	// reached only through Element.
	Memory bool
	Len    Extent   // of Scratch memory
	Dims   []Extent // of memory that is reached by a Path
	// Written says that the function leaves a value for its caller here.
	Written bool
	Merge   Merge // of an accum argument
}

// A Const is a scalar that is known already.
type Const struct {
	Of    *Type
	Value constant.Value
}

// A Table is an array or struct that is known already. One with a Name is a package-level variable, and the others are parts of one.
type Table struct {
	Name  string
	Of    *Type
	Parts []Expr // each a Const or a Table, for every element or field
}

// A Size is the int value of an open extent.
type Size struct{ Extent Extent }

// A Unary applies -, ^ or !.
type Unary struct {
	Op token.Token
	X  Expr
}

// A Binary applies an operator to scalars, with Go's meaning. A divisor is
// never an integer zero, nor a shift count negative.
type Binary struct {
	Op   token.Token
	X, Y Expr
	// Tame says that nothing wraps, and that a shift count is below the width.
	Tame bool
	// Rounded keeps a float product from being fused with an addition.
	Rounded bool
}

// A Convert changes a number's type.
type Convert struct {
	To *Type
	X  Expr
	// Tame says that X is an integer which has not wrapped, and which fits.
	Tame bool
}

// An Index is an element of an array. It is in range.
type Index struct{ X, At Expr }

// A Select is a field of a struct.
type Select struct {
	X     Expr
	Field int
}

// An Element is a scalar or a record in memory, seen in its computed type. It is in range.
type Element struct {
	Memory *Var
	At     Expr
}

// A Builtin calls a function of the body language, by its name there.
type Builtin struct {
	Name   string
	Args   []Expr
	Result *Type
}

// A Call calls a function that has one result and cannot fault.
type Call struct {
	Func *Func
	Args []Expr
}

func (e *Var) Type() *Type     { return e.Of }
func (e *Const) Type() *Type   { return e.Of }
func (e *Table) Type() *Type   { return e.Of }
func (e *Size) Type() *Type    { return Int }
func (e *Unary) Type() *Type   { return e.X.Type() }
func (e *Convert) Type() *Type { return e.To }
func (e *Index) Type() *Type   { return e.X.Type().Elem }
func (e *Select) Type() *Type  { return e.X.Type().Fields[e.Field].Type }
func (e *Element) Type() *Type { return e.Memory.Of.Computed() }
func (e *Builtin) Type() *Type { return e.Result }
func (e *Call) Type() *Type    { return e.Func.Results[0].Of }

func (e *Binary) Type() *Type {
	if e.Op.Precedence() <= token.EQL.Precedence() {
		return Bool
	}
	return e.X.Type()
}

// Integer returns the constant n of type t.
func Integer(t *Type, n int64) *Const { return &Const{t, constant.MakeInt64(n)} }

// True is the constant of that name.
var True = &Const{Bool, constant.MakeBool(true)}

// Zero returns the zero of a scalar type.
func Zero(t *Type) *Const {
	if t == Bool {
		return &Const{t, constant.MakeBool(false)}
	}
	return Integer(t, 0)
}

// IntValue returns the value of an integer constant.
func IntValue(e Expr) (int64, bool) {
	if c, ok := e.(*Const); ok && c.Of.IsInteger() {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}

// Root returns the variable that a place is part of, or nil if e is no place.
func Root(e Expr) *Var {
	switch e := e.(type) {
	case *Var:
		return e
	case *Index:
		return Root(e.X)
	case *Select:
		return Root(e.X)
	case *Element:
		return e.Memory
	}
	return nil
}

// IsInTable reports whether e is a table, or a part of one.
func IsInTable(e Expr) bool {
	switch e := e.(type) {
	case *Index:
		return IsInTable(e.X)
	case *Select:
		return IsInTable(e.X)
	}
	_, ok := e.(*Table)
	return ok
}

// Text is the constant as a literal that reads back exactly, in Go and in C. A
// float always looks like one.
func (e *Const) Text() string {
	if e.Of.Kind != Float {
		return e.Value.ExactString()
	}
	f, _ := constant.Float64Val(constant.ToFloat(e.Value))
	text := strconv.FormatFloat(f, 'g', -1, int(e.Of.Bits()))
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}
