package twin

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// condense joins neighbouring statements that read better as one.
func (all locals) condense(list []ast.Stmt) (out []ast.Stmt) {
	for _, s := range all.declareLate(list) {
		for len(out) > 0 {
			joined := all.join(out[len(out)-1], s)
			if joined == nil {
				break
			}
			out, s = out[:len(out)-1], joined
		}
		out = append(out, s)
	}
	return out
}

// zeroed returns the declaration of one variable that has no value, or nil.
func zeroed(s ast.Stmt) *ast.ValueSpec {
	if spec := valueSpec(s); spec != nil && len(spec.Names) == 1 && spec.Values == nil {
		return spec
	}
	return nil
}

// declareLate moves those down to the first statement that mentions them.
func (all locals) declareLate(list []ast.Stmt) (out []ast.Stmt) {
	waiting := map[*local]ast.Stmt{}
	for _, s := range list {
		if spec := zeroed(s); spec != nil {
			waiting[all[spec.Names[0]]] = s
			continue
		}
		if len(waiting) > 0 {
			for _, l := range slices.Backward(all.within(s)) { // so that the target of an assignment comes last
				if declaration := waiting[l]; declaration != nil {
					out = append(out, declaration)
					delete(waiting, l)
				}
			}
		}
		out = append(out, s)
	}
	return out
}

func (all locals) within(node ast.Node) (found []*local) {
	for n := range ast.Preorder(node) {
		if name, ok := n.(*ast.Ident); ok && all[name] != nil {
			found = append(found, all[name])
		}
	}
	return found
}

// single takes apart a statement that gives one value to one place.
func single(s ast.Stmt, tok token.Token) (to, value ast.Expr) {
	if assign, ok := s.(*ast.AssignStmt); ok && assign.Tok == tok && len(assign.Lhs) == 1 {
		return assign.Lhs[0], assign.Rhs[0]
	}
	return nil, nil
}

func define(name, value ast.Expr) ast.Stmt {
	return &ast.AssignStmt{Lhs: []ast.Expr{name}, Tok: token.DEFINE, Rhs: []ast.Expr{value}}
}

// join returns one statement that does the work of two, or nil.
func (all locals) join(first, second ast.Stmt) ast.Stmt {
	name, value := single(first, token.DEFINE)
	spec := zeroed(first)
	if spec != nil {
		name, value = spec.Names[0], &ast.CompositeLit{Type: spec.Type}
	}
	variable := all.of(name)
	to, next := single(second, token.ASSIGN)
	if variable == nil || isFunction(value) || isFunction(next) {
		return nil
	}
	if to != nil && !slices.Contains(all.within(next), variable) {
		if spec != nil && all.of(to) == variable && hasType(next) {
			variable.mentions--
			return define(name, next)
		}
		if literal, ok := value.(*ast.CompositeLit); ok && all.extend(literal, variable, to, next) {
			variable.mentions--
			return define(name, literal)
		}
	}
	if spec == nil && variable.mentions == 2 {
		for _, slot := range slots(second, value) {
			if all.of(*slot) == variable {
				*slot = value
				return second
			}
		}
	}
	return nil
}

func isFunction(e ast.Expr) bool {
	_, ok := e.(*ast.FuncLit)
	return ok
}

// hasType reports whether e is more than an untyped number.
func hasType(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if _, ok := n.(*ast.Ident); ok {
			return true
		}
	}
	return false
}

// extend adds a value to the literal of a variable, if to is the next element or a new field of it.
func (all locals) extend(literal *ast.CompositeLit, variable *local, to, value ast.Expr) bool {
	switch to := to.(type) {
	case *ast.IndexExpr:
		if all.of(to.X) != variable || types.ExprString(to.Index) != strconv.Itoa(len(literal.Elts)) {
			return false
		}
	case *ast.SelectorExpr:
		isField := func(e ast.Expr) bool { return types.ExprString(e.(*ast.KeyValueExpr).Key) == to.Sel.Name }
		if all.of(to.X) != variable || slices.ContainsFunc(literal.Elts, isField) {
			return false
		}
		value = &ast.KeyValueExpr{Key: to.Sel, Value: value}
	default:
		return false
	}
	literal.Elts = append(literal.Elts, value)
	return true
}

// slots are the places in a statement where a value may stand for its variable. Any may be what is assigned or
// returned, and a short one an argument of a function there. Only a place in memory may lie deeper, as it is no constant.
func slots(s ast.Stmt, value ast.Expr) (found []*ast.Expr) {
	const short = 60
	var results []ast.Expr
	text := types.ExprString(value)
	switch s := s.(type) {
	case *ast.ReturnStmt:
		results = s.Results
	case *ast.AssignStmt:
		if (s.Tok == token.ASSIGN || s.Tok == token.DEFINE) && types.ExprString(s.Lhs[0]) != text { // vet would flag x = x
			results = s.Rhs
		}
	}
	for i, result := range results {
		found = append(found, &results[i])
		if call, ok := result.(*ast.CallExpr); len(text) <= short && isPlace(value) {
			found = append(found, operands(result)...)
		} else if len(text) <= short && ok && types.Universe.Lookup(types.ExprString(call.Fun)) == nil {
			for n := range call.Args {
				found = append(found, &call.Args[n])
			}
		}
	}
	return found
}

func isPlace(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.IndexExpr, *ast.SelectorExpr:
		return true
	case *ast.Ident:
		return types.Universe.Lookup(e.Name) == nil
	}
	return false
}

// operands lists those at any depth, but for those of && and ||, where vet would flag a repeated one.
func operands(e ast.Expr) (found []*ast.Expr) {
	ast.Inspect(e, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BinaryExpr:
			if n.Op == token.LAND || n.Op == token.LOR {
				return false
			}
			found = append(found, &n.X, &n.Y)
		case *ast.CallExpr:
			for i := range n.Args {
				found = append(found, &n.Args[i])
			}
		case *ast.KeyValueExpr:
			found = append(found, &n.Value)
		case *ast.SelectorExpr:
			found = append(found, &n.X)
		}
		return true
	})
	return found
}
