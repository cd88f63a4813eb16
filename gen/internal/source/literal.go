package source

import (
	"errors"
	"fmt"
	"go/ast"
	exact "go/constant"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// A constant is one of a kernel's consts, as a value of its Go type.
type constant struct {
	name  spec.Word
	value any
}

// evaluate works out a variant's consts. Each has a line of its own in a Go file,
// by which errors are traced back.
func evaluate(v *plan.Variant, errs *diag.List) (consts []constant) {
	const firstLine = 2
	k, text := v.Kernel, "package p\n"
	for _, c := range k.Consts {
		expression, err := parser.ParseExpr(c.Value.Value)
		if list := (scanner.ErrorList{}); errors.As(err, &list) {
			errs.Addf(c.Value.PosAt(list[0].Pos.Offset), "%s", list[0].Msg)
			return nil
		}
		text += fmt.Sprintf("const %s = %s\n", c.Name.Text, strings.ReplaceAll(types.ExprString(expression), "\n", " "))
	}
	if v.Type != "" {
		text += "type T = " + ir.Scalar(v.Type).Computed().Name + "\n"
	}
	for name, value := range integers(v) {
		text += fmt.Sprintf("const %s = %d\n", name, value)
	}
	files := token.NewFileSet()
	report := func(line int, message string) {
		if name, ok := strings.CutPrefix(message, "undefined: "); ok && k.Size(name) != nil {
			message = name + " has no value until the launch, so a const of op: source cannot use it"
		}
		errs.Addf(k.Consts[max(0, min(line-firstLine, len(k.Consts)-1))].Value.PosAt(0), "%s", message)
	}
	parsed, err := parser.ParseFile(files, "", text, 0)
	if list := (scanner.ErrorList{}); errors.As(err, &list) {
		report(list[0].Pos.Line, "this is not a constant expression")
		return nil
	}
	pkg, err := new(types.Config).Check("p", files, []*ast.File{parsed}, nil)
	if failure := (types.Error{}); errors.As(err, &failure) && len(k.Consts) > 0 {
		report(files.Position(failure.Pos).Line, failure.Msg)
		return nil
	}
	for i, c := range k.Consts {
		value := goValue(pkg.Scope().Lookup(c.Name.Text).(*types.Const))
		if value == nil {
			report(firstLine+i, "no C type can hold this value")
		}
		consts = append(consts, constant{c.Name, value})
	}
	return consts
}

// integers holds the sizes and tuning values that a variant knows.
func integers(v *plan.Variant) map[string]int64 {
	known := Fixed(v.Kernel)
	for name, value := range v.Sizes {
		known[name] = value
	}
	return known
}

func goValue(c *types.Const) any {
	kind := types.Default(c.Type()).Underlying().(*types.Basic).Kind()
	signed, isSigned := exact.Int64Val(exact.ToInt(c.Val()))
	unsigned, isUnsigned := exact.Uint64Val(exact.ToInt(c.Val()))
	switch kind {
	case types.Bool:
		return exact.BoolVal(c.Val())
	case types.String:
		return exact.StringVal(c.Val())
	case types.Float32:
		value, _ := exact.Float32Val(c.Val())
		return value
	case types.Float64:
		if value, _ := exact.Float64Val(c.Val()); !math.IsInf(value, 0) {
			return value
		}
		return nil
	case types.Uint32:
		return uint32(unsigned)
	case types.Int64:
		return signed
	case types.Uint64, types.Uint, types.Uintptr:
		return unsigned
	}
	if isSigned {
		return int(signed)
	} else if isUnsigned {
		return unsigned
	}
	return nil
}

// cTypes holds the CUDA and the OpenCL name of each type.
var cTypes = map[string][2]string{
	"bool": {"bool", "uchar"}, "int8": {"signed char", "char"}, "int16": {"short", "short"}, "int32": {"int", "int"},
	"int64": {"long long", "long"}, "int": {"long long", "long"}, "uint8": {"unsigned char", "uchar"},
	"uint16": {"unsigned short", "ushort"}, "uint32": {"unsigned int", "uint"}, "uint64": {"unsigned long long", "ulong"},
	"float16": {"__half", "half"}, "bfloat16": {"__nv_bfloat16", "ushort"}, "float32": {"float", "float"}, "float64": {"double", "double"},
}

func (f *file) pick(cuda, openCL string) string {
	if f.dialect.CUDA {
		return cuda
	}
	return openCL
}

func (f *file) cType(name string) (string, error) {
	names, ok := cTypes[name]
	if !ok {
		return "", fmt.Errorf("unknown type %q%s", name, diag.Choices(name, spec.ElementTypes))
	}
	return f.pick(names[0], names[1]), nil
}

// literal writes a value as C of the value's own type. An int is as wide as it needs to be.
func (f *file) literal(value any) string {
	var text string
	switch v := value.(type) {
	case float32:
		text = floatLiteral(float64(v), 32, "f")
	case float64:
		text = floatLiteral(v, 64, "")
	case uint32:
		text = fmt.Sprint(v, "U")
	case uint64:
		text = fmt.Sprint(v, f.pick("ULL", "UL"))
	case int64:
		text = fmt.Sprint(v, f.pick("LL", "L"))
		if v == math.MinInt64 { // C has no negative literals
			text = f.literal(v+1) + " - 1"
		}
	case int:
		switch text = strconv.Itoa(v); v {
		case math.MinInt64:
			return f.literal(int64(v))
		case math.MinInt32:
			text = "-2147483647 - 1"
		}
	default:
		return fmt.Sprint(value)
	}
	if strings.ContainsAny(text, " ") || text[0] == '-' { // so that x-{{.}} is no decrement
		return "(" + text + ")"
	}
	return text
}

func floatLiteral(v float64, bits int, suffix string) string {
	switch text := strconv.FormatFloat(v, 'g', -1, bits); {
	case math.IsNaN(v):
		return "0.0" + suffix + " / 0.0" + suffix
	case math.IsInf(v, 0):
		return floatLiteral(math.Copysign(1, v), bits, suffix) + " / 0.0" + suffix
	case strings.ContainsAny(text, ".e"):
		return text + suffix
	default:
		return text + ".0" + suffix
	}
}

// typedLiteral writes a number as C of the named type, which must be able to hold it.
func (f *file) typedLiteral(name string, value any) (string, error) {
	if _, err := f.cType(name); err != nil {
		return "", err
	}
	t, v := ir.Scalar(name).Computed(), reflect.ValueOf(value)
	if t == ir.Int {
		t = ir.Int64
	}
	var number exact.Value
	switch {
	case t.Kind == ir.Boolean && v.Kind() == reflect.Bool:
		return fmt.Sprint(value), nil
	case v.CanInt():
		number = exact.MakeInt64(v.Int())
	case v.CanUint():
		number = exact.MakeUint64(v.Uint())
	case v.CanFloat():
		number = exact.MakeFloat64(v.Float())
	default:
		return "", fmt.Errorf("%#v is not a number", value)
	}
	text := strings.Replace(number.ExactString(), "/", ".0/", 1) // a fraction must not divide as integers
	typed, err := types.Eval(token.NewFileSet(), nil, token.NoPos, fmt.Sprintf("%s(%s)", t.Name, text))
	if err != nil {
		return "", fmt.Errorf("%s cannot hold %v", name, value)
	}
	return f.literal(goValue(types.NewConst(token.NoPos, nil, "", typed.Type, typed.Value))), nil
}
