// Package twin prints the typed form as Go, for a kernel's twin. It leaves
// layout to gofmt.
package twin

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/target/scope"
)

// reservedWords are the packages that generated code imports, and the variables
// that twin templates declare around a body.
var reservedWords = strings.Fields("math bits gpu launch builtin call fault item items lo hi")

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

// A Printer prints one program.
type Printer struct {
	prefix      string // of every name at package level
	globals     *scope.Names
	names       *scope.Names
	labels      *scope.Names
	definitions []string
	out         *strings.Builder
	fn          *ir.Func
	exit        *ir.Label // where a return goes in an inlined stage
	breakable   []*ir.Label
	jumpedTo    map[*ir.Label]bool
	read        map[*ir.Var]bool
}

// New returns a printer. Each open size must be an int variable, named by
// SizeVariable, wherever a stage is inlined.
func New(prefix string) *Printer {
	same := func(wish string) string { return wish }
	return &Printer{prefix: prefix, globals: scope.New(same), labels: scope.New(same), jumpedTo: map[*ir.Label]bool{}}
}

// SizeVariable holds an open size, or an argument that is an extent.
func SizeVariable(size string) string { return size + "SizeTmp" }

// CarriesVariable holds the launch.Carries of the float32 bins in a variable.
func CarriesVariable(bins string) string { return bins + "CarriesTmp" }

// Definitions returns the functions of a program, and all types that are printed so far.
func (p *Printer) Definitions(program *ir.Program) string {
	var funcs []string
	for _, f := range program.Funcs() {
		funcs = append(funcs, p.function(f))
	}
	return strings.Join(append(p.definitions, funcs...), "\n")
}

// FuncName is the Go name of a function.
func (p *Printer) FuncName(f *ir.Func) string { return p.global(f, f.Name) }

func (p *Printer) global(owner any, wish string) string {
	if p.globals.Of(owner) == "" {
		p.globals.Declare(owner, wish)
	}
	return p.prefix + "__" + p.globals.Of(owner)
}

// Type returns the Go name of a type.
func (p *Printer) Type(t *ir.Type) string {
	switch {
	case t.IsScalar():
		return t.Go
	case t.Kind == ir.Array:
		return fmt.Sprintf("[%s]%s", t.Len, p.Type(t.Elem))
	case p.globals.Of(t) != "":
		return p.global(t, "")
	}
	fields := ""
	for _, field := range t.Fields {
		fields += field.Name + " " + p.Type(field.Type) + "\n"
	}
	name := p.global(t, t.Name)
	p.definitions = append(p.definitions, fmt.Sprintf("type %s struct {\n%s}\n", name, fields))
	return name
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

func (p *Printer) begin(f *ir.Func) {
	p.fn, p.names, p.out, p.exit, p.read = f, scope.New(legal), &strings.Builder{}, nil, reads(f.Body)
}

func (p *Printer) function(f *ir.Func) string {
	p.begin(f)
	var params, results []string
	for _, v := range f.Params {
		params = append(params, p.names.Declare(v, v.Name)+" "+p.Type(v.Of))
	}
	for _, v := range f.Results {
		results = append(results, "_ "+p.Type(v.Of))
	}
	if f.Faults {
		results = append(results, "fault launch.Fault")
	} else {
		for i := range results {
			results[i] = results[i][len("_ "):]
		}
	}
	p.line("func %s(%s) (%s) {", p.FuncName(f), strings.Join(params, ", "), strings.Join(results, ", "))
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

// Inline returns a stage as statements. A fault returns from the function
// around them, whose results must be named, one of them fault.
func (p *Printer) Inline(stage *ir.Func, bind func(param *ir.Var) Binding) string {
	p.begin(stage)
	p.exit = &ir.Label{Name: "done"}
	var stores []string
	for _, v := range stage.Params {
		b := bind(v)
		if b.Alias {
			p.names.Alias(v, b.Value)
			continue
		}
		name := p.names.Declare(v, v.Name)
		if b.Value == "" {
			p.line("var %s %s", name, p.Type(v.Of))
		} else {
			p.line("%s := %s", name, b.Value)
		}
		if b.Store != nil {
			stores = append(stores, b.Store(name))
		} else if !p.read[v] {
			p.line("_ = %s", name)
		}
	}
	p.labelled(p.exit, "switch {\ndefault:", stage.Body, true)
	return strings.TrimSuffix(p.out.String()+strings.Join(stores, "\n"), "\n")
}

// reads finds the variables that Go counts as used.
func reads(stmts []ir.Stmt) map[*ir.Var]bool {
	read := map[*ir.Var]bool{}
	ir.Walk(stmts, func(s ir.Stmt) {
		exprs := ir.Exprs(s)
		if assign, ok := s.(*ir.Assign); ok {
			if _, whole := assign.To.(*ir.Var); whole {
				exprs = exprs[1:]
			}
		}
		for _, e := range exprs {
			ir.WalkExpr(e, func(e ir.Expr) {
				if v, ok := e.(*ir.Var); ok {
					read[v] = true
				}
			})
		}
	})
	return read
}

func (p *Printer) line(format string, args ...any) { fmt.Fprintf(p.out, format+"\n", args...) }
