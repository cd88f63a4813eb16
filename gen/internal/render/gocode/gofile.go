// Package gocode lays planned kernels out as Go: their wrapper, their twins and their tests.
package gocode

import (
	"bytes"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"text/template"

	"github.com/kerngen/kerngen/gen/internal/render"
)

const module = "github.com/kerngen/kerngen/gen/"

// newExecutor runs the shared Go templates, and any that match some more patterns.
func newExecutor(patterns ...string) *render.Executor {
	funcs := template.FuncMap{"literal": literal, "elements": elements, "fieldLines": fieldLines}
	return render.NewExecutor(funcs, append([]string{"go/*.go.tmpl"}, patterns...)...)
}

// goFile gives some code the imports that it needs beside the given ones, and formats it.
func goFile(e *render.Executor, pkg, header, code string, standardImports, otherImports []string) ([]byte, error) {
	used := usedPackages(code)
	used["launch"] = true
	imports := func(kept []string, paths ...string) []string {
		for _, each := range paths {
			if used[path.Base(each)] {
				kept = append(kept, strconv.Quote(each))
			}
		}
		return kept
	}
	text := []byte(e.Execute("go/file", map[string]any{
		"Header": header, "Package": pkg, "Code": code,
		"StandardImports": imports(standardImports, "math", "math/bits", "sync/atomic", "testing", "unsafe"),
		"Imports":         imports(otherImports, module+"gpu", module+"gpu/launch", module+"gpu/launch/builtin", module+"kerneltest"),
	}))
	if e.Err != nil {
		return nil, e.Err
	}
	text, err := format.Source(text)
	for range 2 { // gofmt may indent or align a broken line further than was allowed for
		if broken := breakLines(text); err == nil && !bytes.Equal(broken, text) {
			text, err = format.Source(broken)
		}
	}
	if err != nil {
		return nil, notGo(err)
	}
	return text, nil
}

func notGo(err error) error {
	return fmt.Errorf("internal error, please report it: a template does not give Go: %w", err)
}

// usedPackages finds the names that start a selector.
func usedPackages(code string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	used := map[string]bool{}
	name, last := "", token.ILLEGAL
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		if tok == token.PERIOD {
			used[name] = true
		}
		if name = ""; tok == token.IDENT && last != token.PERIOD {
			name = text
		}
		last = tok
	}
	return used
}
