package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A constantCall is a call such as sqrt(2) or where(c, 1, 0), whose type must
// come from its context. Go would infer it from the operands alone.
type constantCall struct {
	call      *ast.CallExpr
	ancestors []ast.Node
	original  ast.CallExpr
	isFloat   bool // by default
	needFloat bool // no integer type will do
}

// typeConstantCalls gives the outermost such calls an explicit type argument,
// and reports whether there were any. It finds each type by checking the code
// with an untyped constant in the call's place.
func (u *Unit) typeConstantCalls() bool {
	var calls []*constantCall
	ast.PreorderStack(u.file, nil, func(n ast.Node, ancestors []ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			if c := u.constantCall(call); c != nil {
				c.ancestors = slices.Clone(ancestors)
				calls = append(calls, c)
				return false
			}
		}
		return true
	})
	if len(calls) == 0 {
		return false
	}
	identity := u.identityBuiltin()
	for _, c := range calls {
		one := &ast.BasicLit{ValuePos: c.call.Lparen, Kind: token.INT, Value: "1"}
		if c.isFloat {
			one.Kind, one.Value = token.FLOAT, "1.0"
		}
		c.call.Fun, c.call.Args = &ast.Ident{NamePos: c.call.Pos(), Name: identity}, []ast.Expr{one}
	}
	u.typeCheck()
	for _, c := range calls {
		name := &ast.Ident{NamePos: c.call.Pos(), Name: u.contextType(c)}
		*c.call = c.original
		c.call.Fun = &ast.IndexExpr{X: c.call.Fun, Lbrack: c.call.Lparen, Index: name, Rbrack: c.call.Lparen}
	}
	return true
}

// identityBuiltin names a function of Go's that returns an untyped constant as
// it is, and that the code does not hide.
func (u *Unit) identityBuiltin() string {
	names := []string{"min", "max", "real"}
	declared := u.pkg.Scope().Parent().Names()
	for ident := range u.Info.Defs {
		declared = append(declared, ident.Name)
	}
	for _, name := range declared {
		if i := slices.Index(names, name); i >= 0 && len(names) > 1 {
			names = slices.Delete(names, i, i+1)
		}
	}
	return names[0]
}

func (u *Unit) constantCall(call *ast.CallExpr) *constantCall {
	name, ok := ast.Unparen(call.Fun).(*ast.Ident)
	if !ok {
		return nil
	}
	f, ok := u.Info.Uses[name].(*types.Func)
	if !ok || f.Pkg() != builtins().Package || f.Signature().Results() == nil {
		return nil
	}
	signature := f.Signature()
	generic, ok := signature.Results().At(0).Type().(*types.TypeParam)
	if !ok || len(call.Args) == 0 || len(call.Args) != signature.Params().Len() {
		return nil
	}
	floatOnly := generic.Constraint() == builtins().Scope().Lookup("float").Type()
	c := &constantCall{call: call, original: *call, isFloat: floatOnly, needFloat: floatOnly}
	for i, arg := range call.Args {
		if t := signature.Params().At(i).Type(); t != types.Typ[types.Bool] && (t != generic || !u.isUntypedNumber(arg, c)) {
			return nil
		}
	}
	return c
}

// isUntypedNumber also notes in c what kind of number e is.
func (u *Unit) isUntypedNumber(e ast.Expr, c *constantCall) bool {
	note := func(value constant.Value) bool {
		c.isFloat = c.isFloat || value.Kind() == constant.Float
		c.needFloat = c.needFloat || constant.ToInt(value).Kind() != constant.Int
		return value.Kind() == constant.Int || value.Kind() == constant.Float
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return note(constant.MakeFromLiteral(e.Value, e.Kind, 0))
	case *ast.Ident:
		named, ok := u.Info.Uses[e].(*types.Const)
		return ok && IsUntyped(named.Type()) && note(named.Val())
	case *ast.SelectorExpr:
		return u.isUntypedNumber(e.Sel, c)
	case *ast.UnaryExpr:
		return u.isUntypedNumber(e.X, c)
	case *ast.BinaryExpr:
		return isArithmetic(e.Op) && u.isUntypedNumber(e.X, c) && (isShift(e.Op) || u.isUntypedNumber(e.Y, c))
	case *ast.CallExpr:
		if name := u.Builtin(e); name == "min" || name == "max" {
			return !slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !u.isUntypedNumber(arg, c) })
		}
		if inner := u.constantCall(e); inner != nil {
			c.isFloat, c.needFloat = c.isFloat || inner.isFloat, c.needFloat || inner.needFloat
			return true
		}
	}
	return false
}

// contextType names the type that the stand-in for a call was given.
func (u *Unit) contextType(c *constantCall) string {
	fallback := "int"
	if c.isFloat {
		fallback = "float64"
	}
	// Only the whole of a constant expression is given a type.
	var e ast.Expr = c.call
	for i := len(c.ancestors) - 1; IsUntyped(u.Info.TypeOf(e)); i-- {
		if u.Info.TypeOf(e) == types.Typ[types.UntypedFloat] {
			fallback = "float64"
		}
		parent, ok := c.ancestors[i].(ast.Expr)
		if binary, isBinary := parent.(*ast.BinaryExpr); !ok || isBinary && (!isArithmetic(binary.Op) || isShift(binary.Op) && binary.Y == e) {
			return fallback
		}
		e = parent
	}
	t := u.Info.TypeOf(e)
	if param, ok := t.(*types.TypeParam); ok {
		return param.Obj().Name()
	}
	if t == nil {
		return fallback
	}
	basic, ok := t.Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsNumeric == 0 || c.needFloat && basic.Info()&types.IsFloat == 0 {
		return fallback
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if object := named.Obj(); !IsInSpec(object) { // a body may have no name for it
			u.unnamed = append(u.unnamed, named)
			return unnamedType(len(u.unnamed) - 1)
		}
		return named.Obj().Name()
	}
	return basic.Name()
}

// IsUntyped reports whether t is the type of an untyped constant.
func IsUntyped(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && basic.Info()&types.IsUntyped != 0
}

func isArithmetic(op token.Token) bool { return op.Precedence() > token.EQL.Precedence() }

func isShift(op token.Token) bool { return op == token.SHL || op == token.SHR }
