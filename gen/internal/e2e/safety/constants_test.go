package safety

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/lower"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A grammar draws code that is often valid at N = 1 and N = largestN, and often differs between them.
type grammar struct{ *rand.Rand }

const largestN = 8

func (g grammar) pick(words string) string {
	all := strings.Fields(words)
	return all[g.IntN(len(all))]
}

func (g grammar) numberType() string {
	return g.pick("int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64")
}

func (g grammar) number(depth int, names string) string {
	operand := func() string { return g.number(depth-1, names) }
	switch choice := g.IntN(12); {
	case depth > 0 && choice < 6:
		return fmt.Sprintf("(%s %s %s)", operand(), g.pick("+ - * / + - * / % << >> & | ^ &^"), operand())
	case depth > 0 && choice == 6:
		return fmt.Sprintf("%s(%s)", g.pick("- ^ +"), operand())
	case depth > 0 && choice == 7:
		return fmt.Sprintf("%s(%s)", g.numberType(), operand())
	case depth > 0 && choice == 8:
		return fmt.Sprintf("%s(%s, %s)", g.pick("min max"), operand(), operand())
	case choice%2 == 0:
		return g.pick(names + " N N (N*(9-N)) (N-4) (N%3) len([N+1]bool{})")
	}
	return g.pick("1 2 3 7 1 2 3 7 0 31 63 64 127 255 'a' 2.0 0.1 0.5 1e9 1e30 1e-40 1e300 (1<<31) (1<<63) (-1<<63) (1<<64-1) (1<<500) 16777217")
}

// body ends in an assignment to y, of the type that it returns.
func (g grammar) body() (code, typ string) {
	code = fmt.Sprintf("const (A = %s; B)\n", g.number(g.IntN(3), "iota"))
	e := func() string { return g.number(g.IntN(3), "A B") }
	switch g.IntN(12) {
	case 0:
		code += fmt.Sprintf("{ var a [%s]bool; _ = a[%s] }\n", g.pick("20 N N+9 N*(9-N)"), e())
	case 1:
		code += fmt.Sprintf("_ = [%s]int8{1, 2}\n", e())
	case 2:
		code += fmt.Sprintf("switch v { case %s, %s: case 4: }\n", e(), e())
	case 3:
		code += fmt.Sprintf("v %s= %s\n", g.pick("/ % << >> +"), e())
	case 4:
		return code + fmt.Sprintf("y = %s %s %s", e(), g.pick("== != < <= > >="), e()), "bool"
	}
	return code + "y = " + g.number(1+g.IntN(3), "A B"), g.numberType()
}

// goValue is what Go assigns to y for one N, or nil if the code is not valid there.
func goValue(t *testing.T, code, typ string, n int) constant.Value {
	set := token.NewFileSet()
	file, err := parser.ParseFile(set, "", fmt.Sprintf("package p\nconst N = %d\nfunc _(v int32, y %s) {\n%s\n}", n, typ, code), 0)
	must(t, err)
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	if _, err := new(types.Config).Check("p", set, []*ast.File{file}, info); err != nil {
		return nil
	}
	stmts := file.Decls[1].(*ast.FuncDecl).Body.List
	return info.Types[stmts[len(stmts)-1].(*ast.AssignStmt).Rhs[0]].Value
}

// valueAt works out what a constant was lowered to.
func valueAt(t *testing.T, e ir.Expr, known map[string]int64) constant.Value {
	switch e := e.(type) {
	case *ir.Const:
		return e.Value
	case *ir.Size:
		if n, ok := e.Extent.Fold(known).Constant(); ok {
			return constant.MakeInt64(n)
		}
	case *ir.Binary:
		return constant.MakeBool(constant.Compare(valueAt(t, e.X, known), e.Op, valueAt(t, e.Y, known)))
	case *ir.Convert:
		n, _ := constant.Int64Val(valueAt(t, e.X, known))
		switch e.To {
		case ir.Float32:
			return constant.MakeFloat64(float64(float32(n)))
		case ir.Float64:
			return constant.MakeFloat64(float64(n))
		case ir.Uint64:
			return constant.MakeUint64(uint64(n))
		}
		return constant.MakeInt64(n)
	case *ir.Builtin:
		bits, _ := constant.Uint64Val(valueAt(t, e.Args[0], known))
		if e.Result == ir.Float32 {
			return constant.MakeFloat64(float64(math.Float32frombits(uint32(bits))))
		}
		return constant.MakeFloat64(math.Float64frombits(bits))
	}
	t.Fatalf("%#v has no value", e)
	return nil
}

// agreesWithGo reports whether the code is valid for every N.
func agreesWithGo(t *testing.T, code, typ string) (valid bool) {
	defer func() {
		if t.Failed() {
			t.Logf("y is %s in:\n%s", typ, code)
		}
	}()
	var want []constant.Value
	valid = true
	for n := 1; n <= largestN; n++ {
		want = append(want, goValue(t, code, typ, n))
		valid = valid && want[n-1] != nil
	}
	text := fmt.Sprintf("kernels:\n- {name: k, op: map, sizes: {N: {min: 1, max: %d}}, args: {v: int32, y: 'out []%s'}, body: %q}\n", largestN, typ, code)
	file, errs := spec.Read("k.yaml", []byte(text))
	must(t, errs.Err())
	library, _ := check.NewLibrary(file, nil, nil)
	var program *ir.Program
	unit, errs := library.Check(check.Binding{Kernel: file.Kernels[0], Sizes: map[string]int64{}})
	if unit != nil {
		program, errs = lower.Lower(unit, lower.Options{})
	}
	if program == nil {
		// Go has longer arrays than a kernel can.
		if valid && !strings.Contains(errs.Error(), "1 TiB") {
			t.Errorf("Go takes it, but: %v", errs)
		}
		return false
	} else if !valid {
		t.Errorf("it is taken, but Go gives %v", want)
		return false
	}
	generatesOrExplains(t, files{"k.yaml": text})
	steps := unit.Steps()
	launched, err := exact.NewProgram(steps)
	must(t, err)
	last := program.Item.Body[len(program.Item.Body)-1].(*ir.Assign)
	if named, ok := program.Item.Body[len(program.Item.Body)-2].(*ir.Declare); ok && last.Value == named.Var {
		last.Value = named.Value
	}
	for i, want := range want {
		known := map[string]int64{"N": int64(i + 1)}
		values, failure := launched.Run(known)
		if failure != nil {
			t.Fatalf("at N = %d: %v", i+1, failure)
		}
		for _, step := range steps {
			if step.Name != "" {
				known[step.Name], values = values[0], values[1:]
			}
		}
		if got := valueAt(t, last.Value, known); !constant.Compare(got, token.EQL, want) {
			t.Errorf("at N = %d: got %v, want %v", i+1, got.ExactString(), want.ExactString())
		}
	}
	return true
}

// FuzzOpenConstants holds the constants over a size with a range against go/types at each size.
func FuzzOpenConstants(f *testing.F) {
	for seed := range uint64(10) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		g := grammar{rand.New(rand.NewPCG(seed, 0))}
		for tried := 0; tried < 20; {
			if code, typ := g.body(); goValue(t, code, typ, 1) != nil && goValue(t, code, typ, largestN) != nil {
				if agreesWithGo(t, code, typ); t.Failed() {
					return
				}
				tried++
			}
		}
	})
}

func TestOpenConstantsAgreeWithGo(t *testing.T) {
	for _, c := range []struct {
		code, typ string
		valid     bool
	}{
		{"y = int8(N*(9-N)*7)", "int8", false},
		{"y = int8(N*(9-N)*6)", "int8", true},
		{"y = uint8((N-4)*(N-4) - 1)", "uint8", false},
		{"y = int64(int8(N*(9-N)) * 7 / 7)", "int64", false},
		{"y = 1<<63 >> N", "uint64", true},
		{"y = 1<<64 - N", "uint64", true},
		{"y = -1 << (55 + N)", "int64", true},
		{"y = 1<<200 / (1<<190 + N)", "int32", true},
		{"y = 2e37 * N * (9-N)", "float32", false},
		{"y = 1 + 1.0/(1<<24) + N*1e-30", "float32", true}, // a float64 on the way would round it down
		{"y = N*0.1 == 0.3", "bool", true},
		{"const (A = N << iota; B; C)\ny = A + 10*B + 100*C", "int32", true},
		{"v >>= 1<<63; v >>= 1<<63 + N; v <<= 2.0\ny = 1", "int32", true},
		{"v /= (N-4)\ny = 1", "int32", false},
		{"v <<= (N-4)*(N-4) - 1\ny = 1", "int32", false},
		{"var a [20]bool; _ = a[N*(9-N)]\ny = 1", "int32", false},
		{"var a [(N-4)*(N-4)+1]bool; _ = a[1]\ny = 1", "int32", false},
		{"_ = [(N-4)*(N-4)+1]int8{1, 2}\ny = 1", "int32", false},
		{"switch v { case N, 4: }\ny = 1", "int32", false},
		{"y = int32(len([N]bool{}) + 10*len([N + 1/(1+(N-4)*(N-4))]bool{}))", "int32", true},
	} {
		if valid := agreesWithGo(t, c.code, c.typ); valid != c.valid {
			t.Errorf("%s: valid is %v", c.code, valid)
		}
	}
}
