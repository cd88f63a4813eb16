package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"strings"
	"sync"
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
func isfinite[N number](x N) bool
func inf[F float]() F
func unlikely(c bool) bool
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
func reduce[V any](v, identity V, f func(V, V) V) V
func cumsum[N number](v N) N
func scan[V any](v, identity V, f func(V, V) V) V
func exscan[V any](v, identity V, f func(V, V) V) V
func dot[N number](a, b N) N
func transposed[N number](operand N) N
`

// builtinBase numbers the places in the built-ins apart from those in any spec.
const builtinBase = 1 << 30

type builtinPackage struct {
	*types.Package
	file    *ast.File
	info    *types.Info
	written map[types.Object]*ast.FuncDecl // those that have a body of their own
}

var builtins = sync.OnceValue(func() *builtinPackage {
	files := token.NewFileSet()
	files.AddFile("", builtinBase, 0)
	// A generic function must have a body.
	lines := strings.Split(builtinSource, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "func ") {
			lines[i] += " { panic(0) }"
		}
	}
	declarations := strings.Join(lines, "\n")
	b := &builtinPackage{info: newInfo(), written: map[types.Object]*ast.FuncDecl{}}
	var err error
	if b.file, err = parser.ParseFile(files, "", declarations+randomSource, parser.SkipObjectResolution); err != nil {
		panic(err)
	}
	if b.Package, err = (&types.Config{}).Check("builtin", files, []*ast.File{b.file}, b.info); err != nil {
		panic(err)
	}
	for _, decl := range b.file.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && int(decl.Pos()-b.file.FileStart) >= len(declarations) {
			b.written[b.info.Defs[decl.Name]] = decl
		}
	}
	return b
})

// addInfo lets the written built-ins be lowered as a spec's own functions are.
func (b *builtinPackage) addInfo(to *types.Info) {
	maps.Copy(to.Types, b.info.Types)
	maps.Copy(to.Defs, b.info.Defs)
	maps.Copy(to.Uses, b.info.Uses)
	maps.Copy(to.Instances, b.info.Instances)
}

func builtinFuncs() []types.Object {
	var funcs []types.Object
	for _, name := range builtins().Scope().Names() {
		if f, ok := builtins().Scope().Lookup(name).(*types.Func); ok && !strings.HasPrefix(name, "_") {
			funcs = append(funcs, f)
		}
	}
	return funcs
}
