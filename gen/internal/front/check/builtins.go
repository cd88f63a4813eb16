package check

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// written holds the built-in functions and packages that are written in the body language, so that all devices run one text.
//
//go:embed builtin
var written embed.FS

// givenPackages need no import in a body. A Go file can also import cmp, for its constraint.
var givenPackages = []string{"math", "math/bits", "math/cmplx"}

type builtinCode struct {
	gofiles.Code
	*types.Package
	packages  map[string]*types.Package // by their paths
	names     []string                  // of the functions that a body may call
	primitive *ast.File                 // declares ir.Builtins
	files     *token.FileSet
}

var builtins = sync.OnceValue(func() *builtinCode {
	b := &builtinCode{Code: gofiles.NewCode(), packages: map[string]*types.Package{}, files: token.NewFileSet()}
	b.files.AddFile("", gofiles.End, 0)
	declarations := "package builtin\n"
	for _, name := range slices.Sorted(maps.Keys(ir.Builtins)) {
		declarations += "func " + name + ir.Builtins[name].Signature + " { panic(0) }\n" // a generic function must have a body
	}
	b.primitive = b.parse("", declarations)
	b.Package = b.check("builtin", "builtin", b.primitive)
	for _, importPath := range append([]string{"cmp"}, givenPackages...) {
		b.packages[importPath] = b.check(importPath, "builtin/"+path.Base(importPath))
	}
	b.names = slices.DeleteFunc(b.Scope().Names(), func(name string) bool {
		_, isFunc := b.Scope().Lookup(name).(*types.Func)
		return !isFunc || strings.HasPrefix(name, "_")
	})
	return b
})

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func (b *builtinCode) parse(name, text string) *ast.File {
	return must(parser.ParseFile(b.files, name, text, parser.SkipObjectResolution))
}

// check reads the package in a folder, which sees all of package builtin.
func (b *builtinCode) check(importPath, folder string, given ...*ast.File) *types.Package {
	var files []*ast.File
	for _, name := range must(fs.Glob(written, folder+"/*.go.txt")) {
		files = append(files, b.parse(name, string(must(written.ReadFile(name)))))
	}
	pkg := types.NewPackage(importPath, path.Base(importPath))
	if b.Package != nil {
		for _, name := range b.Scope().Names() {
			pkg.Scope().Insert(b.Scope().Lookup(name))
		}
	}
	config := &types.Config{Sizes: types.SizesFor("gc", "amd64")}
	must(pkg, types.NewChecker(config, b.files, pkg, b.Info).Files(append(given, files...)))
	b.Declare(files...)
	return pkg
}
