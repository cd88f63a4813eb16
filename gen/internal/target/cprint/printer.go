// Package cprint prints the typed form as CUDA C++ or OpenCL C. It leaves
// layout to package clayout, and calls helpers named kg_…, which the renderer supplies.
package cprint

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
	"github.com/kerngen/kerngen/gen/internal/target/scope"
)

// A Space is where a memory parameter points.
type Space string

// The spaces.
const (
	Global  Space = "global"
	Shared  Space = "shared"
	Private Space = "private"
	Bins    Space = "bins"  // an accum argument, in global memory
	Tally   Space = "tally" // to a thread's way of updating an accum argument
)

// Options say what to print for.
type Options struct {
	Dialect  *dialect.Dialect
	Generic  Generic
	Sizes    []string // that are macros
	FastMath bool
	Space    func(memory *ir.Var) Space
	// Sort returns the definition of a function that sorts an array in place.
	Sort func(Sorter) string
}

// A Printer prints one program.
type Printer struct {
	Options
	globals     *scope.Names
	names       *scope.Names
	fields      map[*ir.Type]*scope.Names
	definitions map[string]string // by name
	footprints  func() map[int]ir.Footprint
	fn          *ir.Func
	returned    *ir.Var // the output that fn returns, if it is a stage
	out         *strings.Builder
	unlikely    bool // whether the code being printed seldom runs
	rounds      bool // see hasRounds
	loops       []*ir.Label
	round       *ir.Loop // the one over threads that is being printed
	jumps       map[jump]string
}

// New returns a printer.
func New(options Options) *Printer {
	return &Printer{
		Options:     options,
		globals:     scope.New(func(wish string) string { return wish }),
		fields:      map[*ir.Type]*scope.Names{},
		definitions: map[string]string{},
	}
}

// Program returns the definitions of a program's types and functions, by name.
func (p *Printer) Program(program *ir.Program) map[string]string {
	p.footprints, p.rounds = sync.OnceValue(program.Footprints), hasRounds(program)
	cold := program.Cold()
	for _, f := range program.Funcs() {
		lead := "KG_INLINE"
		if cold[f] {
			lead = p.Dialect.ColdDevice
		}
		p.function(lead, f, nil)
	}
	for _, stage := range program.Stages() {
		// Beside a hasty stage, the work runs only for the few items left. Unrolling both takes four times as long to compile.
		p.unlikely = stage == program.Work() && program.Hasty != nil
		p.function("KG_INLINE", stage, Returned(stage))
	}
	return p.definitions
}

// FuncName is the C name of a function.
func (p *Printer) FuncName(f *ir.Func) string { return p.global(f, f.Name, "_fn") }

func (p *Printer) global(owner any, wish, ending string) string {
	if p.globals.Of(owner) == "" {
		p.globals.Declare(owner, strings.TrimRight(Legal(wish), "_"))
	}
	return p.globals.Of(owner) + ending
}

// Type returns the C name of a type. An array is wrapped in a struct, so that
// it is a value as in Go.
func (p *Printer) Type(t *ir.Type) string {
	if t.IsScalar() {
		return p.Generic.Value(t).String()
	}
	if p.globals.Of(t) != "" {
		return p.global(t, "", "_type")
	}
	wish, members := t.Name, ""
	if t.Kind == ir.Array {
		elem := p.memberType(t, t.Elem)
		wish, members = strings.TrimSuffix(elem, "_type")+"_array", fmt.Sprintf("%s at[%s]; ", elem, Formula(t.Len.Formula, SizeMacro))
		if length := t.Len.String(); !strings.ContainsAny(length, " (") {
			wish = strings.TrimSuffix(elem, "_type") + "_x" + length
		}
	}
	p.fields[t] = p.newScope()
	for i, field := range t.Fields {
		members += fmt.Sprintf("%s %s; ", p.memberType(t, field.Type), p.fields[t].Declare(i, field.Name))
		for n, filler := range padding(t, i) {
			members += fmt.Sprintf("%s %s; ", filler.C, p.fields[t].Declare([2]int{i, n}, "padding"))
		}
	}
	if members == "" {
		members = "u8 unused; "
	}
	if wish == "" {
		wish = "record"
	}
	name := p.global(t, wish, "_type")
	if p.definitions[name] = fmt.Sprintf("typedef struct { %s} %s;", members, name); t.IsRecord() {
		p.definitions[name] += p.layoutCheck(t, name)
	}
	return name
}

func (p *Printer) newScope() *scope.Names {
	names := scope.New(Legal)
	for _, size := range p.Sizes {
		names.Declare(size, SizeMacro(size))
	}
	return names
}

// Formula prints one as an expression, given how to spell its names.
func Formula(f *formula.Formula, spell func(name string) string) string {
	return f.Format(func(name string) string {
		if slices.Contains(f.Names(), name) {
			return spell(name)
		}
		return "KG_" + strings.ToUpper(name)
	})
}

// Pointer is the type through which code reaches some memory.
func (p *Printer) Pointer(memory *ir.Var) string {
	switch p.Space(memory) {
	case Tally:
		return "kg_tally_" + p.binsOf(memory).Suffix() + " *"
	case Bins:
		return "kg_bins_" + p.binsOf(memory).Suffix() + " "
	}
	space := map[Space]string{Global: p.Dialect.Global, Shared: p.Dialect.SharedPointer}[p.Space(memory)]
	if !memory.Written {
		space += "const "
	}
	return space + p.stored(memory).Stored() + " *"
}

// stored spells the elements of some memory.
func (p *Printer) stored(memory *ir.Var) Scalar {
	if memory.Role == ir.Argument {
		return p.Element(memory.Slot, memory.Of)
	}
	if !memory.Of.IsScalar() {
		return Scalar{of: memory.Of, record: &record{printer: p}}
	}
	return p.Generic.Value(memory.Of)
}

func (p *Printer) line(format string, args ...any) { fmt.Fprintf(p.out, format+"\n", args...) }
