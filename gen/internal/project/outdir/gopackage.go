package outdir

import (
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"unicode"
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
	switch {
	case found != "" && wanted != "" && found != wanted:
		return "", fmt.Errorf("%s holds package %s, not %s", f.dir, found, wanted)
	case wanted != "":
		return wanted, nil
	case found == "":
		found = f.packageClause(true)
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
