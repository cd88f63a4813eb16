package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A function that takes a pointer or a slice is inlined. The parameter then stands for the caller's own place or buffer.

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

// parameters lists a function's, after its receiver if it has one.
func parameters(signature *types.Signature) []*types.Var {
	params := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		return slices.Insert(params, 0, signature.Recv())
	}
	return params
}

// operand is value for where a pointer may stand for what it leads to.
func (l *lowerer) operand(e ast.Expr) value {
	if isPointer(l.Info.TypeOf(e)) {
		return l.pointee(e)
	}
	return l.value(e)
}

// pointee returns the place that a pointer leads to.
func (l *lowerer) pointee(e ast.Expr) value {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if l.Info.Types[e].IsNil() {
			l.refuse(e, "a pointer cannot be nil")
		}
		return l.lookUp(e)
	case *ast.UnaryExpr:
		return l.addressOf(e.X)
	}
	l.refuse(e, "only the address of a variable, or of a part of one, can be a pointer")
	return value{}
}

func (l *lowerer) addressOf(e ast.Expr) value {
	if literal, ok := ast.Unparen(e).(*ast.CompositeLit); ok {
		v := l.value(literal)
		v.fresh = false
		return v
	}
	l.refuseEffectRead(rootName(e))
	return l.place(e, true)
}

// buffer lowers the argument for a slice.
func (l *lowerer) buffer(e ast.Expr) value {
	name, ok := ast.Unparen(e).(*ast.Ident)
	if !ok || l.values[l.Info.Uses[name]].entries == nil {
		l.refuse(e, "a slice can only be an argument of the form lookup []T")
	}
	return l.indexable(name)
}

// addressed returns the operand of & in an argument, or else the argument.
func addressed(e ast.Expr) ast.Expr {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		return address.X
	}
	return e
}

// changedArguments lists the places that a call may write through its pointers.
func (l *lowerer) changedArguments(call *ast.CallExpr) (places []ast.Expr) {
	_, callee := l.Callee(call.Fun)
	function, ok := callee.(*types.Func)
	if !ok || l.Builtin(call) != "" {
		return nil
	}
	args, params, decl := l.withReceiver(call), parameters(function.Origin().Signature()), l.Func(function)
	for i, param := range params[:min(len(params), len(args))] {
		// The method of a type parameter has no declaration.
		if isPointer(param.Type()) && (decl == nil || l.changedBy(decl)[param]) {
			places = append(places, addressed(args[i]))
		}
	}
	return places
}

// withReceiver lists the operands of a call, as parameters does.
func (l *lowerer) withReceiver(call *ast.CallExpr) []ast.Expr {
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && l.Info.Selections[method] != nil && l.Info.Selections[method].Kind() == types.MethodVal {
		return append([]ast.Expr{method.X}, call.Args...)
	}
	return call.Args
}

// changedBy is assignedIn for a function.
func (l *lowerer) changedBy(decl *ast.FuncDecl) map[types.Object]bool {
	if _, known := l.changes[decl]; !known {
		l.changes[decl] = nil // recursion is refused later
		l.changes[decl] = l.assignedIn(decl)
	}
	return l.changes[decl]
}

// assignedIn finds the variables that change after their declaration, and the pointers through which something does.
func (l *lowerer) assignedIn(root ast.Node) map[types.Object]bool {
	assigned := map[types.Object]bool{}
	note := func(targets ...ast.Expr) {
		for _, target := range targets {
			if used := l.Info.Uses[rootName(target)]; used != nil {
				assigned[used] = true
			}
		}
	}
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			note(n.Lhs...)
		case *ast.IncDecStmt:
			note(n.X)
		case *ast.RangeStmt:
			note(n.Key, n.Value)
		case *ast.CallExpr:
			note(l.changedArguments(n)...)
		}
	}
	return assigned
}

// rootName is the variable in a[i].f or *p, or nil.
func rootName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.IndexExpr:
		return rootName(addressed(e.X))
	case *ast.SelectorExpr:
		return rootName(addressed(e.X))
	case *ast.StarExpr:
		return rootName(addressed(e.X))
	}
	return nil
}

func (l *lowerer) refuseReadOnly(name *ast.Ident) {
	object := l.Info.Uses[name]
	switch arg, isArg := l.args[object]; {
	case object == nil:
	case arg.Mode == spec.Lookup || arg.Mode == spec.Window || arg.Shared() && len(l.SeenDims(arg)) > 0, !isArg && isSlice(object.Type()):
		l.refuse(name, "%s is read-only, as other items see it too; change a copy", name.Name)
	case arg.Mode == spec.Accum || arg.Mode == spec.Atomic:
		l.refuseEffectRead(name)
	case l.Table(object) != nil:
		l.refuse(name, "%s is a table, which is read-only; change a copy", name.Name)
	}
}

// sequence works out the calls within some operands ahead of the rest, if one of them writes through a pointer.
// Go's compiler does the same, and no check then comes before a change to what it has tested.
func (l *lowerer) sequence(operands ...ast.Expr) {
	if l.early == nil {
		return
	}
	var calls []ast.Expr
	writes := false
	for _, operand := range operands {
		ast.Inspect(operand, func(node ast.Node) bool {
			e, ok := node.(ast.Expr)
			if !ok || l.early[e] != nil || l.Info.Types[e].Value != nil {
				return false
			} else if !l.keepsItsPlace(e) {
				return true
			}
			calls, writes = append(calls, e), writes || l.writes(e)
			return false
		})
	}
	if !writes {
		return
	}
	for _, e := range calls {
		var values []value
		if call, ok := e.(*ast.CallExpr); ok {
			values = l.call(call)
		} else {
			values = []value{l.value(e)}
		}
		for i := range values {
			values[i] = l.snapshot("result", values[i])
		}
		l.early[e] = values
	}
}

// keepsItsPlace reports whether Go works an expression out in the order in which it is written.
func (l *lowerer) keepsItsPlace(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return e.Op == token.LAND || e.Op == token.LOR
	case *ast.CallExpr:
		_, callee := l.Callee(e.Fun)
		_, isFunction := callee.(*types.Func)
		return isFunction && l.Builtin(e) != "transposed" && l.Builtin(e) != "descending"
	}
	return false
}

func (l *lowerer) writes(root ast.Node) bool {
	for node := range ast.Preorder(root) {
		if call, ok := node.(*ast.CallExpr); ok && l.changedArguments(call) != nil {
			return true
		}
	}
	return false
}

// mayChange reports whether some changes could reach an operand. Two pointers may lead to one variable.
func (l *lowerer) mayChange(operand ast.Expr, changed map[types.Object]bool, always bool) bool {
	throughPointer := false
	for object := range changed {
		throughPointer = throughPointer || isPointer(object.Type())
	}
	for node := range ast.Preorder(operand) {
		if name, ok := node.(*ast.Ident); ok {
			if used := l.Info.Uses[name]; always || changed[used] || throughPointer && used != nil && isPointer(used.Type()) {
				return true
			}
		}
	}
	return false
}

const keptPointer = check.PointerRule + ", and cannot be stored, compared or returned"
