package gofiles

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// MayChange says how a package-level variable could come to differ from its first value, or is empty.
// Tests and files for other systems count, so it goes by syntax.
func (p *Program) MayChange(v *types.Var) string {
	if v.Exported() {
		return "it is exported, so any package could change it"
	}
	f := p.folders[v.Pkg().Path()]
	for _, file := range slices.Concat(f.files, f.others) {
		if file.Name.Name != f.name {
			continue
		}
		for node := range ast.Preorder(file) {
			if how := (search{v, file}).change(node); how != "" {
				return fmt.Sprintf("%s %s", p.Pos(node.Pos()), how)
			}
		}
	}
	return ""
}

type search struct {
	variable *types.Var
	file     *ast.File
}

func (s search) change(node ast.Node) string {
	var places []ast.Expr
	how := "assigns to it"
	switch n := node.(type) {
	case *ast.AssignStmt:
		places = n.Lhs
	case *ast.IncDecStmt:
		places = []ast.Expr{n.X}
	case *ast.RangeStmt:
		if n.Tok == token.ASSIGN {
			places = []ast.Expr{n.Key, n.Value}
		}
	case *ast.SliceExpr:
		places, how = []ast.Expr{n.X}, "slices it"
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			places, how = []ast.Expr{n.X}, "takes its address"
		}
	case *ast.SelectorExpr:
		if t := s.typeOfPart(n.X); t != nil {
			if byValue, _, _ := types.LookupFieldOrMethod(t, false, s.variable.Pkg(), n.Sel.Name); byValue == nil {
				return "takes its address for the method " + n.Sel.Name
			}
		}
	}
	if slices.ContainsFunc(places, func(e ast.Expr) bool { return s.typeOfPart(e) != nil }) {
		return how
	}
	return ""
}

// typeOfPart is nil unless e is the variable, or an element or a field of it.
func (s search) typeOfPart(e ast.Expr) types.Type {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if e.Name == s.variable.Name() && (e.Obj == nil || e.Obj == s.file.Scope.Lookup(e.Name)) { // go/types has not seen all files
			return s.variable.Type()
		}
	case *ast.IndexExpr:
		if t := s.typeOfPart(e.X); t != nil {
			if array, ok := t.Underlying().(*types.Array); ok {
				return array.Elem()
			}
		}
	case *ast.SelectorExpr:
		if t := s.typeOfPart(e.X); t != nil {
			member, _, _ := types.LookupFieldOrMethod(t, false, s.variable.Pkg(), e.Sel.Name)
			if field, ok := member.(*types.Var); ok {
				return field.Type()
			}
		}
	}
	return nil
}
