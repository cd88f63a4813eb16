package outdir

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// Declared returns the place of each package-level name in the user's own files
// of a package. Those for tests and for other systems count, since generated code
// is compiled with them too, and must be the same on every machine.
func (f *Folder) Declared(pkg string) map[string]diag.Pos {
	declared := map[string]diag.Pos{}
	for _, name := range f.names {
		if !strings.HasSuffix(name, ".go") || strings.ContainsAny(name[:1], "._") || f.origins[name] != "" {
			continue
		}
		files := token.NewFileSet()
		file, _ := parser.ParseFile(files, f.path(name), nil, parser.ParseComments|parser.SkipObjectResolution) // errors are the compiler's to report
		if file == nil || file.Name.Name != pkg || isIgnored(file) {
			continue
		}
		for _, ident := range topLevel(file) {
			at := files.PositionFor(ident.Pos(), false)
			declared[ident.Name] = diag.Pos{File: at.Filename, Line: at.Line, Col: at.Column}
		}
	}
	return declared
}

var ignoreLine = regexp.MustCompile(`^//go:build\s+ignore\s*(&&|$)`)

func isIgnored(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && ignoreLine.MatchString(comment.Text) {
				return true
			}
		}
	}
	return false
}

func topLevel(file *ast.File) (names []*ast.Ident) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name)
			}
		case *ast.TypeSpec:
			names = append(names, node.Name)
		case *ast.ValueSpec:
			names = append(names, node.Names...)
		}
		return false
	})
	return names
}
