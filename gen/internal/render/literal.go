package render

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
)

// literal prints a value of a descriptor as Go.
func literal(value any) string {
	switch value := value.(type) {
	case launch.Form:
		return "launch." + []string{"Scalar", "PerItem", "Fixed", "Table", "Paged"}[value]
	case launch.Access:
		return "launch." + []string{"Read", "Write", "Update"}[value]
	case launch.Space:
		return "launch." + []string{"ParamSpace", "ConstantSpace", "SharedSpace"}[value]
	case []sample.Input:
		var inputs []string
		for _, input := range value {
			inputs = append(inputs, fields(input))
		}
		return "[]kerneltest.Input{" + strings.Join(inputs, ", ") + "}"
	case []launch.Step:
		var lines strings.Builder
		for _, step := range value {
			lines.WriteString(fields(step) + ",\n")
		}
		return "[]launch.Step{\n" + lines.String() + "}"
	case []string:
		if len(strings.Join(value, "")) > 80 {
			var lines string
			for _, s := range value {
				lines += fmt.Sprintf("%q,\n", s)
			}
			return "[]string{\n" + lines + "}"
		}
	}
	return fmt.Sprintf("%#v", value)
}

// fields prints a struct's literal without its type and its zero fields.
func fields(value any) string {
	var parts []string
	v := reflect.ValueOf(value)
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			parts = append(parts, v.Type().Field(i).Name+": "+literal(v.Field(i).Interface()))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
