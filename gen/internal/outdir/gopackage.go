package outdir

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"unicode"
)

// parseGo parses the Go files that the package is built from, either those that
// kerngen wrote or the others. It takes what it can from one with errors, which
// are the compiler's to report.
func (f *Folder) parseGo(generated bool, mode parser.Mode, visit func(*token.FileSet, *ast.File)) {
	for _, name := range f.names {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || (f.origins[name] != "") != generated {
			continue
		}
		if built, _ := build.Default.MatchFile(f.dir, name); built {
			files := token.NewFileSet()
			if file, _ := parser.ParseFile(files, f.path(name), nil, mode|parser.SkipObjectResolution); file != nil && file.Name.Name != "" {
				visit(files, file)
			}
		}
	}
}

// Package settles the package's name; wanted may be empty.
func (f *Folder) Package(wanted string) (string, error) {
	if wanted != "" && (!token.IsIdentifier(wanted) || wanted == "_") {
		return "", fmt.Errorf("%q is not a Go package name", wanted)
	}
	found := ""
	note := func(_ *token.FileSet, file *ast.File) { found = file.Name.Name }
	f.parseGo(false, parser.PackageClauseOnly, note)
	switch {
	case found != "" && wanted != "" && found != wanted:
		return "", fmt.Errorf("%s holds package %s, not %s", f.dir, found, wanted)
	case wanted != "":
		return wanted, nil
	case found == "":
		f.parseGo(true, parser.PackageClauseOnly, note)
	}
	if found != "" {
		return found, nil
	}
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, filepath.Base(f.resolved))
	if !token.IsIdentifier(name) {
		name = "kernels"
	}
	return name, nil
}

// Declared returns the place of each package-level name in the user's own files.
func (f *Folder) Declared() map[string]string {
	declared := map[string]string{}
	f.parseGo(false, 0, func(files *token.FileSet, file *ast.File) {
		note := func(names ...*ast.Ident) {
			for _, name := range names {
				declared[name.Name] = files.Position(name.Pos()).String()
			}
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.File, *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				if node.Recv == nil {
					note(node.Name)
				}
			case *ast.TypeSpec:
				note(node.Name)
			case *ast.ValueSpec:
				note(node.Names...)
			}
			return false
		})
	})
	return declared
}
