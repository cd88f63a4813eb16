package check

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// constants turns the constant expressions that depend on open sizes into steps.
// go/types has worked each out for one set of sizes only, but its types hold for all.
type constants struct {
	graph
	definitions map[types.Object]definition
	ofObject    map[types.Object]*step     // nil for a constant that depends on no open size
	ofExpr      map[definition]*step       // the same
	lengths     map[int64]*step            // of arrays, by the value that the check saw
	written     map[int64][]*ast.ArrayType // the array types that lengths has yet to take in
	refusals    diag.List
	verified    int  // how many steps the latest sweep saw
	proven      bool // whether it tried all sizes
}

// A definition is an expression with the value of its iota, since a declaration may repeat it.
type definition struct {
	expr ast.Expr
	nth  int // the value of iota
}

const noIota = -1

func (u *Unit) noteConsts(decl *ast.GenDecl) {
	if decl.Tok != token.CONST {
		return
	}
	var values []ast.Expr
	for nth, s := range decl.Specs {
		s := s.(*ast.ValueSpec)
		if len(s.Values) > 0 {
			values = s.Values
		}
		for i, name := range s.Names[:min(len(s.Names), len(values))] {
			u.definitions[u.Info.Defs[name]] = definition{values[i], nth}
		}
	}
}

// IsOpen reports whether a constant's value depends on an open size.
func (u *Unit) IsOpen(e ast.Expr) bool {
	return len(u.open) > 0 && IsInSpec(e) && u.stepOf(e, noIota) != nil
}

// Open returns an open constant, as a scalar of type t, in the form of a formula.
// If isBits is set, that gives the low 64 bits of an integer, the bits of a float, or 0 or 1.
func (u *Unit) Open(e ast.Expr, t *ir.Type) (f *formula.Formula, isBits bool) {
	s := u.convert(u.stepOf(e, noIota), t.Name, u.origin("the constant", e))
	if s.formula != nil {
		return s.formula, false
	}
	if s.Op == exact.Convert && s.operands[0].formula != nil { // a device rounds an integer as Go does
		return s.operands[0].formula, false
	}
	if name, ok := ast.Unparen(e).(*ast.Ident); ok && plainName.MatchString(name.Name) {
		return u.nameOf(s, "Const_"+name.Name), true
	}
	return u.nameOf(s, ""), true
}

// plainName matches what can follow Const_ in C and in a formula.
var plainName = regexp.MustCompile(`^[A-Za-z0-9]+$`)

// Comparison takes an open constant apart if it compares two formulas, and else gives nil.
func (u *Unit) Comparison(e ast.Expr) (op token.Token, x, y *formula.Formula) {
	s := u.stepOf(e, noIota)
	for _, op := range []token.Token{token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ} {
		if s.Op == op.String() && s.operands[0].formula != nil && s.operands[1].formula != nil {
			return op, s.operands[0].formula, s.operands[1].formula
		}
	}
	return op, nil, nil
}

// nameOf has the launcher work a step out, under the wanted name if that is free.
func (u *Unit) nameOf(s *step, wish string) *formula.Formula {
	for ; s.Name == ""; wish = fmt.Sprint("Const", u.numbered) {
		if wish != "" && !u.names[wish] && u.Kernel.Size(wish) == nil && u.Kernel.Arg(wish) == nil {
			s.Name, u.names[wish] = wish, true
		} else {
			u.numbered++
		}
	}
	return ir.Formula("%s", s.Name)
}

// stepOf is nil unless e is a constant that depends on an open size or on a known iota.
func (u *Unit) stepOf(e ast.Expr, nth int) *step {
	key := definition{e, nth}
	s, known := u.ofExpr[key]
	if known || u.Info.Types[e].Value == nil {
		return s
	}
	// go/types records the type that the context gives an expression, which may not be its own.
	if s = u.ownStep(e, nth); s != nil {
		if typ := stepType(u.Info.TypeOf(e)); typ != "" {
			s = u.convert(s, typ, u.origin("the constant", e))
		}
	}
	u.ofExpr[key] = s
	return s
}

// stepType is empty for a type parameter, and for what is neither a real number nor a bool.
func stepType(t types.Type) string {
	basic, ok := t.Underlying().(*types.Basic)
	switch {
	case !ok:
	case basic.Info()&types.IsBoolean != 0:
		return "bool"
	case basic.Kind() == types.UntypedInt || basic.Kind() == types.UntypedRune:
		return exact.Integer
	case basic.Kind() == types.UntypedFloat:
		return exact.Real
	case basic.Info()&(types.IsInteger|types.IsFloat) != 0:
		return types.Typ[basic.Kind()].Name()
	}
	return ""
}

func (u *Unit) ownStep(e ast.Expr, nth int) *step {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return u.stepOf(e.X, nth)
	case *ast.Ident:
		if u.Info.Uses[e] == types.Universe.Lookup("iota") && nth != noIota {
			return u.integer(int64(nth))
		}
		return u.objectStep(u.Info.Uses[e])
	case *ast.UnaryExpr:
		if x := u.stepOf(e.X, nth); x != nil {
			return u.apply(e.Op.String(), x.Type, u.origin("the constant", e), x)
		}
	case *ast.BinaryExpr:
		if operands := u.operands(nth, e.X, e.Y); operands != nil {
			return u.binaryStep(e, operands[0], operands[1])
		}
	case *ast.CallExpr:
		return u.callStep(e, nth)
	}
	return nil
}

func (u *Unit) objectStep(object types.Object) *step {
	s, known := u.ofObject[object]
	if d := u.definitions[object]; !known && d.expr != nil {
		if s = u.stepOf(d.expr, d.nth); s != nil && !s.open {
			s = nil
		}
		u.ofObject[object] = s
	}
	return s
}

func (u *Unit) binaryStep(e *ast.BinaryExpr, x, y *step) *step {
	typ := x.Type
	switch {
	case !isArithmetic(e.Op):
		typ = "bool"
	case isShift(e.Op):
		if !exact.IsInteger(typ) {
			typ = exact.Integer
		}
		x, y = u.convert(x, typ, u.origin("the constant", e.X)), u.convert(y, "uint", u.origin("the shift count", e.Y))
	}
	return u.apply(e.Op.String(), typ, u.origin("the constant", e), x, y)
}

func (u *Unit) callStep(e *ast.CallExpr, nth int) *step {
	name := u.Builtin(e)
	if array, ok := u.Info.TypeOf(e.Args[0]).Underlying().(*types.Array); ok && measuresArray(name) {
		if nth != noIota && slices.Contains(gofiles.Mentions(e), "iota") {
			u.refusals.Addf(u.Pos(e), "in a kernel with an open size, the operand of %s cannot use iota", name)
		}
		if length := u.lengthStep(array); length.open {
			return length
		}
		return nil
	}
	operands := u.operands(nth, e.Args...)
	if operands == nil {
		return nil
	}
	s, from := operands[0], u.origin("the constant", e)
	switch typ := stepType(u.Info.TypeOf(e)); {
	case name == "min" || name == "max":
		for _, next := range operands[1:] {
			s = u.apply(name, s.Type, from, s, next)
		}
		return s
	case name == "" && typ != "":
		return u.convert(s, typ, from)
	case name == "" && u.Info.TypeOf(e).Underlying() == types.Typ[types.Complex64]:
		return u.convert(s, "float32", from)
	case name == "" && u.Info.TypeOf(e).Underlying() == types.Typ[types.Complex128]:
		return u.convert(s, "float64", from)
	}
	u.refusals.Addf(u.Pos(e), "%s depends on an open size, and is no integer, float or bool", from.text)
	return nil
}

// operands is nil if no expression has a step of its own. Otherwise the others become literals.
func (u *Unit) operands(nth int, exprs ...ast.Expr) []*step {
	if !slices.ContainsFunc(exprs, func(e ast.Expr) bool { return u.stepOf(e, nth) != nil }) {
		return nil
	}
	steps := make([]*step, len(exprs))
	for i, e := range exprs {
		if steps[i] = u.anyStep(e, nth); steps[i] == nil {
			return nil
		}
	}
	return steps
}

// anyStep takes any constant. It is nil after a refusal.
func (u *Unit) anyStep(e ast.Expr, nth int) *step {
	if s := u.stepOf(e, nth); s != nil {
		return s
	}
	v, typ := u.Info.Types[e].Value, stepType(u.Info.TypeOf(e))
	if v.Kind() == constant.Complex || v.Kind() == constant.String || typ == "" {
		u.refusals.Addf(u.Pos(e), "%s meets an open size, and is no integer, float or bool", u.origin("the constant", e).text)
		return nil
	}
	v, err := exact.Fit(v, typ)
	if err != nil {
		u.refusals.Addf(u.Pos(e), "%s meets an open size, and %v", u.origin("the constant", e).text, err)
		return nil
	}
	return u.literal(v, typ)
}

// formulaStep takes an argument's extent.
func (u *Unit) formulaStep(f *formula.Formula, from origin) *step {
	if n, ok := f.Constant(); ok {
		return u.integer(n)
	}
	op, parts := f.Parts()
	if op == "" {
		size := u.Kernel.Size(f.String())
		return u.size(size.Name.Text, size.Min, size.Max)
	}
	return u.apply(op, exact.Integer, from, u.formulaStep(parts[0], from), u.formulaStep(parts[1], from))
}

// longestQuote keeps the texts of nested expressions from adding up to the square of their length.
const longestQuote = 60

func (u *Unit) origin(what string, e ast.Expr) origin {
	text := u.source.text.String()[offset(e.Pos()):offset(e.End())]
	if strings.ContainsAny(text[:min(len(text), longestQuote+1)], "/\n") {
		text = strings.Join(strings.Fields(strings.Join(spec.Uncommented(text[:min(len(text), 30*longestQuote)]), " ")), " ")
	}
	if len(text) > longestQuote {
		text = strings.ToValidUTF8(text[:longestQuote], "") + "..."
	}
	return origin{u.Pos(e), what + " " + strings.Join(strings.Fields(text), " ")}
}
