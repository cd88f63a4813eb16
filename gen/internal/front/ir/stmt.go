package ir

import (
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A Program is a lowered body with all that it calls.
type Program struct {
	// Setup, if set, works out once what Item would for each item alike.
	Setup *Func
	// Item is what is left to do for each item once all Levels are combined. It
	// is nil in a reduction, whose one Share does all of an item's work.
	Item   *Func
	Levels []*Level
	// Hasty, if set, is Work with no unlikely branch. Where it meets one it sets Again, and Work must then be run.
	Hasty *Func
	// Result writes the outputs that all items share. It is nil if there are none.
	Result *Func
	// Products are the different calls of dot, and Lefts and Rights their different operands.
	// Item sees the sum of product i as level i, which has no Share.
	Products      []Product
	Lefts, Rights []Operand
	// Order is set if the body calls order.
	Order *Order
	// Attention is set if it calls attend. Its one product is then level 0, and Item sees the result as level 1.
	Attention *Attention
}

// An Order is the keys of an item, joined into one unsigned number of some Bits.
type Order struct {
	Key  *Func // works it out as its Share
	Type *Type // an array of 32-bit words, the least significant first
	Bits int64
	// Effects is, in a selection, what even a dropped item does: its faults, and its writes to an accum or a scatter.
	Effects *Func
}

// A Product is the sum, along the inner extent, of one operand times another.
type Product struct {
	Left, Right int   // places in Lefts and Rights
	MultiplyAdd *Func // func(sum, left, right State) State
	Grows       bool  // whether its Scaled must also give a tiny sum scaled up, as dotScaled does
}

// An Operand is one side of one or more products.
type Operand struct {
	Stage      *Func // works out its Share from an element of each of its matrices
	Transposed bool  // whether those have the extents swapped
}

// Value is what the stage's last statement gives its Share.
func (o Operand) Value() Expr { return o.Stage.Body[len(o.Stage.Body)-1].(*Assign).Value }

// A Level is the collective calls that one pass over the items can serve. Their
// values together are its State.
type Level struct {
	State       *Type
	Identity    *Func // func() State
	Combine     *Func // func(earlier, later State) State
	Commutative bool
	Counts      bool  // whether it is one sum of zeros and ones
	Ranks       bool  // whether it is one argmin or argmax
	AddsFloats  bool  // whether it is one sum of floats
	Share       *Func // works out one item's State
}

// Work is the stage that gives an item its own outputs.
func (p *Program) Work() *Func {
	if p.Item == nil {
		return p.Levels[0].Share
	}
	return p.Item
}

// ForAnItem reports whether a stage runs for one item, which its faults then name.
func (p *Program) ForAnItem(stage *Func) bool {
	return stage == p.Item || stage == p.Hasty || p.Order != nil && (stage == p.Order.Key || stage == p.Order.Effects) ||
		slices.ContainsFunc(p.Levels, func(l *Level) bool { return stage == l.Share })
}

// Stages lists the functions whose parameters an operation binds.
func (p *Program) Stages() []*Func {
	stages := []*Func{p.Setup}
	for _, operand := range slices.Concat(p.Lefts, p.Rights) {
		stages = append(stages, operand.Stage)
	}
	if p.Order != nil {
		stages = append(stages, p.Order.Key, p.Order.Effects)
	}
	if a := p.Attention; a != nil {
		stages = append(stages, a.Visible, a.Bounds, a.Score, a.Value)
	}
	for _, level := range p.Levels {
		stages = append(stages, level.Share)
	}
	return slices.DeleteFunc(append(stages, p.Item, p.Hasty, p.Result), func(f *Func) bool { return f == nil })
}

// Funcs lists all other functions, each after those it calls.
func (p *Program) Funcs() []*Func {
	var monoids []*Func
	for _, level := range p.Levels {
		monoids = append(monoids, level.Identity, level.Combine)
	}
	for _, product := range p.Products {
		monoids = append(monoids, product.MultiplyAdd)
	}
	return append(reachable(append(p.Stages(), monoids...)...), monoids...)
}

// Faults reports whether any of the program can fault.
func (p *Program) Faults() bool {
	return slices.ContainsFunc(append(p.Stages(), p.Funcs()...), func(f *Func) bool { return f.Faults })
}

// WalkAll visits each expression of the stages, and of all that they call.
func (p *Program) WalkAll(visit func(Expr)) {
	for _, f := range append(p.Stages(), p.Funcs()...) {
		WalkAll(f.Body, visit)
	}
}

// Calls reports whether any of the program calls a Builtin.
func (p *Program) Calls(name string) (found bool) {
	p.WalkAll(func(e Expr) {
		call, ok := e.(*Builtin)
		found = found || ok && call.Name == name
	})
	return found
}

// A Func is a function, specialised for its type arguments.
type Func struct {
	Name    string
	Params  []*Var
	Results []*Var
	Body    []Stmt
	Faults  bool
}

// IsExpression reports whether a Call may stand for the function.
func (f *Func) IsExpression() bool { return len(f.Results) == 1 && !f.Faults }

// A Stmt is a statement.
type Stmt interface{ stmt() }

// A Line says where in the spec the statements after it came from.
type Line struct{ Pos diag.Pos }

// A Declare makes a variable, which is zero if there is no Value.
type Declare struct {
	Var   *Var
	Value Expr
}

// An Assign stores a value.
type Assign struct{ To, Value Expr }

// An Accumulate joins a value to a bin that other items update as well, by the Merge of its memory.
type Accumulate struct {
	To    *Element
	Value Expr
}

// An If runs one of two lists.
type If struct {
	Cond       Expr
	Then, Else []Stmt
}

// A Label is a Block or Loop, as the target of jumps.
type Label struct {
	Name   string
	Broken bool // whether a Break names it
}

// A Block is a scope, which a Break may leave.
type Block struct {
	Label *Label
	Body  []Stmt
}

// A Loop is Go's three-clause loop. Any clause may be nil.
type Loop struct {
	Label  *Label
	Init   *Declare
	Cond   Expr
	Post   *Assign
	Body   []Stmt
	Trips  *formula.Formula // a bound on the iterations, if one is fixed at compile time
	Rounds *Rounds          // set if the iterations may run side by side
}

// A Break leaves a Block or Loop.
type Break struct{ Label *Label }

// A Continue starts a Loop's next iteration.
type Continue struct{ Label *Label }

// A Return ends the function, with a value for each of its results.
type Return struct{ Values []Expr }

// A Check ends the item with a fault if Bad holds.
type Check struct {
	Bad     Expr
	Operand Expr // the index, divisor or count that Bad tests
	Cause   launch.Cause
	Site    int      // its line in the spec, until package plan has numbered the sites
	Place   diag.Pos // instead of that line, if it is in a Go file
}

// Bounds are the index and the length of a check of an index, both as a uint64, and else nil.
func (c *Check) Bounds() []Expr {
	if c.Cause != launch.BadIndex && c.Cause != launch.BadUnsignedIndex {
		return nil
	}
	bad := c.Bad.(*Binary)
	return []Expr{bad.X, bad.Y}
}

// An Invoke calls a function, declares its results, and passes a fault on.
type Invoke struct {
	Func    *Func
	Args    []Expr
	Results []*Var
}

// A Sort orders an array variable, or all of a Scratch memory, in place.
type Sort struct {
	Var   *Var
	Pairs bool // whether the halves of its elements are two arrays
}

func (*Line) stmt()       {}
func (*Declare) stmt()    {}
func (*Assign) stmt()     {}
func (*Accumulate) stmt() {}
func (*If) stmt()         {}
func (*Block) stmt()      {}
func (*Loop) stmt()       {}
func (*Break) stmt()      {}
func (*Continue) stmt()   {}
func (*Return) stmt()     {}
func (*Check) stmt()      {}
func (*Invoke) stmt()     {}
func (*Sort) stmt()       {}

// CountTo returns a loop, as yet with no body, in which a variable counts from 0 up to an end that does not change.
func CountTo(counter *Var, end Expr) *Loop {
	return &Loop{
		Label: &Label{Name: "loop"},
		Init:  &Declare{Var: counter, Value: Zero(counter.Of)},
		Cond:  &Binary{Op: token.LSS, X: counter, Y: end},
		Post:  &Assign{To: counter, Value: &Binary{Op: token.ADD, X: counter, Y: Integer(counter.Of, 1), Tame: true}},
	}
}
