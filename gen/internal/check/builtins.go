package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// builtinSource declares what a body may call beside Go's own min, max and len.
const builtinSource = `package builtin

type (
	float   interface{ ~float32 | ~float64 }
	integer interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
	}
	number interface{ float | integer }
)

func abs[N number](x N) N
func sqrt[F float](x F) F
func rsqrt[F float](x F) F
func exp[F float](x F) F
func exp2[F float](x F) F
func log[F float](x F) F
func log2[F float](x F) F
func pow[F float](x, y F) F
func sin[F float](x F) F
func cos[F float](x F) F
func tan[F float](x F) F
func tanh[F float](x F) F
func atan2[F float](y, x F) F
func erf[F float](x F) F
func floor[F float](x F) F
func ceil[F float](x F) F
func round[F float](x F) F
func trunc[F float](x F) F
func fma[F float](x, y, z F) F
func isnan[F float](x F) bool
func inf[F float]() F
func onesCount[I integer](x I) int
func leadingZeros[I integer](x I) int
func trailingZeros[I integer](x I) int
func float32bits(x float32) uint32
func float64bits(x float64) uint64
func float32frombits(x uint32) float32
func float64frombits(x uint64) float64
func where[V any](c bool, a, b V) V
func sorted[A any](array A) A
func index() int
func coord(axis int) int
func page() int

func sum[N number](v N) N
func minimum[N number](v N) N
func maximum[N number](v N) N
func argmin[N number](v N) int
func argmax[N number](v N) int
func fold[V any](v, identity V, f func(V, V) V) V
func cumsum[N number](v N) N
func scan[V any](v, identity V, f func(V, V) V) V
func exscan[V any](v, identity V, f func(V, V) V) V
func dot[N number](a, b N) N
`

var builtins = sync.OnceValue(func() *types.Package {
	files := token.NewFileSet()
	// A generic function must have a body.
	lines := strings.Split(builtinSource, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "func ") {
			lines[i] += " { panic(0) }"
		}
	}
	file, err := parser.ParseFile(files, "", strings.Join(lines, "\n"), parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	pkg, err := (&types.Config{}).Check("builtin", files, []*ast.File{file}, nil)
	if err != nil {
		panic(err)
	}
	return pkg
})

func builtinFuncs() []types.Object {
	var funcs []types.Object
	for _, name := range builtins().Scope().Names() {
		if f, ok := builtins().Scope().Lookup(name).(*types.Func); ok {
			funcs = append(funcs, f)
		}
	}
	return funcs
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
		if callee.Pkg() == builtins() {
			return callee.Name()
		}
	}
	return ""
}

// undefinedHint says what an undefined name may have been meant to be.
func undefinedHint(name string, declared []string) string {
	switch name {
	case "threadIdx", "blockIdx", "blockDim", "gridDim", "get_global_id":
		return "; the body runs once an item, whose number is index()"
	case "math", "bits":
		return "; sqrt, exp, onesCount and the like are built in, with no package name"
	case "float16", "bfloat16", "half":
		return "; 16-bit floats are storage, and the body computes in float32"
	case "float", "double":
		return "; write float32 or float64"
	case "T":
		return "; give the kernel a type, such as type: float32"
	}
	for _, f := range builtinFuncs() {
		declared = append(declared, f.Name())
	}
	return diag.NearMiss(name, append(declared, "min", "max", "len"))
}
