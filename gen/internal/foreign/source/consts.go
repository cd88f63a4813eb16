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
	"maps"
	"math"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A constant is one of a kernel's consts, as a value of its Go type.
type constant struct {
	name  spec.Word
	value any
}

// evaluateConsts works out a variant's consts. Each has a line of its own in a Go file,
// by which errors are traced back.
func evaluateConsts(v *plan.Variant, errs *diag.List) (consts []constant) {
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
	if t := v.Records.Type(v.Type); t != nil && t.IsScalar() {
		text += "type T = " + t.Computed().Name + "\n"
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
	maps.Copy(known, v.Sizes)
	return known
}

// goValue is nil if no C type can hold the constant.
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
