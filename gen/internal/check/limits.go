package check

import "go/ast"

const (
	maxCodeBytes = 512 << 10
	maxTypeParts = 50_000
)

// oversizedType finds a type whose members multiply past the limit, since go/types would visit them all.
func oversizedType(file *ast.File) (found ast.Node) {
	c := &partCounter{declared: map[string][]*ast.TypeSpec{}, parts: map[ast.Node]int{}}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			c.declared[spec.Name.Name] = append(c.declared[spec.Name.Name], spec)
		}
	}
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.TypeSpec, *ast.IndexExpr, *ast.IndexListExpr:
			if c.count(node) > maxTypeParts {
				return node
			}
		}
	}
	return nil
}

type partCounter struct {
	declared map[string][]*ast.TypeSpec
	parts    map[ast.Node]int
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
		for _, spec := range c.declared[node.Name] {
			parts = max(parts, c.count(spec))
		}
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
