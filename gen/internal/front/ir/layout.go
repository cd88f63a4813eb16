package ir

import (
	"fmt"
	"go/ast"
	"go/parser"
	"strconv"
	"strings"
	"sync"
)

// Layout spells a stored type as Go does, with no names of types but the predeclared ones.
func (t *Type) Layout() string {
	switch {
	case t.IsScalar() || t.IsComplex():
		return t.Name
	case t.Kind == Array:
		return fmt.Sprintf("[%d]%s", t.Count(), t.Elem.Layout())
	}
	var fields []string
	for _, field := range t.Fields {
		if field.Blank {
			field.Name = "_"
		}
		fields = append(fields, field.Name+" "+field.Type.Layout())
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

var layouts sync.Map // of types, by their Layout

// FromLayout undoes Layout, whose text it must be given.
func FromLayout(text string) *Type {
	if t := Predeclared(text); t != nil {
		return t
	}
	known, ok := layouts.Load(text)
	if !ok {
		e, err := parser.ParseExpr(text)
		if err != nil {
			panic(fmt.Errorf("layout %.200q: %w", text, err))
		}
		known, _ = layouts.LoadOrStore(text, fromSyntax(e))
	}
	return known.(*Type)
}

func fromSyntax(e ast.Expr) *Type {
	switch e := e.(type) {
	case *ast.ArrayType:
		length, _ := strconv.ParseInt(e.Len.(*ast.BasicLit).Value, 10, 64)
		return ArrayOf(Fixed(length), fromSyntax(e.Elt)).LaidOut()
	case *ast.StructType:
		t := StructOf("")
		for _, field := range e.Fields.List {
			t.AddField(field.Names[0].Name, fromSyntax(field.Type))
		}
		return t.LaidOut()
	}
	return Predeclared(e.(*ast.Ident).Name)
}
