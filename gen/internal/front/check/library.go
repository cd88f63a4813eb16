package check

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Library is a spec's funcs and Go files. A body is checked with only the declarations
// that it reaches, since the others may need sizes that its kernel lacks.
type Library struct {
	text    spec.Text
	ops     flow.Ops
	byName  map[string][]*declaration // a type's methods follow it
	goFiles *gofiles.Program          // nil if the spec names none
}

type declaration struct {
	from, to int // in the text
	mentions []string
}

// NewLibrary parses a spec's funcs, and loads any Go files with the parser. It returns nil if they have errors.
func NewLibrary(file *spec.File, ops flow.Ops, parser *gofiles.Parser) (*Library, diag.List) {
	lib := &Library{text: file.Funcs, ops: ops, byName: map[string][]*declaration{}}
	errs := lib.readFuncs()
	if len(errs) == 0 && file.Go != nil {
		lib.goFiles, errs = gofiles.Load(parser, file.Go, namesIn(file), builtins().packages)
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return lib, nil
}

// GoFolder is that of the spec's Go files, or empty if it names none.
func (lib *Library) GoFolder() string {
	if lib == nil || lib.goFiles == nil {
		return ""
	}
	return lib.goFiles.Dir
}

func (lib *Library) readFuncs() (errs diag.List) {
	src := newSource(lib.text.PosAt(0))
	start := src.text.Len()
	src.quote(lib.text, 0, len(lib.text.Value))
	_, file := src.parse(&errs)
	if file == nil {
		return errs
	}
	refuse := func(node ast.Node, message string) { errs.Addf(src.pos(node), "%s", message) }
	declared := map[string]bool{}
	for _, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			refuse(decl, "imports are not supported here; math, bits and cmplx need none, and a file under go can import other packages")
			continue
		}
		refuseOutsideSubset(decl, refuse)
		d := &declaration{offset(decl.Pos()) - start, min(offset(decl.End())-start, len(lib.text.Value)), gofiles.Mentions(decl)}
		for _, name := range declaredNames(decl) {
			if declared[name.Name] && name.Name != "_" {
				refuse(name, name.Name+" is declared twice")
			}
			declared[name.Name], lib.byName[name.Name] = true, append(lib.byName[name.Name], d)
		}
		if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil {
			for _, name := range gofiles.Mentions(method.Recv) {
				lib.byName[name] = append(lib.byName[name], d)
			}
		}
	}
	return errs
}

// namesIn lists the identifiers of all the Go in a spec.
func namesIn(file *spec.File) (names []string) {
	scan := func(text string) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
		for _, tok, word := s.Scan(); tok != token.EOF; _, tok, word = s.Scan() {
			if tok == token.IDENT {
				names = append(names, word)
			}
		}
	}
	scan(file.Funcs.Value)
	for _, k := range file.Kernels {
		scan(k.Body.Value)
		for _, c := range k.Consts {
			scan(c.Value.Value)
		}
		for _, name := range k.OwnTypes() {
			scan(name.Text)
		}
	}
	return names
}

// declaredNames has none for a method.
func declaredNames(decl ast.Decl) []*ast.Ident {
	var names []*ast.Ident
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			names = append(names, decl.Name)
		}
	case *ast.GenDecl:
		for _, s := range decl.Specs {
			switch s := s.(type) {
			case *ast.TypeSpec:
				names = append(names, s.Name)
			case *ast.ValueSpec:
				names = append(names, s.Names...)
			}
		}
	}
	return names
}

// reachable returns, in their order, the declarations that the names may lead to.
func (lib *Library) reachable(names []string) []*declaration {
	var found []*declaration
	seen, followed := map[*declaration]bool{}, map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if followed[queue[0]] {
			continue
		}
		followed[queue[0]] = true
		for _, d := range lib.byName[queue[0]] {
			if !seen[d] {
				seen[d], found, queue = true, append(found, d), append(queue, d.mentions...)
			}
		}
	}
	slices.SortFunc(found, func(a, b *declaration) int { return a.from - b.from })
	return found
}
