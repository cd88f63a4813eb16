// Package flow is all that the front end knows about an operation: how its items work together.
package flow

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Flow says how an operation's items work together. With the zero Flow, each is by itself.
type Flow struct {
	Calls      Calls // the collective calls that a body may make
	Optional   bool  // whether it may also make none
	Along      Along
	SeesTotals bool // whether each item can go on with the result of a call that is no scan
	ManyPasses bool // whether the operand of one call may need the result of another
	// WideSums gives each float sum a scaled copy, for plans in which a part may overflow although no result does.
	WideSums bool
}

// Calls is a set of families of collective calls.
type Calls uint8

// The families.
const (
	Reductions Calls = 1 << iota // such as sum and fold
	Scans                        // such as cumsum
	Products                     // dot
	Order                        // order
	Attention                    // attend
	Threads                      // threads
)

// Along says which items a call combines, and so what argmin counts.
type Along uint8

// The choices.
const (
	AllItems Along = iota
	Row            // those that differ in coord(1) alone
	Column         // those that differ in coord(0) alone
)

// Allows reports whether a body may make the calls of a family.
func (f Flow) Allows(family Calls) bool { return f.Calls&family != 0 }

// IsSharedOutput reports whether the items that are combined write an argument together.
func (f Flow) IsSharedOutput(arg spec.Arg) bool {
	return arg.Result() && !f.Allows(Order) || f.Along == Row && arg.PerItem() && arg.Writes() && arg.Dims == nil
}

// An Op is an operation's name with its flow.
type Op struct {
	Name string
	Flow
}

// Ops lists the operations, for messages that point to another.
type Ops []Op

// That keeps the operations that pass a test.
func (ops Ops) That(pass func(Flow) bool) Ops {
	return slices.DeleteFunc(slices.Clone(ops), func(op Op) bool { return !pass(op.Flow) })
}

// Allowing lists the operations that allow a family, and first those that exist for it alone.
func (ops Ops) Allowing(family Calls) Ops {
	alone := func(f Flow) bool { return f.Calls == family && !f.Optional }
	return append(ops.That(alone), ops.That(func(f Flow) bool { return f.Allows(family) && !alone(f) })...)
}

// String gives "op: a, b or c".
func (ops Ops) String() string {
	var names []string
	for _, op := range ops {
		names = append(names, op.Name)
	}
	if last := len(names) - 1; last > 0 {
		return "op: " + strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return "op: " + strings.Join(names, "")
}
