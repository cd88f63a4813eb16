// Package check type-checks a body, with the funcs that it uses, as the Go
// that it is. It pieces a Go file together from the spec, runs go/types on it,
// and traces each error back to its place in the YAML.
package check

import (
	"errors"
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// Check checks one variant. It returns nil if there are errors.
func (lib *Library) Check(b Binding) (*Unit, diag.List) {
	names, errs := checkSyntax(b.Kernel)
	if len(errs) > 0 {
		return nil, errs
	}
	for _, name := range b.Kernel.OwnTypes() {
		names = append(names, name.Text)
	}
	used := lib.reachable(names)
	open := slices.DeleteFunc(slices.Clone(b.Kernel.Sizes), func(s spec.Size) bool { return b.Sizes[s.Name.Text] != 0 })
	attempt := func(sizes map[string]int64) (*Unit, diag.List) {
		u := &Unit{Binding: b, Ops: lib.ops, lib: lib, open: open, source: lib.assemble(b, sizes, used)}
		if errs := u.check(sizes); len(errs) > 0 {
			return nil, errs
		}
		return u, nil
	}
	if len(open) > 0 {
		return checkOpen(b, open, attempt)
	}
	return attempt(b.Sizes)
}

// checkSyntax parses the body and each const alone, so that none can reach
// outside its own place, and returns the names that they mention.
func checkSyntax(k *spec.Kernel) (names []string, errs diag.List) {
	parse := func(text spec.Text, before, after string) {
		src := enclose(text, before, after)
		_, file := src.parse(&errs)
		if file == nil {
			return
		}
		if len(file.Decls) > 1 {
			errs.Addf(src.place(offset(file.Decls[0].End())-1), "unexpected text after this point")
			return
		}
		refuseOutsideSubset(file, func(node ast.Node, message string) { errs.Addf(src.pos(node), "%s", message) })
		names = append(names, gofiles.Mentions(file.Decls[0])...)
	}
	for _, c := range k.Consts {
		parse(c.Value, "const _ = ", "")
	}
	parse(k.Body, "func _() {\n", "}")
	return names, errs
}

// assemble writes a variant as a Go file, whose last declaration is the body.
func (lib *Library) assemble(b Binding, sizes map[string]int64, used []*declaration) *source {
	k := b.Kernel
	src := newSource(k.Name.Pos)
	if b.Type != "" {
		src.printf(k.Name.Pos, "type T = %s\n", seenAs(b.Type))
	}
	for _, size := range k.Sizes {
		src.printf(size.Name.Pos, "const %s = %d\n", size.Name.Text, sizes[size.Name.Text])
	}
	for _, c := range k.Consts {
		src.printf(c.Name.Pos, "const %s = ", c.Name.Text)
		src.quote(c.Value, 0, len(c.Value.Value))
	}
	for _, d := range used {
		src.quote(lib.text, d.from, d.to)
	}
	src.printf(k.Name.Pos, "func _(")
	for _, arg := range k.Args {
		src.printf(arg.Pos, "%s ", arg.Name.Text)
		if arg.Slice && (arg.Mode == spec.Lookup || arg.Contended()) {
			src.printf(arg.Pos, "[]")
		}
		for _, dim := range b.SeenDims(arg) {
			length, _ := dim.Fold(sizes).Constant()
			src.printf(arg.Pos, "[%d]", length)
		}
		src.printf(arg.Pos, "%s, ", seenAs(b.ElementName(arg)))
	}
	src.printf(k.Body.PosAt(0), ") {\n")
	src.quote(k.Body, 0, len(k.Body.Value))
	src.printf(k.Body.PosAt(len(k.Body.Value)), "}\n")
	return src
}

func (u *Unit) check(sizes map[string]int64) diag.List {
	var errs diag.List
	for _, arg := range u.Kernel.Args {
		for _, dim := range arg.Dims {
			if length, ok := dim.Fold(sizes).Constant(); (!ok || length < 1) && !u.isLeftToLaunch(arg, dim) {
				errs.Addf(dim.Pos, "extent %s is %s, and must be at least 1", dim, dim.Fold(sizes))
			}
		}
	}
	if len(errs) > 0 {
		return errs
	}
	if u.files, u.file = u.source.parse(&errs); u.file == nil {
		return errs
	}
	u.Body = u.file.Decls[len(u.file.Decls)-1].(*ast.FuncDecl)
	found := u.typeCheck()
	for u.keyLiterals() || u.typeConstantCalls() {
		found = u.typeCheck()
	}
	u.Declare(u.file)
	if errs = u.reachOutside(); len(errs) > 0 {
		return errs // the spec's own may follow from these
	}
	return u.report(found)
}

// report words the errors of go/types for a kernel, and leaves out those in funcs that it does not use.
func (u *Unit) report(found []types.Error) (errs diag.List) {
	reached := u.reachedDecls()
	indexed, told := u.indexedElements(), map[ast.Expr]bool{}
	for _, e := range found {
		if errs.IsFull() {
			break
		}
		if i := slices.IndexFunc(indexed, func(x *ast.IndexExpr) bool { return x.Pos() <= e.Pos && e.Pos < x.End() }); i >= 0 {
			if name := indexed[i].X; !told[name] {
				told[name] = true
				errs.Addf(u.Pos(name), "%s is already this item's element; write %[1]s with no index", name)
			}
			continue
		}
		i := sort.Search(len(reached), func(i int) bool { return e.Pos <= reached[i].End() })
		if !strings.HasPrefix(e.Msg, "\t") && i < len(reached) && reached[i].Pos() <= e.Pos {
			errs.Addf(u.source.place(offset(e.Pos)), "%s", u.reword(e.Msg))
		}
	}
	return errs
}

func (u *Unit) typeCheck() []types.Error {
	u.Code = gofiles.NewCode()
	u.newPackage()
	var found []types.Error
	config := &types.Config{GoVersion: "go1.25", Sizes: types.SizesFor("gc", "amd64"), Error: func(err error) {
		var e types.Error
		if errors.As(err, &e) {
			found = append(found, e)
		}
	}}
	_ = types.NewChecker(config, u.files, u.pkg, u.Info).Files([]*ast.File{u.file}) // returns the first of found
	return found
}

func (u *Unit) topLevelNames() []string {
	var names []string
	for _, decl := range u.file.Decls {
		for _, name := range declaredNames(decl) {
			names = append(names, name.Name)
		}
	}
	return names
}

// reachedDecls leaves out the funcs that came in only because a variable shares their name.
func (u *Unit) reachedDecls() []ast.Decl {
	own := len(u.Kernel.Sizes) + len(u.Kernel.Consts)
	if u.Type != "" {
		own++
	}
	reached := append(slices.Clone(u.file.Decls[:own]), u.Body)
	owner, passesMethods := map[types.Object]ast.Decl{}, sync.OnceValue(u.passesMethods)
	for _, decl := range u.file.Decls[own : len(u.file.Decls)-1] {
		if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil {
			if owner[u.Info.Defs[method.Name]] = decl; passesMethods() {
				reached = append(reached, decl)
			}
		}
		for _, name := range declaredNames(decl) {
			owner[u.Info.Defs[name]] = decl
			if first := u.pkg.Scope().Lookup(name.Name); first != nil && first != u.Info.Defs[name] {
				reached = append(reached, decl) // it clashes with a size or a const
			}
		}
	}
	seen := map[ast.Decl]bool{}
	for i := 0; i < len(reached); i++ {
		for n := range ast.Preorder(reached[i]) {
			if ident, ok := n.(*ast.Ident); ok && u.Info.Uses[ident] != nil {
				if decl := owner[originOf(u.Info.Uses[ident])]; decl != nil && !seen[decl] {
					reached, seen[decl] = append(reached, decl), true
				}
			}
		}
	}
	slices.SortFunc(reached, func(a, b ast.Decl) int { return int(a.Pos() - b.Pos()) })
	return slices.Compact(reached)
}

// passesMethods reports whether generic code is instantiated that can call the methods of a type argument.
func (u *Unit) passesMethods() bool {
	for name := range u.Info.Instances {
		if generic, ok := u.Info.Uses[name].Type().(interface{ TypeParams() *types.TypeParamList }); ok {
			for param := range generic.TypeParams().TypeParams() {
				if HasMethods(param) {
					return true
				}
			}
		}
	}
	return false
}

// HasMethods reports whether the constraint of a type parameter asks for any.
func HasMethods(param *types.TypeParam) bool {
	constraint, ok := param.Underlying().(*types.Interface)
	return ok && constraint.NumMethods() > 0
}

func (u *Unit) reachedNodes() iter.Seq[ast.Node] {
	return ast.Preorder(&ast.File{Name: u.file.Name, Decls: u.reachedDecls()})
}
