// Package lower turns a checked body into the typed form of package ir.
//
// It first lowers the body to one list of statements, in which a collective call
// such as sum is a mere declaration. analyse then finds what each outermost
// statement depends on, and split cuts the list into the stages of an ir.Program.
//
// A mistake panics with a refusal, which is recovered at the statement around
// it, so that the next statements are still checked.
package lower

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// maxStatements bounds what inlining may grow a body to.
const maxStatements = 200_000

// maxInstances bounds the functions that a body reaches, with one for each set of type arguments.
const maxInstances = 2000

// Options say how to lower.
type Options struct {
	// SpillAbove, if set, moves each array and struct that is larger than this
	// many bytes, or of open size, from a variable to scratch memory.
	SpillAbove int64
	NoChecks   bool
	WideSums   bool // whether each float sum has a scaled copy, which stands in where a part of it overflows
	Selects    bool // whether order drops items, if the body calls it
	Axes       int  // how many coord() knows
	Flow       flow.Flow
	Messages   *Messages // which it adds to
}

type lowerer struct {
	*check.Unit
	Options
	*frame
	errs         diag.List
	types        ir.Types
	made         map[string]*ir.Type // see intern
	tables       map[types.Object]*ir.Table
	tableBytes   int64
	changes      map[*ast.FuncDecl]map[types.Object]bool // see changedBy
	converted    map[conversion]*ir.Type
	instances    map[instanceKey]*instance
	assigned     map[types.Object]bool // the variables that change after their declaration
	spans        map[*ir.Var]span
	steady       map[*ir.Var]bool       // variables that keep their first value
	originals    map[types.Object]value // the memory of each input array whose copy never changes
	implicit     []*ir.Var              // index(), coord() and page(), as far as they are used
	args         map[types.Object]spec.Arg
	merged       map[*ir.Var]bool // the accum arguments whose Merge is settled
	calls        []*collective
	ordering     *ordering
	round        *round // set inside a loop over threads
	callsOrder   bool
	sums         map[*ir.Var]*collective // the first call that adds up each steady variable
	consts       map[string]ir.Expr      // see underOwnName
	out          []ir.Stmt               // where emit appends
	depth        int                     // of branches and loops around out
	statements   int                     // emitted so far; see grow
	scratches    int                     // memories set aside so far
	inUse, spare []*ir.Var               // those memories; the spare ones are of blocks that have ended
}

// A frame is one function, or one inlined call of it, while it is lowered.
type frame struct {
	caller      *frame
	decl        *ast.FuncDecl
	calledAt    ast.Node             // in the caller
	early       map[ast.Expr][]value // see sequence; nil if no call writes through a pointer
	host        *host
	instanceOf  *instance // if the function is generic
	values      map[types.Object]value
	results     []value
	resultTypes []*ir.Type // of a function that stands alone
	exit        *ir.Label  // where a return goes, if it does not leave the host
	targets     []target
	returned    bool // whether the body has met a return
}

// A host is the function that statements end up in.
type host struct {
	// needsBody says that it uses what only the body has, so that it must be inlined there.
	needsBody bool
	isFunc    bool // if it also needsBody, its statements are of no use
}

// refusal ends the lowering of a statement; the error is on the list already.
type refusal struct{}

// Lower lowers a body. It returns nil if there are errors.
func Lower(unit *check.Unit, options Options) (*ir.Program, diag.List) {
	l := &lowerer{
		Unit: unit, Options: options,
		types:     ir.Types{},
		made:      map[string]*ir.Type{},
		tables:    map[types.Object]*ir.Table{},
		changes:   map[*ast.FuncDecl]map[types.Object]bool{},
		converted: map[conversion]*ir.Type{},
		sums:      map[*ir.Var]*collective{},
		consts:    map[string]ir.Expr{},
		instances: map[instanceKey]*instance{},
		spans:     map[*ir.Var]span{},
		merged:    map[*ir.Var]bool{},
		steady:    map[*ir.Var]bool{},
		originals: map[types.Object]value{},
		args:      map[types.Object]spec.Arg{},
	}
	l.assigned, l.callsOrder = l.assignedIn(l.Body), l.findOrder()
	for _, name := range unit.Records.Names() {
		l.types.Adopt(unit.Records.Type(name))
	}
	var program *ir.Program
	l.attempt(func() { program = l.body() })
	if l.errs = append(l.errs, unit.Verify()...); len(l.errs) > 0 {
		return nil, l.errs
	}
	return program, nil
}

func (l *lowerer) refuse(node ast.Node, format string, args ...any) {
	l.Refuse(&l.errs, node, fmt.Sprintf(format, args...))
	panic(refusal{})
}

// attempt runs a step, and carries on after a refusal so that all are reported.
func (l *lowerer) attempt(step func()) {
	frame, out, depth, round := l.frame, l.out, l.depth, l.round
	defer func() {
		switch r := recover(); r {
		case nil:
		case refusal{}:
			l.frame, l.out, l.depth, l.round = frame, out, depth, round
		default:
			panic(r)
		}
	}()
	step()
}

func (l *lowerer) emit(s ir.Stmt) {
	l.grow(1)
	l.out = append(l.out, s)
}

func (l *lowerer) grow(statements int) {
	if l.statements += statements; l.statements > maxStatements {
		l.refuse(l.Body.Body, "the body grows to more than %d statements", maxStatements)
	}
}

// capture returns what a step emits, in place of emitting it.
func (l *lowerer) capture(step func()) []ir.Stmt {
	outer := l.out
	l.out, l.depth = nil, l.depth+1
	step()
	captured := l.out
	l.out, l.depth = outer, l.depth-1
	return captured
}
