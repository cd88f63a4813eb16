package check

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// checkOpen checks a variant whose sizes stay open. go/types knows only
// numbers, so the code must pass at both ends of the ranges; then it is checked
// with probe values at which no two different extents are equal, so that an
// array's length tells which extent it was written with.
func checkOpen(b Binding, open []spec.Size, attempt func(map[string]int64) (*Unit, diag.List)) (*Unit, diag.List) {
	with := func(value func(i int, s spec.Size) int64) map[string]int64 {
		sizes := maps.Clone(b.Sizes)
		for i, s := range open {
			sizes[s.Name.Text] = value(i, s)
		}
		return sizes
	}
	samples := []map[string]int64{
		with(func(_ int, s spec.Size) int64 { return s.Max }),
		with(func(_ int, s spec.Size) int64 { return s.Min }),
	}
	for i, sizes := range samples {
		if _, errs := attempt(sizes); len(errs) > 0 {
			if i > 0 { // it passed at the other end, so the sizes are to blame
				for j := range errs {
					errs[j].Message += " (at " + describeSizes(open, sizes) + ")"
				}
			}
			return nil, errs
		}
	}
	// Two extents count as the same if they agree at both ends, and at these values between.
	for step := range int64(8) {
		samples = append(samples, with(func(i int, s spec.Size) int64 { return s.Min + (step+1)*int64(2*i+1)%(s.Max-s.Min+1) }))
	}
	for try := range int64(64) {
		// Values inside the ranges come first; a very short range may have none to spare.
		probe := with(func(i int, s spec.Size) int64 {
			if try < 16 {
				return max(s.Min, s.Max-try*int64(i+1)-int64(i))
			}
			return s.Max + (try-15)*int64(i+1)
		})
		if u, errs := attempt(probe); len(errs) == 0 && u.findLengths(probe, samples) {
			return u, nil
		}
	}
	return nil, diag.List{{Pos: open[0].Name.Pos, Message: "cannot follow the array lengths over this range; " +
		"write them with + - * / % min max, or give the size as a list"}}
}

type constValue struct {
	expr     ast.Expr
	repeated bool // it was written for an earlier constant, with another iota
}

// findLengths reports whether each array length in the code stands for one extent.
func (u *Unit) findLengths(probe map[string]int64, samples []map[string]int64) bool {
	u.lengths, u.consts = map[int64]ir.Extent{}, map[types.Object]constValue{}
	var plain, derived []*ast.ArrayType
	ast.Inspect(u.file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GenDecl:
			u.noteConsts(n)
		case *ast.ArrayType:
			if n.Len == nil || u.Body.Type.Pos() <= n.Pos() && n.End() <= u.Body.Type.End() {
				break
			}
			if slices.ContainsFunc(mentions(n.Len), measuresArray) {
				derived = append(derived, n)
			} else {
				plain = append(plain, n)
			}
		}
		return true
	})
	add := func(f *formula.Formula) bool {
		length, _ := f.Fold(probe).Constant()
		earlier, ok := u.lengths[length]
		if !ok {
			u.lengths[length] = u.Extent(f)
			return true
		}
		return !slices.ContainsFunc(samples, func(sizes map[string]int64) bool {
			return earlier.Fold(sizes).String() != f.Fold(sizes).String()
		})
	}
	for _, arg := range u.Kernel.Args {
		for _, dim := range u.SeenDims(arg) {
			if !add(dim.Fold(u.Sizes)) {
				return false
			}
		}
	}
	for _, array := range append(plain, derived...) {
		t, ok := u.Info.TypeOf(array).(*types.Array)
		if !ok {
			continue
		}
		f := ir.Fixed(t.Len()).Formula
		if u.IsOpen(array.Len) {
			f = u.Formula(array.Len)
		}
		if f == nil || !add(f) {
			return false
		}
	}
	return true
}

func (u *Unit) noteConsts(decl *ast.GenDecl) {
	if decl.Tok != token.CONST {
		return
	}
	var values []ast.Expr
	for _, s := range decl.Specs {
		s := s.(*ast.ValueSpec)
		if len(s.Values) > 0 {
			values = s.Values
		}
		for i, name := range s.Names[:min(len(s.Names), len(values))] {
			u.consts[u.Info.Defs[name]] = constValue{values[i], len(s.Values) == 0}
		}
	}
}

// Length is the extent that an array type was written with.
func (u *Unit) Length(t *types.Array) ir.Extent {
	if extent, ok := u.lengths[t.Len()]; ok {
		return extent
	}
	return ir.Fixed(t.Len())
}

func (u *Unit) isOpenSize(object types.Object) bool {
	return object.Parent() == u.pkg.Scope() && slices.ContainsFunc(u.open, func(s spec.Size) bool { return s.Name.Text == object.Name() })
}

// IsOpen reports whether a constant's value depends on an open size.
func (u *Unit) IsOpen(e ast.Expr) bool {
	if len(u.open) == 0 {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		named, ok := u.Info.Uses[e].(*types.Const)
		return ok && (u.isOpenSize(named) || u.consts[named].expr != nil && u.IsOpen(u.consts[named].expr))
	case *ast.UnaryExpr:
		return u.IsOpen(e.X)
	case *ast.BinaryExpr:
		return u.IsOpen(e.X) || u.IsOpen(e.Y)
	case *ast.CallExpr:
		if length, ok := u.lenOf(e); ok {
			_, fixed := length.Constant()
			return !fixed
		}
		return slices.ContainsFunc(e.Args, u.IsOpen)
	}
	return false
}

func measuresArray(builtin string) bool { return builtin == "len" || builtin == "cap" }

func (u *Unit) lenOf(call *ast.CallExpr) (ir.Extent, bool) {
	if measuresArray(u.Builtin(call)) {
		if array, ok := u.Info.TypeOf(call.Args[0]).Underlying().(*types.Array); ok {
			return u.Length(array), true
		}
	}
	return ir.Extent{}, false
}

// Definition returns the expression that a named constant stands for, or nil
// if it has none of its own.
func (u *Unit) Definition(name *ast.Ident) ast.Expr {
	if value := u.consts[u.Info.Uses[name]]; !value.repeated {
		return value.expr
	}
	return nil
}

// Formula returns a constant expression as a formula over the open sizes, or
// nil if it is more than integer arithmetic.
func (u *Unit) Formula(e ast.Expr) *formula.Formula {
	text, ok := u.formulaText(e)
	if !ok {
		return nil
	}
	f, err := formula.Parse(text)
	if err != nil {
		return nil
	}
	return f.Fold(nil)
}

func (u *Unit) formulaText(e ast.Expr) (string, bool) {
	n, exact := constant.Int64Val(constant.ToInt(u.Info.Types[e].Value))
	if !exact || !u.IsOpen(e) {
		return fmt.Sprintf("(%d)", n), exact
	}
	format := func(layout string, operands ...ast.Expr) (string, bool) {
		texts := make([]any, len(operands))
		for i, operand := range operands {
			text, ok := u.formulaText(operand)
			if !ok || !isInteger(u.Info.TypeOf(operand)) {
				return "", false
			}
			texts[i] = text
		}
		return fmt.Sprintf(layout, texts...), true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if u.isOpenSize(u.Info.Uses[e]) {
			return e.Name, true
		}
		if definition := u.Definition(e); definition != nil {
			return u.formulaText(definition)
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB || e.Op == token.ADD {
			return format("(0 "+e.Op.String()+" %s)", e.X)
		}
	case *ast.BinaryExpr:
		if isArithmetic(e.Op) && e.Op != token.AND_NOT {
			return format("(%s "+strings.ReplaceAll(e.Op.String(), "%", "%%")+" %s)", e.X, e.Y)
		}
	case *ast.CallExpr:
		if length, ok := u.lenOf(e); ok {
			return "(" + length.String() + ")", true
		}
		return format(u.Builtin(e)+"(%s"+strings.Repeat(", %s", len(e.Args)-1)+")", e.Args...)
	}
	return "", false
}

// describeSizes names a set of sizes, for a message.
func describeSizes(open []spec.Size, values map[string]int64) string {
	parts := make([]string, len(open))
	for i, size := range open {
		parts[i] = fmt.Sprintf("%s = %d", size.Name.Text, values[size.Name.Text])
	}
	return strings.Join(parts, ", ")
}
