package check

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
)

// A link is a declaration outside the spec, with the use that first led to it.
type link struct {
	decl ast.Node
	name string
	use  ast.Node
}

// IsInSpec reports whether a node is neither in a Go file nor in a built-in function.
func IsInSpec(node interface{ Pos() token.Pos }) bool { return node.Pos() < gofiles.Start }

// IsBuiltIn reports whether a node is in a built-in function or package.
func IsBuiltIn(node interface{ Pos() token.Pos }) bool { return node.Pos() >= gofiles.End }

// linkAround returns the declaration outside the spec that has a position.
func (u *Unit) linkAround(pos token.Pos) link {
	return u.links[slices.IndexFunc(u.links, func(l link) bool { return l.decl.Pos() <= pos && pos < l.decl.End() })]
}

func (u *Unit) place(pos token.Pos) diag.Pos {
	switch {
	case pos >= gofiles.End:
		return u.place(u.linkAround(pos).use.Pos())
	case pos >= gofiles.Start:
		return u.lib.goFiles.Pos(pos)
	}
	return u.source.place(offset(pos))
}

// Pos is a node's place in the spec or in a Go file. For a built-in function it is that of a use.
func (u *Unit) Pos(node ast.Node) diag.Pos { return u.place(node.Pos()) }

// Place is where a node of a Go file is, as a fault names it.
func (u *Unit) Place(node ast.Node) diag.Pos { return u.lib.goFiles.Place(node.Pos()) }

// Refuse adds an error. One in a Go file tells how the kernel gets there.
func (u *Unit) Refuse(errs *diag.List, node ast.Node, message string) {
	u.refuseAt(errs, node.Pos(), message)
}

func (u *Unit) refuseAt(errs *diag.List, pos token.Pos, message string) {
	var chain []string
	start := pos
	for ; start >= gofiles.Start; start = u.linkAround(start).use.Pos() {
		if start < gofiles.End {
			chain = slices.Insert(chain, 0, u.linkAround(start).name)
		}
	}
	if chain != nil {
		message += fmt.Sprintf(" (reached from %s by %s)", u.place(start), strings.Join(chain, " -> "))
	}
	errs.Addf(u.place(pos), "%s", message)
}

// Reach takes in the declaration of an object that some code uses, and all that this uses in turn, as far as
// they lie outside the spec. It returns what keeps a kernel from having them.
func (u *Unit) Reach(object types.Object, use ast.Node) (errs diag.List) {
	next := len(u.links)
	for u.link(object, use, &errs); next < len(u.links); next++ {
		decl := u.links[next].decl
		if !IsBuiltIn(decl) && !u.fitsSubset(decl, &errs) {
			continue
		}
		u.linkUses(decl, func(object types.Object, use ast.Node) { u.link(object, use, &errs) })
	}
	return errs
}

func (u *Unit) linkUses(root ast.Node, link func(types.Object, ast.Node)) {
	for node := range ast.Preorder(root) {
		if name, ok := node.(*ast.Ident); ok && u.Info.Uses[name] != nil {
			link(u.Info.Uses[name], name)
		}
	}
}

func originOf(object types.Object) types.Object {
	if function, ok := object.(*types.Func); ok {
		return function.Origin()
	}
	return object
}

func (u *Unit) link(object types.Object, use ast.Node, errs *diag.List) {
	if object = originOf(object); IsInSpec(object) || u.Decls[object] != nil {
		return
	}
	code := builtins().Code
	if !IsBuiltIn(object) {
		code = u.lib.goFiles.Code
	}
	decl := code.Decls[object]
	switch object := object.(type) {
	case *types.PkgName:
		if !u.lib.goFiles.Has(object.Imported()) {
			u.Refuse(errs, use, "package "+object.Imported().Path()+" "+unavailable)
		}
	case *types.Const:
		if isValid(object.Type()) && object.Val().Kind() != constant.Unknown {
			return // its value is all that counts
		}
	case *types.Var:
		if problem := u.tableProblem(object, decl); problem != "" {
			u.Refuse(errs, use, notATable(object, problem))
			return
		}
	}
	if decl != nil {
		u.Adopt(code, decl)
		u.links = append(u.links, link{decl, chainName(object), use})
	}
}

const unavailable = "cannot be used in a kernel, which has only math, math/bits, math/cmplx and the packages of its own module or workspace"

func isValid(t types.Type) bool { return t.Underlying() != types.Typ[types.Invalid] }

// chainName puts a method's type before it.
func chainName(object types.Object) string {
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		if named, ok := types.Unalias(Pointee(method.Signature().Recv().Type())).(*types.Named); ok {
			return named.Obj().Name() + "." + object.Name()
		}
	}
	return object.Name()
}

// Pointee is what a pointer type leads to. Any other type it returns as it is.
func Pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// fitsSubset reports whether a declaration of a Go file is free of mistakes, and has only what a kernel can.
func (u *Unit) fitsSubset(decl ast.Node, errs *diag.List) bool {
	before := len(*errs)
	u.linkUses(decl, func(object types.Object, use ast.Node) {
		if _, isPackage := object.(*types.PkgName); isPackage { // what follows from a missing one would hide the cause
			u.link(object, use, errs)
		}
	})
	if len(*errs) == before {
		refuseOutsideSubset(decl, func(node ast.Node, message string) { u.Refuse(errs, node, message) })
	}
	if len(*errs) == before {
		for _, e := range u.lib.goFiles.ErrorsIn(decl) {
			u.refuseAt(errs, e.Pos, oneLine(e.Msg))
		}
	}
	return len(*errs) == before
}

// tableProblem says why a variable of a package is no table. It is empty for any other variable.
func (u *Unit) tableProblem(v *types.Var, decl ast.Node) string {
	if decl == nil || IsBuiltIn(v) {
		return ""
	}
	if _, isArray := v.Type().Underlying().(*types.Array); !isArray && isValid(v.Type()) {
		return "it is no array; make it a constant or an argument"
	} else if _, isLiteral := ast.Unparen(initialValue(v, decl)).(*ast.CompositeLit); !isLiteral {
		return "its value is no literal; write the elements out, or make it an argument"
	} else if IsInSpec(v) {
		return ""
	}
	return u.lib.goFiles.MayChange(v)
}

func notATable(v *types.Var, problem string) string {
	return fmt.Sprintf("a kernel can use a package-level variable only as a table of constants, and %s is none: %s", v.Name(), problem)
}

func initialValue(v types.Object, decl ast.Node) ast.Expr {
	values := decl.(*ast.ValueSpec)
	if len(values.Values) != len(values.Names) {
		return nil
	}
	return values.Values[slices.IndexFunc(values.Names, func(name *ast.Ident) bool { return name.Pos() == v.Pos() })]
}

// Table returns the literal of a package-level variable, or nil for any other object.
func (u *Unit) Table(object types.Object) ast.Expr {
	if _, isVariable := object.(*types.Var); !isVariable || u.Decls[object] == nil {
		return nil
	}
	return initialValue(object, u.Decls[object])
}

// Func returns the declaration of a function or method that has been reached, or nil.
func (u *Unit) Func(object types.Object) *ast.FuncDecl {
	decl, _ := u.Decls[originOf(object)].(*ast.FuncDecl)
	return decl
}

// Hidden returns one of the built-in functions and types whose names start with _.
func Hidden(name string) types.Object { return builtins().Scope().Lookup(name) }

// reachOutside follows all that the spec's own code uses.
func (u *Unit) reachOutside() (errs diag.List) {
	for _, decl := range u.reachedDecls() {
		u.linkUses(decl, func(object types.Object, use ast.Node) {
			if v, ok := object.(*types.Var); !ok || !IsInSpec(v) {
				errs = append(errs, u.Reach(object, use)...)
			} else if problem := u.tableProblem(v, u.Decls[v]); problem != "" {
				u.Refuse(&errs, use, notATable(v, problem))
			}
		})
	}
	return errs
}
