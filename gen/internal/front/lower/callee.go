package lower

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/kerngen/kerngen/gen/internal/front/check"
)

// A callee is the function that a call names, in the current instance of the code around it.
type callee struct {
	function *types.Func
	meanings map[*types.TypeParam]conversion
	embedded []int // the fields that lead from the operand to the receiver
}

func (l *lowerer) calleeOf(fun ast.Expr) callee {
	name, object := l.Callee(fun)
	function, ok := object.(*types.Func)
	if !ok || l.Func(function) == nil && function.Signature().Recv() == nil {
		l.refuse(fun, "only a function declared under funcs or in a Go file can stand here")
	}
	if function.Signature().Recv() != nil {
		return l.methodOf(ast.Unparen(fun).(*ast.SelectorExpr))
	}
	return callee{function: function, meanings: meanings(function.Signature().TypeParams(), l.Info.Instances[name].TypeArgs, l.instanceOf)}
}

func meanings(params *types.TypeParamList, args *types.TypeList, within *instance) map[*types.TypeParam]conversion {
	all := map[*types.TypeParam]conversion{}
	for i := range params.Len() {
		all[params.At(i)] = conversion{args.At(i), within}
	}
	return all
}

// methodOf looks the method up again, since its receiver may be a type parameter.
func (l *lowerer) methodOf(e *ast.SelectorExpr) callee {
	selected := l.Info.Selections[e]
	receiver := conversion{check.Pointee(selected.Recv()), l.instanceOf}.resolved()
	l.convertIn(receiver, e.X) // refuses an interface, or a struct that embeds one or a pointer
	object, path, _ := types.LookupFieldOrMethod(receiver.of, true, selected.Obj().Pkg(), e.Sel.Name)
	method := object.(*types.Func)
	l.reach(method, e.Sel)
	owner := types.Unalias(check.Pointee(method.Signature().Recv().Type())).(*types.Named)
	return callee{method.Origin(), meanings(method.Origin().Signature().RecvTypeParams(), owner.TypeArgs(), receiver.within), path[:len(path)-1]}
}

// reach takes in a declaration that the checker could not know of.
func (l *lowerer) reach(object types.Object, use ast.Node) {
	if errs := l.Reach(object, use); len(errs) > 0 {
		l.errs = append(l.errs, errs...)
		l.statements = maxStatements + 1 // which ends the lowering
		panic(refusal{})
	}
}

// resolved follows type parameters to what they stand for.
func (c conversion) resolved() conversion {
	if param, ok := types.Unalias(c.of).(*types.TypeParam); ok {
		return c.within.meanings[param].resolved()
	}
	return conversion{types.Unalias(c.of), c.within}
}

// methodSet tells apart types of one shape that have different methods.
func (c conversion) methodSet() string {
	c = c.resolved()
	named, ok := c.of.(*types.Named)
	if !ok {
		return fmt.Sprintf("%s %p", c.of, c.within)
	}
	text := fmt.Sprintf("%p[", named.Obj())
	for i := range named.TypeArgs().Len() {
		if check.HasMethods(named.TypeParams().At(i)) {
			text += conversion{named.TypeArgs().At(i), c.within}.methodSet() + ","
		}
	}
	return text + "]"
}
