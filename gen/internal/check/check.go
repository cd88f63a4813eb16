// Package check type-checks a body, with the funcs that it uses, as the Go
// that it is.
package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/spec"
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

// A Unit is a body that has passed the check.
type Unit struct {
	Binding
	Info *types.Info
	Body *ast.FuncDecl // its parameters are the kernel's arguments

	source  *source
	files   *token.FileSet
	file    *ast.File
	pkg     *types.Package
	open    []spec.Size
	lengths map[int64]ir.Extent         // the open extents, by the value that the check saw
	consts  map[types.Object]constValue // how each constant is defined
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
	if decl := builtins().written[f]; decl != nil {
		builtins().addInfo(u.Info)
		return decl
	}
	for _, decl := range u.file.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && f != nil && u.Info.Defs[decl.Name] == f {
			return decl
		}
	}
	return nil
}

// Check checks one variant. It returns nil if there are errors.
func (lib *Library) Check(b Binding) (*Unit, diag.List) {
	names, errs := checkSyntax(b.Kernel)
	if len(errs) > 0 {
		return nil, errs
	}
	used := lib.reachable(names)
	open := slices.DeleteFunc(slices.Clone(b.Kernel.Sizes), func(s spec.Size) bool { return b.Sizes[s.Name.Text] != 0 })
	attempt := func(sizes map[string]int64) (*Unit, diag.List) {
		u := &Unit{Binding: b, open: open, source: lib.assemble(b, sizes, used)}
		return u, u.check(sizes)
	}
	if len(open) > 0 {
		return checkOpen(b, open, attempt)
	}
	u, errs := attempt(b.Sizes)
	if len(errs) > 0 {
		return nil, errs
	}
	return u, nil
}

// checkSyntax parses the body and each const alone, so that none can reach
// outside its own place, and returns the names that they mention.
func checkSyntax(k *spec.Kernel) (names []string, errs diag.List) {
	parse := func(text spec.Text, before, after string) {
		src := newSource(text.PosAt(0))
		src.printf(text.PosAt(0), "%s", before)
		src.quote(text, 0, len(text.Value))
		src.printf(text.PosAt(len(text.Value)), "%s", after)
		_, file := src.parse(&errs)
		if file == nil {
			return
		}
		if len(file.Decls) > 1 {
			errs.Addf(src.place(offset(file.Decls[0].End())-1), "unexpected text after this point")
			return
		}
		refuseOutsideSubset(file, func(node ast.Node, message string) {
			errs.Addf(src.place(offset(node.Pos())), "%s", message)
		})
		names = append(names, mentions(file.Decls[0])...)
	}
	for _, c := range k.Consts {
		parse(c.Value, "const _ = ", "")
	}
	parse(k.Body, "func _() {\n", "}")
	return names, errs
}

func (lib *Library) assemble(b Binding, sizes map[string]int64, used []*declaration) *source {
	k := b.Kernel
	src := newSource(k.Name.Pos)
	if b.Type != "" {
		src.printf(k.Name.Pos, "type T = %s\n", ir.Scalar(b.Type).Computed().Name)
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
		src.printf(arg.Pos, "%s, ", b.Stored(arg).Computed().Name)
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
			if length, ok := dim.Fold(sizes).Constant(); (!ok || length < 1) && !u.Kernel.Varies(dim.Formula) {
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
	for u.typeConstantCalls() {
		found = u.typeCheck()
	}
	reached := u.reachedDecls()
	indexed, told := u.indexedElements(), map[ast.Expr]bool{}
	for _, e := range found {
		if i := slices.IndexFunc(indexed, func(x *ast.IndexExpr) bool { return x.Pos() <= e.Pos && e.Pos < x.End() }); i >= 0 {
			if name := indexed[i].X; !errs.IsFull() && !told[name] {
				told[name] = true
				errs.Addf(u.Pos(name), "%s is already this item's element; write %[1]s with no index", name)
			}
			continue
		}
		inside := func(decl ast.Decl) bool { return decl.Pos() <= e.Pos && e.Pos <= decl.End() }
		if !errs.IsFull() && !strings.HasPrefix(e.Msg, "\t") && slices.ContainsFunc(reached, inside) {
			errs.Addf(u.source.place(offset(e.Pos)), "%s", u.reword(e.Msg))
		}
	}
	return errs
}

func newInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Instances:  map[*ast.Ident]types.Instance{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
}

func (u *Unit) typeCheck() []types.Error {
	u.pkg = types.NewPackage("kernel", "kernel")
	declared := u.topLevelNames()
	for _, f := range builtinFuncs() {
		if !slices.Contains(declared, f.Name()) {
			u.pkg.Scope().Insert(f)
		}
	}
	u.Info = newInfo()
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
	owner := map[types.Object]ast.Decl{}
	for _, decl := range u.file.Decls[own : len(u.file.Decls)-1] {
		for _, name := range declaredNames(decl) {
			owner[u.Info.Defs[name]] = decl
			if first := u.pkg.Scope().Lookup(name.Name); first != nil && first != u.Info.Defs[name] {
				reached = append(reached, decl) // it clashes with a size or a const
			}
		}
	}
	for i := 0; i < len(reached); i++ {
		ast.Inspect(reached[i], func(n ast.Node) bool {
			if ident, ok := n.(*ast.Ident); ok && u.Info.Uses[ident] != nil {
				if decl := owner[u.Info.Uses[ident]]; decl != nil && !slices.Contains(reached, decl) {
					reached = append(reached, decl)
				}
			}
			return true
		})
	}
	return reached
}

var (
	undefined  = regexp.MustCompile(`^undefined: (\S+)$`)
	continued  = regexp.MustCompile(`\n\s*`)
	typeSet    = regexp.MustCompile(`(does not satisfy) builtin\.(float|integer|number).*`)
	declaredAt = regexp.MustCompile(` \(declared at [^)]*\)`)
)

// reword fits a message of go/types to one line and to a kernel.
func (u *Unit) reword(message string) string {
	if match := undefined.FindStringSubmatch(message); match != nil {
		names := u.topLevelNames()
		for _, arg := range u.Kernel.Args {
			names = append(names, arg.Name.Text)
		}
		return message + undefinedHint(match[1], names)
	}
	if name, ok := strings.CutSuffix(message, " (built-in) must be called"); ok {
		return name + " is built in, and cannot be passed; wrap it in a function under funcs"
	}
	message = declaredAt.ReplaceAllString(continued.ReplaceAllString(message, "; "), "")
	return typeSet.ReplaceAllString(message, "is no $2 type, which this function needs")
}

// describe names a set of sizes, for a message.
func describe(open []spec.Size, values map[string]int64) string {
	parts := make([]string, len(open))
	for i, size := range open {
		parts[i] = fmt.Sprintf("%s = %d", size.Name.Text, values[size.Name.Text])
	}
	return strings.Join(parts, ", ")
}
