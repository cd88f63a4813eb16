package check

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Library is a spec's funcs. A body is checked with only the declarations
// that it reaches, since the others may need sizes that its kernel lacks.
type Library struct {
	text   spec.Text
	ops    flow.Ops
	byName map[string]*declaration
}

type declaration struct {
	from, to int // in the text
	mentions []string
}

// NewLibrary parses a spec's funcs. It returns nil if they have errors.
func NewLibrary(text spec.Text, ops flow.Ops) (*Library, diag.List) {
	var errs diag.List
	src := newSource(text.PosAt(0))
	start := src.text.Len()
	src.quote(text, 0, len(text.Value))
	_, file := src.parse(&errs)
	if file == nil {
		return nil, errs
	}
	refuse := func(node ast.Node, message string) { errs.Addf(src.pos(node), "%s", message) }
	lib := &Library{text: text, ops: ops, byName: map[string]*declaration{}}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv != nil {
				refuse(decl, "methods are not supported; write a function")
			} else if decl.Body == nil {
				refuse(decl, "the function has no body")
			}
		case *ast.GenDecl:
			switch decl.Tok {
			case token.IMPORT:
				refuse(decl, "imports are not supported; sqrt, exp and the like are built in")
			case token.VAR:
				refuse(decl, "package-level variables are not supported; use a constant or an argument")
			}
		}
		src.refuseOutsideSubset(decl, &errs)
		d := &declaration{offset(decl.Pos()) - start, min(offset(decl.End())-start, len(text.Value)), mentions(decl)}
		for _, name := range declaredNames(decl) {
			if lib.byName[name.Name] != nil && name.Name != "_" {
				refuse(name, name.Name+" is declared twice")
			}
			lib.byName[name.Name] = d
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return lib, nil
}

func declaredNames(decl ast.Decl) []*ast.Ident {
	var names []*ast.Ident
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		names = append(names, decl.Name)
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

func mentions(node ast.Node) []string {
	var names []string
	for n := range ast.Preorder(node) {
		if ident, ok := n.(*ast.Ident); ok && ident.Name != "_" {
			names = append(names, ident.Name)
		}
	}
	return names
}

// reachable returns, in their order, the declarations that the names may lead to.
func (lib *Library) reachable(names []string) []*declaration {
	var found []*declaration
	seen := map[*declaration]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if d := lib.byName[queue[0]]; d != nil && !seen[d] {
			seen[d] = true
			found = append(found, d)
			queue = append(queue, d.mentions...)
		}
	}
	slices.SortFunc(found, func(a, b *declaration) int { return a.from - b.from })
	return found
}
