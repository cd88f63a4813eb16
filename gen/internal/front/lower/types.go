package lower

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

const (
	maxScalars   = 4096 // distinct scalar members of one type, each array counted once
	maxTypeBytes = 1 << 40
)

// typeOf is the type of an expression, in the current instance of its function.
func (l *lowerer) typeOf(e ast.Expr) *ir.Type { return l.convertType(l.Info.TypeOf(e), e) }

// convertType drops names, which only the checker needs.
func (l *lowerer) convertType(t types.Type, at ast.Node) *ir.Type {
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		return l.instanceOf.typeArgs[param]
	}
	key := conversion{t, l.instanceOf}
	if known := l.converted[key]; known != nil {
		return known
	}
	var converted *ir.Type
	switch shape := types.Default(t).Underlying().(type) {
	case *types.Basic:
		if scalar := ir.Scalar(types.Typ[shape.Kind()].Name()); scalar != nil {
			return scalar
		}
	case *types.Array:
		converted = l.arrayOf(shape, at)
	case *types.Struct:
		converted = l.structOf(t, shape, at)
	case *types.Slice:
		l.refuse(at, "a whole buffer is not a value; index it, or take its len")
	case *types.Signature:
		l.refuse(at, "function values are not supported")
	case *types.Interface:
		l.refuse(at, "interface values are not supported")
	}
	if converted == nil {
		l.refuse(at, "type %s is not supported", t)
	}
	if converted.Scalars() > maxScalars {
		l.refuse(at, "the type has more than %d scalar fields", maxScalars)
	}
	if size := converted.Size(); len(size.Names()) == 0 {
		if bytes, ok := size.Constant(); !ok || bytes > maxTypeBytes {
			l.refuse(at, "the type is larger than 1 TiB")
		}
	}
	l.converted[key] = converted
	return converted
}

// A conversion is a type as it is meant in one instance of a generic function, or anywhere else.
type conversion struct {
	of     types.Type
	within *instance
}

func (l *lowerer) arrayOf(array *types.Array, at ast.Node) *ir.Type {
	if array.Len() == 0 {
		l.refuse(at, "arrays of length 0 are not supported")
	}
	length, elem := l.Length(array), l.convertType(array.Elem(), at)
	return l.intern(fmt.Sprintf("[%s]%p", length, elem), ir.ArrayOf(length, elem))
}

func (l *lowerer) structOf(t types.Type, shape *types.Struct, at ast.Node) *ir.Type {
	converted, key := ir.StructOf(""), []byte("struct")
	if named, ok := types.Unalias(t).(*types.Named); ok {
		converted.Name = named.Obj().Name()
	}
	for field := range shape.Fields() {
		if field.Name() == "_" {
			l.refuse(at, "blank fields are not supported")
		}
		fieldType := l.convertType(field.Type(), at)
		converted.Fields = append(converted.Fields, ir.Field{Name: field.Name(), Type: fieldType})
		key = fmt.Appendf(key, " %s %p", field.Name(), fieldType)
	}
	return l.intern(string(key), converted)
}

func (l *lowerer) intern(key string, t *ir.Type) *ir.Type {
	if l.types[key] == nil {
		l.types[key] = t
	}
	return l.types[key]
}

// spills reports whether values of the type live in scratch memory.
func (l *lowerer) spills(t *ir.Type) bool {
	if l.SpillAbove == 0 || t.IsScalar() {
		return false
	}
	bytes, fixed := t.Size().Constant()
	return !fixed || bytes > l.SpillAbove
}
