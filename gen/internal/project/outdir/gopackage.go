package outdir

import (
	"cmp"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/internal/gogenerate"
)

// packageClause is that of the Go files that the package is built from, either those
// that kerngen wrote or the others. Errors in them are the compiler's to report.
func (f *Folder) packageClause(generated bool) (pkg string) {
	for _, name := range f.names {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || (f.origins[name] != "") != generated {
			continue
		}
		if built, _ := build.Default.MatchFile(f.dir, name); built {
			if file, _ := parser.ParseFile(token.NewFileSet(), f.path(name), nil, parser.PackageClauseOnly); file != nil && file.Name.Name != "" {
				pkg = file.Name.Name
			}
		}
	}
	return pkg
}

// Package settles the package's name; wanted may be empty.
func (f *Folder) Package(wanted string) (string, error) {
	if wanted != "" && (!token.IsIdentifier(wanted) || wanted == "_") {
		return "", fmt.Errorf("%q is not a Go package name", wanted)
	}
	found := f.packageClause(false)
	if found != "" && wanted != "" && found != wanted {
		return "", fmt.Errorf("%s holds package %s, not %s", f.dir, found, wanted)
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
	return cmp.Or(wanted, found, f.packageClause(true), name), nil
}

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
		file, _ := parser.ParseFile(files, f.path(name), nil, parser.ParseComments) // errors are the compiler's to report
		if file == nil || file.Name.Name != pkg || gogenerate.IsIgnored(file) {
			continue
		}
		for _, object := range file.Scope.Objects {
			at := files.PositionFor(object.Pos(), false)
			declared[object.Name] = diag.Pos{File: at.Filename, Line: at.Line, Col: at.Column}
		}
	}
	return declared
}
