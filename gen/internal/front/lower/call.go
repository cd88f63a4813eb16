package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

type instanceKey struct {
	decl     *ast.FuncDecl
	typeArgs string
}

// An instance is a function with its type arguments put in.
type instance struct {
	statements int // with those of all that it calls
	decl       *ast.FuncDecl
	typeArgs   map[*types.TypeParam]*ir.Type
	narrow     map[*types.TypeParam]bool // see isNarrowT
	fn         *ir.Func                  // nil if each call must be inlined
}

func (l *lowerer) call(e *ast.CallExpr) []value {
	if l.Info.Types[e.Fun].IsType() {
		return []value{l.conversion(l.typeOf(e.Fun), e.Args[0])}
	}
	if name := l.Builtin(e); name != "" {
		return []value{l.builtin(name, e)}
	}
	return l.drawn(e.Fun, l.invoke(l.instance(e.Fun), l.valueList(e.Args)))
}

func (l *lowerer) conversion(to *ir.Type, operand ast.Expr) value {
	if l.IsOpen(operand) || l.Info.Types[operand].Value != nil && check.IsUntyped(l.Info.TypeOf(operand)) {
		return valueOf(l.constantAs(to, operand))
	}
	v := l.value(operand)
	if !to.IsScalar() {
		return v
	}
	// In Go a conversion rounds, so float32(a*b) + c is never fused.
	if product, ok := v.expr.(*ir.Binary); ok && product.Op == token.MUL && v.typ.Kind == ir.Float {
		product.Rounded = true
	}
	return valueOf(l.convert(to, v.expr))
}

// instance lowers the function that fun names, the first time that it is met.
func (l *lowerer) instance(fun ast.Expr) *instance {
	name, callee := l.Callee(fun)
	decl := l.funcs[callee]
	if decl == nil {
		l.refuse(fun, "only a function declared under funcs can stand here")
	}
	for f := l.frame; f != nil; f = f.caller {
		if f.decl == decl {
			l.refuse(fun, "recursion is not supported: %s calls itself", name.Name)
		}
	}
	inst := &instance{decl: decl, typeArgs: map[*types.TypeParam]*ir.Type{}, narrow: map[*types.TypeParam]bool{}}
	key := instanceKey{decl: decl}
	params := callee.(*types.Func).Signature().TypeParams()
	for i := range params.Len() {
		param, arg := params.At(i), l.Info.Instances[name].TypeArgs.At(i)
		inst.typeArgs[param], inst.narrow[param] = l.convertType(arg, fun), l.isNarrowT(arg)
		key.typeArgs += fmt.Sprintf("%p %t ", inst.typeArgs[param], inst.narrow[param])
	}
	if known := l.instances[key]; known != nil {
		if known.fn != nil {
			l.grow(known.statements) // the device's compiler inlines it again
		}
		return known
	}
	if len(l.instances) >= maxInstances {
		l.statements = maxStatements + 1 // which ends the lowering
		l.refuse(l.Body.Body, "the body reaches more than %d functions, counting each set of type arguments", maxInstances)
	}
	before := l.statements
	inst.fn = l.function(inst)
	inst.statements, l.instances[key] = l.statements-before, inst
	return inst
}

func (l *lowerer) enter(inst *instance, h *host) (signature *types.Signature, leave func()) {
	caller := l.frame
	l.frame = &frame{caller: caller, decl: inst.decl, host: h, values: map[types.Object]value{}}
	if len(inst.typeArgs) > 0 {
		l.instanceOf = inst
	}
	return l.Info.Defs[inst.decl.Name].(*types.Func).Signature(), func() { l.frame = caller }
}

// function returns nil if the function cannot stand alone.
func (l *lowerer) function(inst *instance) *ir.Func {
	h, fn := &host{isFunc: true}, &ir.Func{Name: cmp.Or(strings.TrimLeft(inst.decl.Name.Name, "_"), "f")}
	signature, leave := l.enter(inst, h)
	defer leave()
	variables := func(list *types.Tuple) []*ir.Var {
		var vars []*ir.Var
		for object := range list.Variables() {
			v := &ir.Var{Name: object.Name(), Of: l.convertType(object.Type(), inst.decl.Name)}
			h.needsBody = h.needsBody || l.spills(v.Of)
			l.values[object], l.steady[v] = valueOf(v), !l.assigned[object]
			vars = append(vars, v)
		}
		return vars
	}
	fn.Params, fn.Results = variables(signature.Params()), variables(signature.Results())
	if h.needsBody {
		return nil
	}
	fn.Body = l.capture(func() {
		if signature.Results().Len() > 0 && signature.Results().At(0).Name() != "" {
			l.declareResults(signature, inst.decl)
		}
		l.stmts(inst.decl.Body.List)
	})
	if h.needsBody {
		return nil
	}
	fn.Faults = ir.MayFault(fn.Body)
	return fn
}

func (l *lowerer) declareResults(signature *types.Signature, at ast.Node) {
	for object := range signature.Results().Variables() {
		l.values[object] = l.declare(cmp.Or(object.Name(), "result"), l.convertType(object.Type(), at), nil)
		l.results = append(l.results, l.values[object])
	}
}

func (l *lowerer) invoke(inst *instance, args []value) []value {
	if inst.fn == nil {
		return l.inline(inst, args)
	}
	if inst.fn.IsExpression() {
		return []value{valueOf(&ir.Call{Func: inst.fn, Args: l.loadAll(args)})}
	}
	call := &ir.Invoke{Func: inst.fn, Args: l.loadAll(args)}
	var results []value
	for _, result := range inst.fn.Results {
		v := &ir.Var{Name: "result", Of: result.Of}
		call.Results = append(call.Results, v)
		results = append(results, value{typ: v.Of, expr: v, fresh: true})
	}
	l.emit(call)
	return results
}

// inline lowers a function's body in place of a call. That is how functions
// come to use scratch memory and index(), which only the body has.
func (l *lowerer) inline(inst *instance, args []value) []value {
	l.host.needsBody = true
	signature, leave := l.enter(inst, l.host)
	defer leave()
	for i, arg := range args {
		v, _ := arg.expr.(*ir.Var)
		if param := signature.Params().At(i); arg.typ.IsScalar() && !l.steady[v] || l.assigned[param] {
			l.bind(param, arg.typ, &arg)
		} else {
			arg = l.addressable(arg)
			arg.fresh = false
			l.values[param] = arg
		}
	}
	l.declareResults(signature, inst.decl.Name)
	l.exit = &ir.Label{Name: "end_" + inst.decl.Name.Name}
	l.emitExitBlock(l.block(inst.decl.Body.List))
	for i := range l.results {
		l.results[i].fresh = true
	}
	return l.results
}

// emitExitBlock emits statements whose returns became breaks. One at the very
// end is not needed.
func (l *lowerer) emitExitBlock(body []ir.Stmt) {
	if n := len(body); n > 0 {
		if last, ok := body[n-1].(*ir.Break); ok && last.Label == l.exit {
			body = body[:n-1]
		}
	}
	first := slices.IndexFunc(body, l.returns)
	l.exit.Broken = first >= 0
	// The block is a scope, and what comes after it may use the declarations that lead the body.
	if first > 0 {
		l.out, body = append(l.out, body[:first]...), body[first:]
	}
	l.emitBlock(l.exit, body)
}
