package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// maxDepth bounds nesting, which later stages and the device compilers recurse over.
const maxDepth = 250

// refuseOutsideSubset names each construct that a kernel cannot have.
func (s *source) refuseOutsideSubset(root ast.Node, errs *diag.List) {
	ast.PreorderStack(root, nil, func(node ast.Node, ancestors []ast.Node) bool {
		switch _, isConstraint := node.(*ast.InterfaceType); {
		case unsupported(node) != "" && !isAtomicAddress(node, ancestors):
			errs.Addf(s.pos(node), "%s", unsupported(node))
		case isConstraint:
		case len(ancestors) == maxDepth:
			errs.Addf(s.pos(node), "the code is nested more than %d deep; split the expression or statement", maxDepth)
		default:
			return true
		}
		return false
	})
}

// isAtomicAddress reports whether a node is the &t[k] of a call such as atomicAdd(&t[k], v).
func isAtomicAddress(node ast.Node, ancestors []ast.Node) bool {
	if address, ok := node.(*ast.UnaryExpr); !ok || address.Op != token.AND {
		return false
	}
	for _, outer := range slices.Backward(ancestors) {
		if _, isParen := outer.(*ast.ParenExpr); !isParen {
			call, ok := outer.(*ast.CallExpr)
			// Any such name passes, so that one of OpenCL's or CUDA's gets a hint.
			return ok && len(call.Args) > 0 && ast.Unparen(call.Args[0]) == node && strings.HasPrefix(types.ExprString(ast.Unparen(call.Fun)), "atom")
		}
	}
	return false
}

func unsupported(node ast.Node) string {
	switch node := node.(type) {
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
	case *ast.StarExpr:
		return "pointers are not supported; pass and return values"
	case *ast.MapType:
		return "maps are not supported"
	case *ast.SliceExpr:
		return "slicing is not supported"
	case *ast.ArrayType:
		if node.Len == nil {
			return "slices are not supported; use an array"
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
		return map[token.Token]string{
			token.AND:   "pointers are not supported; pass and return values",
			token.ARROW: "channels are not supported",
		}[node.Op]
	case *ast.BasicLit:
		return map[token.Token]string{
			token.STRING: "strings are not supported",
			token.IMAG:   "complex numbers are not supported",
		}[node.Kind]
	}
	return ""
}
