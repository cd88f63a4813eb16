package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
)

// newPackage makes the package of a body. A name in it is the spec's own, or else that of a Go file, or else a built-in one.
func (u *Unit) newPackage() {
	files := u.lib.goFiles
	if u.pkg = types.NewPackage("kernel", "kernel"); files != nil {
		u.pkg = types.NewPackage(files.Own.Path(), "kernel") // by which it sees unexported fields and methods
	}
	// go/types takes all that is in a package's own scope for its own, so the rest goes into a scope around that.
	given := types.NewScope(types.Universe, token.NoPos, token.NoPos, "given")
	*u.pkg.Scope() = *types.NewScope(given, token.NoPos, token.NoPos, "kernel")
	offer := func(object types.Object) { given.Insert(object) } // which keeps an earlier one
	if files != nil {
		for _, object := range files.Visible {
			offer(object)
		}
		for name, imported := range files.Imports {
			if imported != nil && files.Has(imported) {
				offer(types.NewPkgName(token.NoPos, u.pkg, name, imported))
			}
		}
	}
	for i, t := range u.unnamed {
		offer(types.NewTypeName(token.NoPos, u.pkg, unnamedType(i), t))
	}
	for _, name := range builtins().names {
		offer(builtins().Scope().Lookup(name))
	}
	for _, importPath := range givenPackages {
		offer(types.NewPkgName(token.NoPos, u.pkg, path.Base(importPath), builtins().packages[importPath]))
	}
}

// unnamedType stands for one of the unit's unnamed types. No body can write it.
func unnamedType(i int) string { return fmt.Sprint("type ", i) }

// keyLiterals names the fields in each struct literal that lists an unexported one of a Go file, which go/types
// would take for another package's. It reports whether there were any.
func (u *Unit) keyLiterals() (found bool) {
	if u.lib.goFiles == nil {
		return false
	}
	for node := range ast.Preorder(u.file) {
		literal, ok := node.(*ast.CompositeLit)
		if !ok || u.Info.TypeOf(literal) == nil {
			continue
		}
		if shape, ok := u.Info.TypeOf(literal).Underlying().(*types.Struct); ok && u.needsKeys(literal, shape) {
			var keyed []ast.Expr
			for i, element := range literal.Elts {
				if name := shape.Field(i).Name(); name != "_" {
					keyed = append(keyed, &ast.KeyValueExpr{Key: &ast.Ident{NamePos: element.Pos(), Name: name}, Colon: element.Pos(), Value: element})
				}
			}
			literal.Elts, found = keyed, true
		}
	}
	return found
}

func (u *Unit) needsKeys(literal *ast.CompositeLit, shape *types.Struct) (needs bool) {
	if len(literal.Elts) != shape.NumFields() {
		return false
	}
	for i, element := range literal.Elts {
		if _, keyed := element.(*ast.KeyValueExpr); keyed {
			return false
		}
		needs = needs || !shape.Field(i).Exported() && shape.Field(i).Pkg() == u.lib.goFiles.Own
	}
	return needs
}
