package gocode

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// An identifier is printed as it is.
type identifier string

// aliases are the names by which generated code knows the types of internal packages.
var aliases = strings.NewReplacer("exact.", "launch.", "sample.", "kerneltest.")

// literal prints a value of a descriptor as Go.
func literal(value any) string {
	switch value := value.(type) {
	case identifier:
		return string(value)
	case launch.Form:
		return "launch." + []string{"Scalar", "PerItem", "Fixed", "Table", "Paged", "Flat"}[value]
	case launch.Access:
		return "launch." + []string{"Read", "Write", "Update"}[value]
	case launch.Space:
		return "launch." + []string{"ParamSpace", "ConstantSpace", "SharedSpace"}[value]
	case [][6]string:
		text := "[][6]string{\n"
		for _, row := range value {
			text += strings.TrimPrefix(literal(row), "[6]string") + ",\n"
		}
		return text + "}"
	case []launch.Plan:
		var plans []string
		for _, p := range value {
			plans = append(plans, "{"+fieldLines(p, "Variants", "When", "Constants", "Values", "Scratch", "PageTile", "Overlaps", "Passes")+"\n}")
		}
		return "[]launch.Plan{" + strings.Join(plans, ", ") + "}"
	}
	if t := reflect.TypeOf(value); t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct {
		return aliases.Replace(t.String()) + elements(value)
	}
	return fmt.Sprintf("%#v", value)
}

// elements prints the braces of a list of structs. Unless it is short or has just one, each has a line.
func elements(list any) string {
	const short = 88
	var texts []string
	for _, element := range reflect.ValueOf(list).Seq2() {
		texts = append(texts, fields(element))
	}
	if oneLine := strings.Join(texts, ", "); (len(oneLine) <= short || len(texts) == 1) && !strings.Contains(oneLine, "\n") {
		return "{" + oneLine + "}"
	}
	return "{\n" + strings.Join(texts, ",\n") + ",\n}"
}

// fields prints a struct's literal without its type and its zero fields.
func fields(v reflect.Value) string {
	var parts []string
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			parts = append(parts, v.Type().Field(i).Name+": "+literal(v.Field(i).Interface()))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// fieldLines prints those of the named fields of a struct that are not zero, each on a new line.
func fieldLines(value any, names ...string) (lines string) {
	for _, name := range names {
		if field := reflect.Indirect(reflect.ValueOf(value)).FieldByName(name); !field.IsZero() {
			lines += "\n" + name + ": " + literal(field.Interface()) + ","
		}
	}
	return lines
}
