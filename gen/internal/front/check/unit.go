package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Binding picks one variant of a kernel.
type Binding struct {
	Kernel *spec.Kernel
	Type   string           // what T is
	Sizes  map[string]int64 // a size that is missing stays open over its range
	// Records are the kernel's element types that Go code declares.
	Records Records
	// ByElement says that the body sees each in, out and inout array as one scalar.
	ByElement bool
	// Selects says that it sees each result so.
	Selects bool
}

// Stored is the type of an argument's elements.
func (b Binding) Stored(arg spec.Arg) *ir.Type { return b.Records.Type(b.ElementName(arg)) }

// ElementName is that type as the spec writes it.
func (b Binding) ElementName(arg spec.Arg) string {
	if arg.Elem == "T" {
		return b.Type
	}
	return arg.Elem
}

// seenAs names the type in which a body sees the elements of a type.
func seenAs(name string) string {
	if t := ir.Predeclared(name); t != nil {
		return t.Computed().Name
	}
	return name
}

// SeenDims are the extents of the array that the body sees for an argument.
func (b Binding) SeenDims(arg spec.Arg) []spec.Expr {
	if b.Selects && arg.Result() || b.ByElement && (arg.Mode == spec.In || arg.Mode == spec.Out || arg.Mode == spec.InOut) {
		return nil
	}
	return arg.Dims
}

// isLeftToLaunch reports whether an extent may be below 1 for some values, which the launch then judges:
// it names an argument, or is a quotient such as K/G in a matrix that the body sees by element.
func (b Binding) isLeftToLaunch(arg spec.Arg, extent spec.Expr) bool {
	op, _ := extent.Parts()
	return b.Kernel.Varies(extent.Formula) || op == "/" && len(arg.Dims) == 2 && b.SeenDims(arg) == nil
}

// Extent puts bounds on a formula over the sizes.
func (b Binding) Extent(f *formula.Formula) ir.Extent {
	f = f.Fold(b.Sizes)
	if n, ok := f.Constant(); ok {
		return ir.Fixed(n)
	}
	if size := b.Kernel.Size(f.String()); size != nil {
		return ir.Extent{Formula: f, Min: size.Min, Max: size.Max}
	}
	return ir.Extent{Formula: f, Min: math.MinInt64, Max: math.MaxInt64}
}

// A Unit is a body that has passed the check.
type Unit struct {
	Binding
	gofiles.Code               // of the spec, and of all else that it reaches
	Ops          flow.Ops      // for messages
	Body         *ast.FuncDecl // its parameters are the kernel's arguments

	lib     *Library
	links   []link
	unnamed []types.Type

	source *source
	files  *token.FileSet
	file   *ast.File
	pkg    *types.Package
	open   []spec.Size
	constants
}

// Callee returns the name of the function in a call, with what it refers to.
func (u *Unit) Callee(fun ast.Expr) (*ast.Ident, types.Object) {
	switch fun := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return fun, u.Info.Uses[fun]
	case *ast.SelectorExpr:
		return u.Callee(fun.Sel)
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
		if file := builtins().primitive; file.Pos() <= callee.Pos() && callee.Pos() < file.End() {
			return callee.Name()
		}
	}
	return ""
}
