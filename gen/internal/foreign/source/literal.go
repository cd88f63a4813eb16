package source

import (
	"fmt"
	exact "go/constant"
	"go/token"
	"go/types"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// cType takes it that the source gives a struct or an array of Go's the same name.
func (f *file) cType(name string) (string, error) {
	t := f.Records.Type(name)
	if t == nil || t.Packed || name == "uint" {
		return "", fmt.Errorf("unknown type %q%s", name, diag.Choices(name, append(elem.Predeclared(), f.Records.Names()...)))
	} else if t.IsRecord() && !t.IsComplex() {
		return name[strings.Index(name, ".")+1:], nil
	}
	return f.pick(t.CUDA, t.OpenCL), nil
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

// escape matches one of Go's, with the hex digit that follows a byte's.
var escape = regexp.MustCompile(`\\x..[[:xdigit:]]|\\.`)

// stringLiteral starts a new string where C, unlike Go, would read more than two digits after \x.
func stringLiteral(text string) string {
	return escape.ReplaceAllStringFunc(strconv.Quote(text), func(found string) string {
		if n := len(`\x00`); len(found) > n {
			return found[:n] + `""` + found[n:]
		}
		return found
	})
}

// typedLiteral writes a number as C of the named type, which must be able to hold it.
func (f *file) typedLiteral(name string, value any) (string, error) {
	if _, err := f.cType(name); err != nil {
		return "", err
	}
	t, v := f.Records.Type(name).Computed(), reflect.ValueOf(value)
	if t.IsRecord() {
		return "", fmt.Errorf("%s has no literals", name)
	} else if t == ir.Int {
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
