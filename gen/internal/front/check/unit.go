package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"math"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Binding picks one variant of a kernel.
type Binding struct {
	Kernel *spec.Kernel
	Type   string           // what T is
	Sizes  map[string]int64 // a size that is missing stays open over its range
	// ByElement says that the body sees each in, out and inout array as one scalar.
	ByElement bool
}

// Stored is the type of an argument's elements.
func (b Binding) Stored(arg spec.Arg) *ir.Type {
	if arg.Elem == "T" {
		return ir.Scalar(b.Type)
	}
	return ir.Scalar(arg.Elem)
}

// SeenDims are the extents of the array that the body sees for an argument.
func (b Binding) SeenDims(arg spec.Arg) []spec.Expr {
	if b.ByElement && (arg.Mode == spec.In || arg.Mode == spec.Out || arg.Mode == spec.InOut) {
		return nil
	}
	return arg.Dims
}

// Extent puts bounds on a formula over the sizes.
func (b Binding) Extent(f *formula.Formula) ir.Extent {
	f = f.Fold(b.Sizes)
	if n, ok := f.Constant(); ok {
		return ir.Extent{Formula: f, Min: n, Max: n}
	}
	if size := b.Kernel.Size(f.String()); size != nil {
		return ir.Extent{Formula: f, Min: size.Min, Max: size.Max}
	}
	return ir.Extent{Formula: f, Min: math.MinInt64, Max: math.MaxInt64}
}

// A Unit is a body that has passed the check.
type Unit struct {
	Binding
	Ops  flow.Ops // for messages
	Info *types.Info
	Body *ast.FuncDecl // its parameters are the kernel's arguments

	source *source
	files  *token.FileSet
	file   *ast.File
	pkg    *types.Package
	open   []spec.Size
	funcs  map[types.Object]*ast.FuncDecl
	constants
}

// Pos is a node's place in the spec.
func (u *Unit) Pos(node ast.Node) diag.Pos { return u.source.place(offset(node.Pos())) }

// Roots hold the body and all that it may call.
func (u *Unit) Roots() []ast.Node { return []ast.Node{u.file, builtins().file} }

// Used returns what a name in one of the Roots refers to, or nil.
func (u *Unit) Used(name *ast.Ident) types.Object {
	if object := u.Info.Uses[name]; object != nil {
		return object
	}
	return builtins().info.Uses[name]
}

// IsInSpec is false within a built-in function.
func (u *Unit) IsInSpec(node ast.Node) bool { return node.Pos() < builtinBase }

// Func returns the declaration of a function that is written in the body language, or nil.
func (u *Unit) Func(f types.Object) *ast.FuncDecl {
	if u.funcs == nil {
		u.funcs = maps.Clone(builtins().written)
		builtins().addInfo(u.Info)
		for _, decl := range u.file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && u.Info.Defs[decl.Name] != nil {
				u.funcs[u.Info.Defs[decl.Name]] = decl
			}
		}
	}
	return u.funcs[f]
}

// Callee returns the name of the function in a call, with what it refers to.
func (u *Unit) Callee(fun ast.Expr) (*ast.Ident, types.Object) {
	switch fun := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return fun, u.Info.Uses[fun]
	case *ast.IndexExpr:
		return u.Callee(fun.X)
	case *ast.IndexListExpr:
		return u.Callee(fun.X)
	}
	return nil, nil
}

// Builtin returns the name of the built-in function that is called, ours or Go's, if one is.
func (u *Unit) Builtin(call *ast.CallExpr) string {
	switch _, callee := u.Callee(call.Fun); callee := callee.(type) {
	case *types.Builtin:
		return callee.Name()
	case *types.Func:
		if callee.Pkg() == builtins().Package && builtins().written[callee] == nil {
			return callee.Name()
		}
	}
	return ""
}
