package gofiles

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
)

// Code is some Go that has been type-checked.
type Code struct {
	Info *types.Info
	// Decls has the FuncDecl, TypeSpec or ValueSpec of each method and package-level name. For a
	// constant it has the GenDecl, since one line of that may repeat another.
	Decls map[types.Object]ast.Node
}

// NewCode returns one that is empty.
func NewCode() Code {
	return Code{Decls: map[types.Object]ast.Node{}, Info: &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Instances:  map[*ast.Ident]types.Instance{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
}

// Declare adds the declarations of files that Info covers.
func (c Code) Declare(files ...*ast.File) {
	for _, file := range files {
		for name, decl := range declarations(file) {
			if object := c.Info.Defs[name]; object != nil {
				c.Decls[object] = decl
			}
		}
	}
}

// Adopt copies what other code knows about one of its declarations.
func (c Code) Adopt(other Code, decl ast.Node) {
	for node := range ast.Preorder(decl) {
		if e, ok := node.(ast.Expr); ok {
			copyEntry(c.Info.Types, other.Info.Types, e)
		}
		switch node := node.(type) {
		case *ast.Ident:
			copyEntry(c.Info.Defs, other.Info.Defs, node)
			copyEntry(c.Info.Uses, other.Info.Uses, node)
			copyEntry(c.Info.Instances, other.Info.Instances, node)
			copyEntry(c.Decls, other.Decls, other.Info.Defs[node])
		case *ast.SelectorExpr:
			copyEntry(c.Info.Selections, other.Info.Selections, node)
		}
	}
}

func copyEntry[K comparable, V any](to, from map[K]V, key K) {
	if value, ok := from[key]; ok {
		to[key] = value
	}
}

func declarations(file *ast.File) iter.Seq2[*ast.Ident, ast.Node] {
	return func(yield func(*ast.Ident, ast.Node) bool) {
		more := true
		give := func(decl ast.Node, names ...*ast.Ident) {
			for _, name := range names {
				more = more && yield(name, decl)
			}
		}
		for _, decl := range file.Decls {
			group, ok := decl.(*ast.GenDecl)
			if !ok {
				give(decl, decl.(*ast.FuncDecl).Name)
				continue
			}
			for _, s := range group.Specs {
				if named, ok := s.(*ast.TypeSpec); ok {
					give(s, named.Name)
				} else if values, ok := s.(*ast.ValueSpec); ok && group.Tok == token.CONST {
					give(group, values.Names...)
				} else if ok {
					give(s, values.Names...)
				}
			}
		}
	}
}

// Mentions lists the identifiers in some code.
func Mentions(node ast.Node) (names []string) {
	for n := range ast.Preorder(node) {
		if ident, ok := n.(*ast.Ident); ok && ident.Name != "_" {
			names = append(names, ident.Name)
		}
	}
	return names
}
