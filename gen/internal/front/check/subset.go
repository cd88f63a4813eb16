package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// maxDepth bounds nesting, which later stages and the device compilers recurse over.
const maxDepth = 250

// refuseOutsideSubset names each construct that a kernel cannot have.
func refuseOutsideSubset(root ast.Node, refuse func(ast.Node, string)) {
	ast.PreorderStack(root, nil, func(node ast.Node, ancestors []ast.Node) bool {
		switch _, isConstraint := node.(*ast.InterfaceType); {
		case isConstraint || isTag(node, ancestors) || isMessage(node, ancestors):
		case unsupported(node) != "" && !isSliceParameter(node, ancestors):
			refuse(node, unsupported(node))
		case keptPointer(node, ancestors) != "":
			refuse(node, keptPointer(node, ancestors))
		case len(ancestors) == maxDepth:
			refuse(node, fmt.Sprintf("the code is nested more than %d deep; split the expression or statement", maxDepth))
		default:
			return true
		}
		return false
	})
}

// fieldAround returns the field, parameter or result whose type or tag a node is, with its list and what has that list.
func fieldAround(ancestors []ast.Node) (field *ast.Field, list, owner ast.Node) {
	if n := len(ancestors); n >= 3 {
		field, _ = ancestors[n-1].(*ast.Field)
		return field, ancestors[n-2], ancestors[n-3]
	}
	return nil, nil, nil
}

func isTag(node ast.Node, ancestors []ast.Node) bool {
	field, _, _ := fieldAround(ancestors)
	return field != nil && node == field.Tag
}

// isMessage reports whether a node is a literal that panic or println is given.
func isMessage(node ast.Node, ancestors []ast.Node) bool {
	if _, ok := node.(*ast.BasicLit); !ok {
		return false
	}
	call, ok := ancestors[len(ancestors)-1].(*ast.CallExpr)
	return ok && (types.ExprString(call.Fun) == "panic" || types.ExprString(call.Fun) == "println")
}

func isSliceParameter(node ast.Node, ancestors []ast.Node) bool {
	field, list, owner := fieldAround(ancestors)
	function, _ := owner.(*ast.FuncType)
	_, isSlice := node.(*ast.ArrayType)
	return isSlice && field != nil && function != nil && list == function.Params
}

// PointerRule is why a pointer is refused.
const PointerRule = "a pointer can only be a receiver or a parameter"

// keptPointer refuses a pointer as the type of a field or a result.
func keptPointer(node ast.Node, ancestors []ast.Node) string {
	field, list, owner := fieldAround(ancestors)
	if _, isPointer := node.(*ast.StarExpr); !isPointer || field == nil {
		return ""
	}
	if function, ok := owner.(*ast.FuncType); ok && list == function.Results {
		return PointerRule + ", and cannot be returned"
	} else if _, ok := owner.(*ast.StructType); ok {
		return PointerRule + ", and cannot be stored in a field"
	}
	return ""
}

func unsupported(node ast.Node) string {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Body == nil {
			return "the function has no body"
		}
	case *ast.GoStmt:
		return "go statements are not supported"
	case *ast.DeferStmt:
		return "defer is not supported"
	case *ast.SelectStmt, *ast.SendStmt, *ast.ChanType:
		return "channels are not supported"
	case *ast.TypeSwitchStmt, *ast.TypeAssertExpr:
		return "type switches and assertions are not supported"
	case *ast.FuncLit:
		return "function literals are not supported; declare the function under funcs"
	case *ast.BinaryExpr:
		// Go reads x**2 as x times what 2 points to.
		if star, ok := node.Y.(*ast.StarExpr); ok && node.Op == token.MUL && star.Star == node.OpPos+1 {
			return "Go has no ** operator; write pow(x, y), or x*x for a square"
		}
	case *ast.MapType:
		return "maps are not supported"
	case *ast.SliceExpr:
		return "slicing is not supported"
	case *ast.ArrayType:
		if node.Len == nil {
			return "a slice can only be a parameter, which takes a lookup; use an array"
		}
	case *ast.Field:
		switch node.Type.(type) {
		case *ast.Ellipsis:
			return "variadic functions are not supported"
		case *ast.FuncType:
			return "function values are not supported"
		}
	case *ast.BranchStmt:
		if node.Tok == token.GOTO || node.Tok == token.FALLTHROUGH {
			return node.Tok.String() + " is not supported"
		}
	case *ast.UnaryExpr:
		if node.Op == token.ARROW {
			return "channels are not supported"
		}
	case *ast.BasicLit:
		if node.Kind == token.STRING {
			return "strings are not supported, except as arguments of panic and println"
		}
	}
	return ""
}
