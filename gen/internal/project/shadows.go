package project

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
)

// avoidShadows fits generated Go to the names that its package declares. An import
// gets another name. One of Go's own names, such as len, has no other, so that is an error.
func avoidShadows(files []outdir.File, declared map[string]diag.Pos) error {
	var errs diag.List
	reported := map[string]bool{}
	for i, f := range files {
		if len(declared) == 0 || !strings.HasSuffix(f.Name, ".go") {
			continue
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, f.Name, f.Data, parser.ParseComments)
		if err != nil {
			return err
		}
		free := file.Unresolved // it misses only keys of literals, which here are fields or numbers
		for _, use := range free {
			if pos, hidden := declared[use.Name]; hidden && !reported[use.Name] && types.Universe.Lookup(use.Name) != nil {
				reported[use.Name] = true
				errs.Addf(pos, "this hides Go's own %s, which %s needs; rename it, or generate into another package", use.Name, f.Name)
			}
		}
		if renameImports(file, free, f.Data, declared) {
			var text bytes.Buffer
			if err := format.Node(&text, positions, file); err != nil {
				return err
			}
			files[i].Data = text.Bytes()
		}
	}
	return errs.Err()
}

// renameImports reports whether any had a declared name. Free are the names that the file does not declare.
func renameImports(file *ast.File, free []*ast.Ident, text []byte, declared map[string]diag.Pos) (renamed bool) {
	isDeclared := func(name string) bool { _, ok := declared[name]; return ok }
	for _, imported := range file.Imports {
		name := path.Base(strings.Trim(imported.Path.Value, `"`))
		if imported.Name != nil || !isDeclared(name) {
			continue
		}
		alias := name + "_"
		for isDeclared(alias) || bytes.Contains(text, []byte(alias)) {
			alias += "_"
		}
		imported.Name, renamed = &ast.Ident{NamePos: imported.Pos(), Name: alias}, true
		for _, use := range free {
			if use.Name == name {
				use.Name = alias
			}
		}
	}
	return renamed
}
