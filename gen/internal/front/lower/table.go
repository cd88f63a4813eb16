package lower

import (
	"go/ast"
	"go/types"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// maxTableBytes is the constant memory that every OpenCL device has.
const maxTableBytes = 64 << 10

// table lowers a package-level variable, the first time that it is met.
func (l *lowerer) table(object types.Object, use ast.Node) *ir.Table {
	if known := l.tables[object]; known != nil {
		return known
	}
	t := l.convertIn(conversion{of: object.Type()}, use)
	bytes, fixed := t.Size().Constant()
	if !fixed {
		l.refuse(use, "the length of the table %s depends on a size that has a range; give that size as a list", object.Name())
	} else if l.tableBytes += bytes; l.tableBytes > maxTableBytes {
		l.refuse(use, "with %s the kernel's tables take %d bytes, and the limit is %d; make it a lookup", object.Name(), l.tableBytes, maxTableBytes)
	}
	table := l.tablePart(t, l.Table(object)).(*ir.Table)
	table.Name, l.tables[object] = object.Name(), table
	return table
}

// tablePart takes nil for a zero.
func (l *lowerer) tablePart(t *ir.Type, e ast.Expr) ir.Expr {
	literal, _ := ast.Unparen(e).(*ast.CompositeLit)
	switch isConstant := e != nil && l.Info.Types[e].Value != nil && !l.IsOpen(e); {
	case isConstant && t.IsComplex():
		re, im := complexParts(t, l.Info.Types[e].Value)
		return &ir.Table{Of: t, Parts: []ir.Expr{re, im}}
	case isConstant:
		return l.constantAs(t, e)
	case e == nil && t.IsScalar():
		return ir.Zero(t)
	case e != nil && literal == nil:
		l.refuse(e, "an element of a table must be a constant; pass any other values as an argument")
	}
	written := make([]ast.Expr, max(int64(len(t.Fields)), t.Len.Max))
	if literal != nil {
		l.forElements(literal, t, func(at int64, element ast.Expr) { written[at] = element })
	}
	table := &ir.Table{Of: t}
	for i, element := range written {
		part, _ := t.Part(i)
		table.Parts = append(table.Parts, l.tablePart(part, element))
	}
	return table
}
