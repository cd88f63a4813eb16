package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// Messages are the texts of a kernel's calls of panic and println, which its code knows by their places here.
type Messages struct {
	Panics []string
	Prints []launch.Print
}

// maxPrinted bounds the values of one line.
const maxPrinted = 64

func (l *lowerer) textOf(e ast.Expr) (text string, ok bool) {
	if value := l.Info.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// panicStmt faults even where checks are off, as the body asks for it.
func (l *lowerer) panicStmt(call *ast.CallExpr) {
	text, ok := l.textOf(call.Args[0])
	if !ok {
		l.refuse(call.Args[0], "panic takes a text in quotes; to show a value, call println first")
	}
	m := l.Messages
	if !slices.Contains(m.Panics, text) {
		if len(m.Panics) == launch.MaxPanics {
			l.refuse(call, "the kernel panics with more than %d different texts", launch.MaxPanics)
		}
		m.Panics = append(m.Panics, text)
	}
	l.check(&ir.Check{Bad: ir.True, Cause: launch.Panic(slices.Index(m.Panics, text))}, call)
	if l.host.isFunc && l.exit == nil { // Go lets a function end in a panic
		var zeros []value
		for _, t := range l.resultTypes {
			zeros = append(zeros, l.zero(t))
		}
		l.emit(&ir.Return{Values: l.loadAll(zeros)})
	}
}

// printlnStmt adds a line to the log that launch.LogWords describes. That is an atomic argument, so it happens once for each item
// in every operation. A kernel that has no log yet is only told that it needs one.
func (l *lowerer) printlnStmt(call *ast.CallExpr) {
	if len(call.Args) > maxPrinted {
		l.refuse(call.Args[maxPrinted], "println takes at most %d values", maxPrinted)
	}
	var verbs, names []string
	var words []ir.Expr
	for _, arg := range call.Args {
		if text, ok := l.textOf(arg); ok {
			verbs = append(verbs, strings.ReplaceAll(text, "%", "%%"))
			continue
		}
		for _, v := range l.valueList([]ast.Expr{arg}) {
			if !v.typ.IsScalar() && !v.typ.IsComplex() {
				l.refuse(arg, "println takes numbers, booleans and texts in quotes; print the parts of an array or struct")
			}
			name, own := l.printed(v)
			verbs, names, words = append(verbs, "%v"), append(names, name), append(words, own...)
		}
	}
	if l.host.needsBody = true; l.Kernel.Jittered {
		return
	}
	m, line := l.Messages, launch.Print{Format: strings.Join(verbs, " "), Types: names}
	number := slices.IndexFunc(m.Prints, func(p launch.Print) bool { return p.Format == line.Format && slices.Equal(p.Types, names) })
	if number < 0 {
		number, m.Prints = len(m.Prints), append(m.Prints, line)
	}
	if l.Kernel.HasLog {
		l.log(call, append([]ir.Expr{ir.Integer(ir.Uint32, int64(number+1))}, words...))
	}
}

// printed returns a value's words, and the type by which they are read.
func (l *lowerer) printed(v value) (name string, words []ir.Expr) {
	t, bits := v.typ, v.expr
	switch {
	case t.IsComplex():
		re, im := l.parts(v)
		_, words = l.printed(valueOf(re))
		_, more := l.printed(valueOf(im))
		return t.Name, append(words, more...)
	case t == ir.Bool:
		bits = &ir.Builtin{Name: "where", Args: []ir.Expr{bits, ir.Integer(ir.Uint32, 1), ir.Zero(ir.Uint32)}, Result: ir.Uint32}
	case t.Kind == ir.Float:
		bits = &ir.Builtin{Name: t.Name + "bits", Args: []ir.Expr{bits}, Result: ir.Scalar(fmt.Sprint("uint", t.Bits()))}
	default:
		t = ir.Scalar(fmt.Sprint(strings.TrimRight(t.Name, "0123456789"), max(32, t.Bits())))
	}
	whole := l.variable("printed", bits)
	if words = []ir.Expr{l.convert(ir.Uint32, whole)}; t.Bytes == 8 {
		words = append(words, l.convert(ir.Uint32, &ir.Binary{Op: token.SHR, X: whole, Y: ir.Integer(ir.Int, 32), Tame: true}))
	}
	return t.Name, words
}

// logName is what messages call the log.
const logName = "println"

func (l *lowerer) log(at ast.Node, words []ir.Expr) {
	body := l.frame
	for body.caller != nil {
		body = body.caller
	}
	params := l.Body.Type.Params.List
	log := body.values[l.Info.Defs[params[len(l.Kernel.Args)-1].Names[0]]].runs[0].memory
	log.Name = logName
	call := func(op string, place ir.Expr, args ...ir.Expr) *ir.Atomic {
		return &ir.Atomic{Op: op, On: &ir.Element{Memory: log, At: place}, Args: args, Pos: l.Pos(at)}
	}
	ifRoom := func(count *ir.Atomic, then func(asked ir.Expr) []ir.Stmt) []ir.Stmt {
		count.Result = &ir.Var{Name: "asked", Of: ir.Uint32}
		room := &ir.Binary{Op: token.LSS, X: count.Result, Y: ir.Integer(ir.Uint32, launch.LogWords)}
		return []ir.Stmt{count, &ir.If{Cond: room, Then: then(count.Result)}}
	}
	// Once the log is full nothing more is added, so the count cannot wrap.
	l.emit(&ir.Block{Body: ifRoom(call("Load", ir.Zero(ir.Int)), func(ir.Expr) []ir.Stmt {
		return ifRoom(call("Add", ir.Zero(ir.Int), ir.Integer(ir.Uint32, int64(len(words)))), func(last ir.Expr) (stores []ir.Stmt) {
			for i, word := range words {
				stores = append(stores, call("Store", plus(&ir.Convert{To: ir.Int, X: last}, ir.Integer(ir.Int, int64(i+1-len(words)))), word))
			}
			return stores
		})
	})})
}
