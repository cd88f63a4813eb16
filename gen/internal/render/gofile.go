package render

import (
	"bytes"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
)

const module = "github.com/kerngen/kerngen/gen/"

// goFile gives some code the imports that it needs, and formats it.
func (e *executor) goFile(pkg, header, code string, standardImports ...string) ([]byte, error) {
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
	text := []byte(e.execute("go/file", map[string]any{
		"Header": header, "Package": pkg, "Code": code,
		"StandardImports": imports(standardImports, "math", "math/bits", "testing"),
		"Imports":         imports(nil, module+"gpu", module+"gpu/launch", module+"gpu/launch/builtin", module+"kerneltest"),
	}))
	if e.err != nil {
		return nil, e.err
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
