package check

import (
	"fmt"
	"go/ast"
)

const (
	maxCodeBytes = 512 << 10
	maxTypeParts = 50_000
	maxAllParts  = 4 * maxTypeParts // of all declared types together
)

// oversizedType finds a type whose members multiply past the limit, since go/types would visit them all.
func oversizedType(file *ast.File) (found ast.Node, problem string) {
	c := &partCounter{declared: map[string][]*ast.TypeSpec{}, parts: map[ast.Node]int{}, byName: map[string]int{}}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			c.declared[spec.Name.Name] = append(c.declared[spec.Name.Name], spec)
		}
	}
	all := 0
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.TypeSpec, *ast.IndexExpr, *ast.IndexListExpr:
			if c.count(node) > maxTypeParts {
				return node, fmt.Sprintf("the type has more than %d parts", maxTypeParts)
			}
		}
		if _, declared := node.(*ast.TypeSpec); declared {
			if all += c.count(node); all > maxAllParts {
				return node, fmt.Sprintf("the types up to this one have more than %d parts together", maxAllParts)
			}
		}
	}
	return nil, ""
}

type partCounter struct {
	declared map[string][]*ast.TypeSpec
	parts    map[ast.Node]int
	byName   map[string]int
}

// count errs on the high side: a name is the largest type so named, and every member of a
// generic type is its largest argument.
func (c *partCounter) count(node ast.Node) int {
	if parts, ok := c.parts[node]; ok {
		return parts
	}
	c.parts[node] = 1 // if it holds itself, go/types says so
	parts := 1
	instance := func(generic ast.Expr, arguments ...ast.Expr) {
		if name, ok := generic.(*ast.Ident); ok && c.declared[name.Name] != nil {
			for _, argument := range arguments {
				parts = max(parts, c.count(name)*c.count(argument))
			}
		}
	}
	switch node := node.(type) {
	case *ast.Ident:
		if _, counted := c.byName[node.Name]; !counted {
			for _, spec := range c.declared[node.Name] {
				parts = max(parts, c.count(spec))
			}
			c.byName[node.Name] = parts
		}
		parts = c.byName[node.Name]
	case *ast.TypeSpec:
		parts = c.count(node.Type)
	case *ast.ParenExpr:
		parts = c.count(node.X)
	case *ast.ArrayType:
		parts = c.count(node.Elt)
	case *ast.StructType:
		for _, field := range node.Fields.List {
			parts += max(1, len(field.Names)) * c.count(field.Type)
		}
	case *ast.IndexExpr:
		instance(node.X, node.Index)
	case *ast.IndexListExpr:
		instance(node.X, node.Indices...)
	}
	c.parts[node] = min(parts, maxTypeParts+1)
	return c.parts[node]
}
