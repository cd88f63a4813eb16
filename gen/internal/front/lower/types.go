package lower

import (
	"go/ast"
	"go/types"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

const (
	maxScalars   = 4096 // distinct scalar members of one type, each array counted once
	maxTypeBytes = 1 << 40
)

// typeOf is the type of an expression, in the current instance of its function.
func (l *lowerer) typeOf(e ast.Expr) *ir.Type { return l.convertType(l.Info.TypeOf(e), e) }

func (l *lowerer) convertType(t types.Type, at ast.Node) *ir.Type {
	return l.convertIn(conversion{t, l.instanceOf}, at)
}

// convertIn drops names, which only the checker needs.
func (l *lowerer) convertIn(key conversion, at ast.Node) *ir.Type {
	t := key.of
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		return key.within.typeArgs[param]
	}
	if known := l.converted[key]; known != nil {
		return known
	}
	if named, ok := t.(*types.Named); ok && named.Obj() == check.Hidden("_pair") {
		return ir.ComplexOf(l.convertIn(conversion{named.TypeArgs().At(0), key.within}, at))
	}
	var converted *ir.Type
	switch shape := types.Default(t).Underlying().(type) {
	case *types.Basic:
		if scalar := ir.Predeclared(types.Typ[shape.Kind()].Name()); scalar != nil {
			return scalar
		}
	case *types.Array:
		converted = l.arrayOf(shape, key.within, at)
	case *types.Struct:
		converted = l.structOf(key, shape, at)
	case *types.Pointer:
		l.refuse(at, keptPointer)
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

func (l *lowerer) arrayOf(array *types.Array, within *instance, at ast.Node) *ir.Type {
	if array.Len() == 0 {
		l.refuse(at, "arrays of length 0 are not supported")
	}
	return l.types.Intern(ir.ArrayOf(l.Length(array), l.convertIn(conversion{array.Elem(), within}, at)))
}

func (l *lowerer) structOf(t conversion, shape *types.Struct, at ast.Node) *ir.Type {
	converted := check.NewStruct(t.of)
	for field := range shape.Fields() {
		converted.AddField(field.Name(), l.convertIn(conversion{field.Type(), t.within}, at))
	}
	return l.types.Intern(converted)
}

// intern is for the lowering's own types, which stay apart from the user's.
func (l *lowerer) intern(key string, t *ir.Type) *ir.Type {
	if l.made[key] == nil {
		l.made[key] = t
	}
	return l.made[key]
}

// spills reports whether values of the type live in scratch memory.
func (l *lowerer) spills(t *ir.Type) bool {
	if l.SpillAbove == 0 || t.IsScalar() {
		return false
	}
	bytes, fixed := t.Size().Constant()
	return !fixed || bytes > l.SpillAbove
}
