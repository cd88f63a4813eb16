// Package twin prints the typed form as Go, for a kernel's twin. It prints
// plainly, tidies the result, and leaves layout to gofmt.
package twin

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/target/scope"
)

// reservedWords are the packages that generated code imports, and the variables
// that twin templates declare around a body.
var reservedWords = strings.Fields("math bits atomic gpu launch builtin call fault item items lo hi")

// atomicPackage has the only calls that have both a result and an effect.
const atomicPackage = "atomic"

// legal returns a name that hides nothing that printed code needs. The
// variables of templates that are not listed above end in a capitalised word.
func legal(wish string) string {
	for _, ending := range []string{"Arg", "Buf", "Tmp"} {
		if strings.HasSuffix(wish, ending) {
			return wish + "_"
		}
	}
	if strings.HasPrefix(wish, "kg") {
		return "_" + wish
	}
	if types.Universe.Lookup(wish) != nil || slices.Contains(reservedWords, wish) {
		return wish + "_"
	}
	return wish
}

// A Printer prints one function. Each open size must be an int variable, named by
// SizeVariable, wherever a stage is inlined.
type Printer struct {
	shared    *Shared
	names     *scope.Names
	labels    *scope.Names
	out       *strings.Builder
	fn        *ir.Func
	report    string    // the format of the statement that reports a fault
	exit      *ir.Label // where a return goes in an inlined stage
	breakable []*ir.Label
	jumpedTo  map[*ir.Label]bool
	watcher   watcher
}

// SetFault reports a fault in a function whose results are named, one of them fault.
const SetFault = "fault = %s"

// NewScope lets what is printed next use the names of earlier variables.
func (p *Printer) NewScope() { p.names = scope.New(legal) }

// SizeVariable holds an open size, or an argument that is an extent.
func SizeVariable(size string) string { return size + "SizeTmp" }

// CarriesVariable holds the launch.Carries of the float32 bins in a variable.
func CarriesVariable(bins string) string { return bins + "CarriesTmp" }

// FuncName is the Go name of a function.
func (p *Printer) FuncName(f *ir.Func) string {
	s := p.shared
	if s.byOwner[f] == "" {
		s.byOwner[f] = s.Declare("func", f.Name, strings.TrimPrefix(s.Tidy("func _"+s.Printer().function(f)), "func _"))
	}
	return s.byOwner[f]
}

// Type returns the Go name of a type.
func (p *Printer) Type(t *ir.Type) string {
	switch {
	case t.IsScalar():
		return t.Go
	case t.Kind == ir.Array:
		return fmt.Sprintf("[%s]%s", t.Len, p.Type(t.Elem))
	case p.shared.byOwner[t] == "":
		var names, types []string
		for _, field := range t.Fields {
			names, types = append(names, field.Name), append(types, p.Type(field.Type))
		}
		p.shared.byOwner[t] = p.shared.Declare("type", t.Name, " struct {"+declarations(names, types, "\n")+"}")
	}
	return p.shared.byOwner[t]
}

// declarations lists names with their types. Neighbours of one type share it.
func declarations(names, types []string, separator string) string {
	var text strings.Builder
	for i, name := range names {
		switch {
		case i == len(names)-1:
			text.WriteString(name + " " + types[i])
		case types[i] == types[i+1]:
			text.WriteString(name + ", ")
		default:
			text.WriteString(name + " " + types[i] + separator)
		}
	}
	return text.String()
}

// Load converts an element from how it is stored to how a body sees it.
func Load(t *ir.Type, element string) string {
	if t.IsNarrow() {
		return fmt.Sprintf(t.GoLoad, element)
	}
	return element
}

// Store undoes Load.
func Store(t *ir.Type, value string) string {
	if t.IsNarrow() {
		return fmt.Sprintf(t.GoStore, value)
	}
	return value
}

// Formula prints a formula over the open sizes as an int.
func Formula(f *formula.Formula) string {
	return f.Format(func(name string) string {
		if slices.Contains(f.Names(), name) {
			return SizeVariable(name)
		}
		return "builtin." + strings.ToUpper(name[:1]) + name[1:] // min or max
	})
}

// function prints all of a function that follows its name.
func (p *Printer) function(f *ir.Func) string {
	p.fn, p.out, p.report = f, &strings.Builder{}, SetFault
	var names, types, results []string
	for _, v := range f.Params {
		names, types = append(names, p.names.Declare(v, v.Name)), append(types, p.Type(v.Of))
	}
	for _, v := range f.Results {
		results = append(results, p.Type(v.Of))
	}
	if f.Faults {
		for i := range results {
			results[i] = "_ " + results[i]
		}
		results = append(results, "fault *launch.Fault")
	}
	p.line("(%s) (%s) {", declarations(names, types, ", "), strings.Join(results, ", "))
	p.stmts(f.Body)
	p.line("}")
	return p.out.String()
}

// A Binding ties a stage's parameter to the code around it.
type Binding struct {
	Value string                    // what the parameter starts as; empty for zero
	Store func(value string) string // the statement that keeps its last value, if any
	Alias bool                      // Value is a variable, which the stage may use as it is
}

// Inline returns a stage as statements. At a fault they report it, in the given format, and return.
func (p *Printer) Inline(stage *ir.Func, report string, bind func(param *ir.Var) Binding) string {
	p.out, p.report, p.exit = &strings.Builder{}, report, &ir.Label{Name: "done"}
	assigned := map[ir.Expr]bool{}
	ir.Walk(stage.Body, func(s ir.Stmt) {
		if assign, ok := s.(*ir.Assign); ok {
			assigned[assign.To] = true
		}
	})
	var stores []string
	for _, v := range stage.Params {
		b := bind(v)
		switch {
		case b.Alias || token.IsIdentifier(b.Value) && !assigned[v]:
			p.names.Alias(v, b.Value)
		case b.Value == "":
			p.line("var %s %s", p.names.Declare(v, v.Name), p.Type(v.Of))
		default:
			p.line("%s := %s", p.names.Declare(v, v.Name), b.Value)
		}
		if b.Store != nil {
			stores = append(stores, b.Store(p.names.Of(v)))
		}
	}
	p.labelled(p.exit, "switch {\ndefault:", stage.Body, true)
	return p.out.String() + strings.Join(stores, "\n")
}

func (p *Printer) line(format string, args ...any) { fmt.Fprintf(p.out, format+"\n", args...) }
