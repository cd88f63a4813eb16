package twin

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A local is a variable, constant or type that a function declares.
type local struct {
	live     bool // whether anything but the values of dead variables refers to it
	mentions int
	needs    []*local // what its values refer to
}

func (l *local) markLive() {
	if !l.live {
		l.live = true
		for _, other := range l.needs {
			other.markLive()
		}
	}
}

// locals says what the identifiers of a function refer to. It has none for fields, labels and package-level names.
type locals map[*ast.Ident]*local

// of is the local that e names, or nil.
func (all locals) of(e ast.Expr) *local {
	name, _ := e.(*ast.Ident)
	return all[name]
}

// A resolver knows only the Go that printers and templates write. There, := declares all of its names.
type resolver struct {
	locals
	scope map[string]*local
	undo  []func()
	root  *local // needs all that has an effect
}

func resolve(f *ast.FuncDecl) locals {
	r := &resolver{locals: locals{}, scope: map[string]*local{}, root: &local{}}
	r.walk(r.root, f.Type, f.Body)
	r.root.markLive()
	return r.locals
}

func (r *resolver) declare(e ast.Expr) *local {
	l := &local{mentions: 1}
	if name, ok := e.(*ast.Ident); ok {
		hidden := r.scope[name.Name]
		r.undo = append(r.undo, func() { r.scope[name.Name] = hidden })
		r.scope[name.Name], r.locals[name] = l, l
	}
	return l
}

// walk adds what the nodes refer to to the needs of user.
func (r *resolver) walk(user *local, nodes ...ast.Node) {
	for _, node := range nodes {
		if node != nil {
			ast.Inspect(node, func(n ast.Node) bool { return r.visit(user, n) })
		}
	}
}

func (r *resolver) nested(inside func()) {
	outer := len(r.undo)
	inside()
	for ; len(r.undo) > outer; r.undo = r.undo[:len(r.undo)-1] {
		r.undo[len(r.undo)-1]()
	}
}

// visit reports whether the node's children are still to be visited.
func (r *resolver) visit(user *local, node ast.Node) bool {
	switch n := node.(type) {
	case *ast.Ident:
		if l := r.scope[n.Name]; l != nil {
			r.locals[n], user.needs = l, append(user.needs, l)
			l.mentions++
		}
	case *ast.SelectorExpr:
		r.walk(user, n.X)
	case *ast.KeyValueExpr:
		r.walk(user, n.Value)
	case *ast.BranchStmt:
	case *ast.LabeledStmt:
		r.walk(user, n.Stmt)
	case *ast.Field:
		r.walk(r.root, n.Type)
		for _, name := range n.Names {
			r.root.needs = append(r.root.needs, r.declare(name))
		}
	case *ast.TypeSpec:
		r.walk(r.root, n.Type)
		r.declare(n.Name)
	case *ast.ValueSpec:
		r.walk(r.root, n.Type)
		for _, value := range n.Values {
			r.walk(r.root, value)
		}
		for _, name := range n.Names {
			r.declare(name)
		}
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE && n.Tok != token.ASSIGN {
			return true
		}
		r.assignment(n)
	case *ast.FuncLit, *ast.IfStmt, *ast.ForStmt, *ast.BlockStmt:
		r.nested(func() { ast.Inspect(n, func(inner ast.Node) bool { return inner == n || r.visit(user, inner) }) })
	case *ast.RangeStmt:
		r.nested(func() {
			r.walk(user, n.X)
			r.declare(n.Key)
			r.declare(n.Value)
			r.walk(user, n.Body)
		})
	default:
		return true
	}
	return false
}

func hasEffect(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if selector, ok := node.(*ast.SelectorExpr); ok && types.ExprString(selector.X) == atomicPackage {
			return true
		}
	}
	return false
}

func (r *resolver) assignment(s *ast.AssignStmt) {
	values := make([]*local, len(s.Rhs))
	for i, value := range s.Rhs {
		values[i] = &local{}
		if r.walk(values[i], value); hasEffect(value) {
			r.root.needs = append(r.root.needs, values[i])
		}
	}
	for i, to := range s.Lhs {
		if _, whole := to.(*ast.Ident); !whole {
			r.walk(r.root, to)
		} else if s.Tok == token.DEFINE { // this makes a _ a dead variable
			r.declare(to)
		} else {
			r.walk(&local{}, to)
		}
		user := r.of(to)
		if user == nil {
			user = r.root
		}
		user.needs = append(user.needs, values[min(i, len(values)-1)])
	}
}
