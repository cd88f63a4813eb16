package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
)

// requireValidGo adds a step for an open constant, and for each rule that Go has about the place where it stands.
func (u *Unit) requireValidGo(node ast.Node) {
	switch n := node.(type) {
	case *ast.ValueSpec:
		for _, name := range n.Names {
			u.objectStep(u.Info.Defs[name])
		}
	case *ast.BinaryExpr:
		if u.Info.Types[n].Value == nil {
			u.requireOperand(n.X, n.Op, n.Y)
		}
	case *ast.AssignStmt:
		if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
			u.requireOperand(n.Lhs[0], n.Tok-token.ADD_ASSIGN+token.ADD, n.Rhs[0]) // go/token lists += and + in the same order
		}
	case *ast.IndexExpr:
		if u.Info.Types[n.Index].Value != nil {
			u.requireIndex(u.anyStep(n.Index, noIota), u.Info.TypeOf(n.X), u.origin("the index", n.Index))
		}
	case *ast.CompositeLit:
		u.requireRoom(n)
	case *ast.SwitchStmt:
		u.requireDistinctCases(n)
	}
	if e, ok := node.(ast.Expr); ok {
		u.stepOf(e, noIota)
	}
}

func (u *Unit) requireOperand(x ast.Expr, op token.Token, y ast.Expr) {
	switch s := u.stepOf(y, noIota); {
	case s == nil:
	case isShift(op):
		u.convert(s, "uint", u.origin("the shift count", y))
	case (op == token.QUO || op == token.REM) && types.Satisfies(u.Info.TypeOf(x), integers()):
		u.require(exact.Divisor, u.origin("the divisor", y), s)
	}
}

func integers() *types.Interface {
	return builtins().Scope().Lookup("integer").Type().Underlying().(*types.Interface)
}

func (u *Unit) requireIndex(index *step, of types.Type, from origin) {
	if index == nil {
		return
	}
	operands := []*step{index}
	if array, ok := Pointee(of).Underlying().(*types.Array); ok {
		operands = append(operands, u.lengthStep(array))
	}
	if index.open || operands[len(operands)-1].open {
		operands[0] = u.convert(index, "int", from)
		u.require(exact.Index, from, operands...)
	}
}

// requireRoom holds the last element of an array's literal to its length.
func (u *Unit) requireRoom(literal *ast.CompositeLit) {
	t := u.Info.TypeOf(literal)
	if _, isArray := t.Underlying().(*types.Array); !isArray || len(literal.Elts) == 0 {
		return
	}
	at, last := int64(-1), int64(0)
	for _, element := range literal.Elts {
		at++
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if u.IsOpen(pair.Key) {
				u.refusals.Addf(u.Pos(pair.Key), "a key in a literal cannot depend on an open size; assign the element instead")
			}
			at, _ = constant.Int64Val(constant.ToInt(u.Info.Types[pair.Key].Value))
		}
		last = max(last, at)
	}
	u.requireIndex(u.integer(last), t, origin{u.Pos(literal), "the literal's last index"})
}

func (u *Unit) requireDistinctCases(s *ast.SwitchStmt) {
	if s.Tag == nil {
		return
	}
	var cases []ast.Expr
	for _, clause := range s.Body.List {
		cases = append(cases, clause.(*ast.CaseClause).List...)
	}
	// Go compares only the numbers that are constants.
	cases = slices.DeleteFunc(cases, func(e ast.Expr) bool {
		typ := stepType(u.Info.TypeOf(e))
		return u.Info.Types[e].Value == nil || typ == "bool" || typ == ""
	})
	if operands := u.operands(noIota, cases...); len(operands) > 1 {
		u.require(exact.Distinct, origin{u.Pos(s), "the switch"}, operands...)
	}
}
