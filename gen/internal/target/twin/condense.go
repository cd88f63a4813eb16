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

// join returns one statement that does the work of two, or nil.
func (all locals) join(first, second ast.Stmt) ast.Stmt {
	name, value := single(first, token.DEFINE)
	spec := zeroed(first)
	if spec != nil {
		name, value = spec.Names[0], &ast.CompositeLit{Type: spec.Type}
	}
	variable := all.of(name)
	if variable == nil {
		return nil
	}
	to, next := single(second, token.ASSIGN)
	if use := result(second); spec == nil && use != nil && all.of(*use) == variable && variable.mentions == 2 {
		if to != nil && types.ExprString(to) == types.ExprString(value) {
			return nil // vet would flag x = x
		}
		*use = value
		return second
	}
	if _, isFunction := next.(*ast.FuncLit); to == nil || isFunction || slices.Contains(all.within(next), variable) {
		return nil
	}
	if spec != nil && all.of(to) == variable && hasType(next) {
		value = next
	} else if literal, ok := value.(*ast.CompositeLit); !ok || !all.extend(literal, variable, to, next) {
		return nil
	}
	variable.mentions--
	return &ast.AssignStmt{Lhs: []ast.Expr{name}, Tok: token.DEFINE, Rhs: []ast.Expr{value}}
}

// result is where a statement holds the first value that it assigns or returns, or nil.
func result(s ast.Stmt) *ast.Expr {
	if assign, ok := s.(*ast.AssignStmt); ok && (assign.Tok == token.ASSIGN || assign.Tok == token.DEFINE) {
		return &assign.Rhs[0]
	} else if ret, ok := s.(*ast.ReturnStmt); ok && len(ret.Results) > 0 {
		return &ret.Results[0]
	}
	return nil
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
// Go's compiler copies a literal from static data, and counts it less against inlining.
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
