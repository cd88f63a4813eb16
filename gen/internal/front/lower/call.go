package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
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
	meanings   map[*types.TypeParam]conversion // the same, as Go has them
	narrow     map[*types.TypeParam]bool       // see isNarrowT
	fn         *ir.Func                        // nil if each call must be inlined
}

func (l *lowerer) call(e *ast.CallExpr) []value {
	if known := l.early[e]; known != nil {
		return known
	}
	l.sequence(l.withReceiver(e)...)
	if l.Info.Types[e.Fun].IsType() {
		return []value{l.conversion(l.typeOf(e.Fun), e.Args[0])}
	}
	if name := l.Builtin(e); name != "" {
		return []value{l.builtin(name, e)}
	}
	called := l.calleeOf(e.Fun)
	inst := l.instance(called, e.Fun)
	return l.drawn(e.Fun, l.invoke(inst, l.arguments(called, e), e.Fun))
}

// arguments lowers the operands of a call, with the receiver first.
func (l *lowerer) arguments(called callee, e *ast.CallExpr) (args []value) {
	for _, place := range l.changedArguments(e) {
		l.refuseReadOnly(rootName(place))
	}
	operands, params := l.withReceiver(e), parameters(called.function.Signature())
	for i, operand := range operands {
		isReceiver := params[i] == called.function.Signature().Recv()
		switch t := params[i].Type(); {
		case l.hasManyValues(operand):
			args = append(args, l.valueList(operands[i:])...)
		case isSlice(t):
			args = append(args, l.buffer(operand))
		case isPointer(t) && isReceiver && !isPointer(l.Info.TypeOf(operand)):
			args = append(args, l.addressOf(operand))
		case isPointer(t):
			args = append(args, l.pointee(operand))
		default:
			args = append(args, l.operand(operand))
		}
	}
	for _, field := range called.embedded {
		args[0] = l.addressable(args[0]).field(field)
	}
	return args
}

func (l *lowerer) conversion(to *ir.Type, operand ast.Expr) value {
	if l.IsOpen(operand) || l.Info.Types[operand].Value != nil && check.IsUntyped(l.Info.TypeOf(operand)) {
		return valueOf(l.constantAs(to, operand))
	}
	v := l.value(operand)
	if to.IsComplex() {
		return l.asComplex(to, v, operand)
	} else if !to.IsScalar() {
		return v
	}
	if single := l.inSinglePrecision(operand, v.expr); single != nil && to == ir.Float32 {
		return valueOf(single)
	}
	// In Go a conversion rounds, so float32(a*b) + c is never fused.
	if product, ok := v.expr.(*ir.Binary); ok && product.Op == token.MUL && v.typ.Kind == ir.Float {
		product.Rounded = true
	}
	return valueOf(l.convert(to, v.expr))
}

// roundsAlike has the functions of math that give a float32 the same result in either precision.
var roundsAlike = map[string]string{
	"Abs": "abs", "Ceil": "ceil", "Floor": "floor", "Round": "round", "RoundToEven": "roundToEven", "Sqrt": "sqrt", "Trunc": "trunc",
}

// inSinglePrecision takes the float64, which is slow on most GPUs, out of a call such as math.Sqrt(float64(x)). It may return nil.
func (l *lowerer) inSinglePrecision(source ast.Expr, lowered ir.Expr) ir.Expr {
	written, _ := ast.Unparen(source).(*ast.CallExpr)
	call, _ := lowered.(*ir.Call)
	if written == nil || call == nil || roundsAlike[call.Func.Name] == "" {
		return nil
	}
	if _, callee := l.Callee(written.Fun); callee == nil || !check.IsBuiltIn(callee) || callee.Name() != call.Func.Name {
		return nil
	}
	if widened, ok := call.Args[0].(*ir.Convert); ok && widened.X.Type() == ir.Float32 {
		return &ir.Builtin{Name: roundsAlike[call.Func.Name], Args: []ir.Expr{widened.X}, Result: ir.Float32}
	}
	return nil
}

// instance lowers a function, the first time that it is met.
func (l *lowerer) instance(called callee, at ast.Node) *instance {
	decl := l.Func(called.function)
	for f := l.frame; f != nil; f = f.caller {
		if f.decl == decl {
			l.refuse(at, "recursion is not supported: %s calls itself", decl.Name.Name)
		}
	}
	inst := &instance{decl: decl, meanings: called.meanings, typeArgs: map[*types.TypeParam]*ir.Type{}, narrow: map[*types.TypeParam]bool{}}
	key := instanceKey{decl: decl}
	for _, param := range slices.SortedFunc(maps.Keys(called.meanings), func(a, b *types.TypeParam) int { return a.Index() - b.Index() }) {
		meaning := called.meanings[param]
		inst.typeArgs[param], inst.narrow[param] = l.convertIn(meaning, at), l.isNarrowT(meaning)
		if key.typeArgs += fmt.Sprintf("%p %t ", inst.typeArgs[param], inst.narrow[param]); check.HasMethods(param) {
			key.typeArgs += meaning.methodSet()
		}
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
	if maps.Copy(l.assigned, l.changedBy(decl)); !worksInPlace(called.function.Signature()) {
		inst.fn = l.function(inst, at)
	}
	// The faults of a built-in function belong to each place that calls it.
	if inst.statements = l.statements - before; inst.fn == nil || !inst.fn.Faults || !check.IsBuiltIn(decl) {
		l.instances[key] = inst
	}
	return inst
}

// worksInPlace reports whether a function takes pointers or slices, or has no result.
func worksInPlace(signature *types.Signature) bool {
	refers := func(param *types.Var) bool { return isPointer(param.Type()) || isSlice(param.Type()) }
	return signature.Results().Len() == 0 || slices.ContainsFunc(parameters(signature), refers)
}

func (l *lowerer) newFrame(h *host, code *ast.FuncDecl) *frame {
	f := &frame{host: h, values: map[types.Object]value{}}
	if l.writes(code) {
		f.early = map[ast.Expr][]value{}
	}
	return f
}

func (l *lowerer) enter(inst *instance, h *host, call ast.Node) (signature *types.Signature, leave func()) {
	caller := l.frame
	l.frame = l.newFrame(h, inst.decl)
	l.caller, l.decl, l.calledAt = caller, inst.decl, call
	if len(inst.typeArgs) > 0 {
		l.instanceOf = inst
	}
	return l.Info.Defs[inst.decl.Name].(*types.Func).Signature(), func() { l.frame = caller }
}

// function returns nil if the function cannot stand alone.
func (l *lowerer) function(inst *instance, call ast.Node) *ir.Func {
	h, fn := &host{isFunc: true}, &ir.Func{Name: cmp.Or(strings.TrimLeft(inst.decl.Name.Name, "_"), "f")}
	signature, leave := l.enter(inst, h, call)
	defer leave()
	variables := func(list []*types.Var) []*ir.Var {
		var vars []*ir.Var
		for _, object := range list {
			v := &ir.Var{Name: object.Name(), Of: l.convertType(object.Type(), inst.decl.Name)}
			h.needsBody = h.needsBody || l.spills(v.Of) || l.distributes() && isLarge(v.Of)
			l.values[object], l.steady[v] = valueOf(v), !l.assigned[object]
			vars = append(vars, v)
		}
		return vars
	}
	fn.Params, fn.Results = variables(parameters(signature)), variables(slices.Collect(signature.Results().Variables()))
	if h.needsBody {
		return nil
	}
	for _, result := range fn.Results {
		l.resultTypes = append(l.resultTypes, result.Of)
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

func (l *lowerer) invoke(inst *instance, args []value, at ast.Node) []value {
	if inst.fn == nil {
		return l.inline(inst, args, at)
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

// inline lowers a function's body in place of a call. That is how functions come to use
// their callers' variables, and scratch memory and index(), which only the body has.
func (l *lowerer) inline(inst *instance, args []value, call ast.Node) []value {
	signature, leave := l.enter(inst, l.host, call)
	defer leave()
	params := parameters(signature)
	l.host.needsBody = l.host.needsBody || !worksInPlace(signature)
	// A write through a pointer must not show in a parameter that is a copy.
	writes := slices.ContainsFunc(params, func(param *types.Var) bool { return isPointer(param.Type()) && l.assigned[param] })
	for i, arg := range args {
		v, _ := arg.expr.(*ir.Var)
		switch param := params[i]; {
		case isPointer(param.Type()) || isSlice(param.Type()):
			l.values[param] = arg
		case (arg.typ.IsScalar() || writes) && !l.steady[v] || l.assigned[param]:
			l.bind(param, arg.typ, &arg)
		default:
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
