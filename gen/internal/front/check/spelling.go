package check

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A Spelling is what generated Go needs in order to name a type.
type Spelling struct {
	Go           string
	Imports      map[string]string // paths, by the names that Go and the Declarations use
	Declarations []Declaration     // of the types under funcs
	Members      []Member          // as far as the package can see them
}

// A Declaration is a type's name, and all that follows the word type.
type Declaration struct {
	Name, Text string
	Pos        diag.Pos
}

// A Member is a part of a type, or all of it.
type Member struct {
	Path   string // such as .Position.X or [0]
	Offset int64  // of a field within its own struct, or else -1
	Length int64  // if it is an array
	Basic  string // its underlying type, if that is predeclared
}

// generatedNames are those that generated code may import.
var generatedNames = strings.Fields("atomic bits builtin gpu launch math unsafe")

// spell takes a type as an argument names it. It changes the unit's syntax.
func (u *Unit) spell(written ast.Expr) Spelling {
	s := Spelling{Imports: map[string]string{}, Members: u.members(u.Info.TypeOf(written), Member{Offset: -1})}
	var declared []*ast.TypeSpec
	text := func(root ast.Node) string {
		ast.Inspect(root, func(node ast.Node) bool {
			if array, ok := node.(*ast.ArrayType); ok { // its length may name a const, which is not generated
				array.Len = &ast.BasicLit{Kind: token.INT, Value: fmt.Sprint(u.Info.TypeOf(array).(*types.Array).Len())}
			}
			name, _ := node.(*ast.Ident)
			switch object := u.Info.Uses[name].(type) {
			case *types.PkgName:
				if slices.Contains(generatedNames, name.Name) || types.Universe.Lookup(name.Name) != nil {
					name.Name += "pkg"
				}
				s.Imports[name.Name] = object.Imported().Path()
			case *types.TypeName:
				if decl, ok := u.Decls[object].(*ast.TypeSpec); ok && IsInSpec(decl) && !slices.Contains(declared, decl) {
					declared = append(declared, decl)
				}
			}
			return true
		})
		var out strings.Builder
		_ = format.Node(&out, token.NewFileSet(), root) // it has parsed, so it prints
		return out.String()
	}
	s.Go = text(written)
	for i := 0; i < len(declared); i++ { //nolint:intrange // text adds the types that each one uses
		s.Declarations = append(s.Declarations, Declaration{declared[i].Name.Name, text(declared[i]), u.Pos(declared[i])})
	}
	return s
}

func (u *Unit) members(t types.Type, whole Member) (parts []Member) {
	switch shape := t.Underlying().(type) {
	case *types.Basic:
		whole.Basic = shape.Name()
	case *types.Array:
		whole.Length, parts = shape.Len(), u.members(shape.Elem(), Member{Path: whole.Path + "[0]", Offset: -1})
	case *types.Struct:
		fields := slices.Collect(shape.Fields())
		for i, offset := range types.SizesFor("gc", "amd64").Offsetsof(fields) {
			if field := fields[i]; field.Name() != "_" && (field.Exported() || field.Pkg().Path() == u.pkg.Path()) {
				parts = append(parts, u.members(field.Type(), Member{Path: whole.Path + "." + field.Name(), Offset: offset})...)
			}
		}
	}
	return append([]Member{whole}, parts...)
}
