package twin

import (
	"cmp"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

var oneReturn = regexp.MustCompile(`^(.*\{)\n\t(return .*)\n\}$`)

// Tidy rewrites a function as a person would have written it. It drops unused variables with their values,
// so a call that has an effect must be a statement, have a result that is used, or be of sync/atomic.
func (s *Shared) Tidy(function string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+function, parser.SkipObjectResolution)
	if err != nil {
		s.Err = cmp.Or(s.Err, err)
		return function
	}
	f := file.Decls[0].(*ast.FuncDecl)
	resolve(f).dropUnused(f)
	editLists(f, func(list []ast.Stmt) []ast.Stmt { return slices.DeleteFunc(list, isEmpty) })
	resolve(f).dropUnused(f)
	editLists(f, resolve(f).condense)
	all := resolve(f)
	all.dropUnused(f) // each edit may take away the last mention of a variable
	all.shortenNames(f)
	var text strings.Builder
	s.Err = cmp.Or(s.Err, format.Node(&text, token.NewFileSet(), f)) // with no positions, and so no stray line breaks
	return oneReturn.ReplaceAllString(text.String(), "$1 $2 }") + "\n"
}

// editLists replaces each list of statements, the inner ones first.
func editLists(f *ast.FuncDecl, edit func([]ast.Stmt) []ast.Stmt) {
	for _, node := range slices.Backward(slices.Collect(ast.Preorder(f))) {
		switch n := node.(type) {
		case *ast.BlockStmt:
			n.List = edit(n.List)
		case *ast.CaseClause:
			n.Body = edit(n.Body)
		}
	}
}

func isEmpty(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.RangeStmt:
		return len(s.Body.List) == 0
	case *ast.IfStmt:
		return len(s.Body.List) == 0 && s.Init == nil && s.Else == nil
	}
	return false
}

func (all locals) isDead(e ast.Expr) bool { return all.of(e) != nil && !all.of(e).live }

func (all locals) dropUnused(f *ast.FuncDecl) {
	editLists(f, func(list []ast.Stmt) []ast.Stmt { return slices.DeleteFunc(list, all.trim) })
	for node := range ast.Preorder(f) {
		switch n := node.(type) {
		case *ast.IfStmt:
			all.trim(n.Init)
		case *ast.ForStmt:
			for _, clause := range []*ast.Stmt{&n.Init, &n.Post} {
				if all.trim(*clause) {
					*clause = nil
				}
			}
		case *ast.RangeStmt:
			if all.isDead(n.Value) {
				n.Value = nil
			}
			if all.isDead(n.Key) && n.Value == nil {
				n.Key = nil
			} else if all.isDead(n.Key) {
				n.Key = ast.NewIdent("_")
			}
		}
	}
}

// trim takes the dead variables out of a statement, and reports whether nothing is left.
func (all locals) trim(s ast.Stmt) bool {
	if spec := valueSpec(s); spec != nil {
		isLive := func(name *ast.Ident) bool { return !all.isDead(name) }
		if spec.Values == nil {
			spec.Names = slices.DeleteFunc(spec.Names, func(name *ast.Ident) bool { return !isLive(name) })
		}
		return !slices.ContainsFunc(spec.Names, isLive)
	}
	assign, ok := s.(*ast.AssignStmt)
	if !ok {
		return false
	}
	if !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return !all.isDead(e) }) {
		if !hasEffect(assign.Rhs[0]) {
			return true
		}
		assign.Lhs, assign.Tok = []ast.Expr{ast.NewIdent("_")}, token.ASSIGN
		return false
	}
	for i := len(assign.Lhs) - 1; i >= 0; i-- {
		if all.isDead(assign.Lhs[i]) && len(assign.Lhs) == len(assign.Rhs) {
			assign.Lhs, assign.Rhs = slices.Delete(assign.Lhs, i, i+1), slices.Delete(assign.Rhs, i, i+1)
		} else if all.isDead(assign.Lhs[i]) {
			assign.Lhs[i] = ast.NewIdent("_")
		}
	}
	return false
}

func valueSpec(s ast.Stmt) (spec *ast.ValueSpec) {
	if declaration, ok := s.(*ast.DeclStmt); ok {
		spec, _ = declaration.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec)
	}
	return spec
}

// shortenNames drops the endings that keep the names of templates apart from a spec's, where nothing clashes.
func (all locals) shortenNames(f *ast.FuncDecl) {
	var names []*ast.Ident
	taken, fields := map[string]bool{}, map[*ast.Ident]bool{}
	for node := range ast.Preorder(f) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			fields[selector.Sel] = true
		} else if name, ok := node.(*ast.Ident); ok && !fields[name] {
			names, taken[name.Name] = append(names, name), true
		}
	}
	renamed := map[string]string{}
	for _, name := range names {
		if all[name] == nil {
			continue
		}
		short := strings.TrimSuffix(strings.TrimSuffix(name.Name, "Arg"), "Tmp")
		if !taken[short] && token.IsIdentifier(short) && short != "_" {
			renamed[name.Name], taken[short] = short, true
		}
		name.Name = cmp.Or(renamed[name.Name], name.Name)
	}
}
