package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// constraints are those of the signatures in ir.Builtins.
const constraints = `package builtin

type (
	float   interface{ ~float32 | ~float64 }
	integer interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
	}
	number interface{ float | integer }
	word   interface{ ~int32 | ~int64 | ~uint32 | ~uint64 }
)
`

// builtinBase numbers the places in the built-ins apart from those in any spec.
const builtinBase = 1 << 30

type builtinPackage struct {
	*types.Package
	file    *ast.File
	info    *types.Info
	names   []string                       // of the functions that a body may call
	written map[types.Object]*ast.FuncDecl // those that have a body of their own
}

var builtins = sync.OnceValue(func() *builtinPackage {
	files := token.NewFileSet()
	files.AddFile("", builtinBase, 0)
	declarations := constraints
	for _, name := range slices.Sorted(maps.Keys(ir.Builtins)) {
		declarations += "func " + name + ir.Builtins[name].Signature + " { panic(0) }\n" // a generic function must have a body
	}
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
	b.names = slices.DeleteFunc(b.Scope().Names(), func(name string) bool {
		_, isFunc := b.Scope().Lookup(name).(*types.Func)
		return !isFunc || strings.HasPrefix(name, "_")
	})
	return b
})
