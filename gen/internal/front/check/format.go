package check

import (
	"go/format"
	"regexp"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// layout matches the tabs that start a line, and the tokens that could hold or hide a raw string's lines.
var layout = regexp.MustCompile("(?m)^\t+|`[^`]*`|" + `//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)

var indentation = regexp.MustCompile(`(?m)^\t+`)

// Format is a [spec.Formatter] that does what gofmt would, with four spaces for a tab as suits YAML.
func Format(code spec.Text, isBody bool, errs *diag.List) string {
	before, after := "", ""
	if isBody {
		before, after = "func _() {\n", "}"
	}
	text := strings.TrimSpace(code.Value)
	if _, file := enclose(code, before, after).parse(errs); file == nil {
		return text
	}
	formatted, err := format.Source([]byte(text))
	if err != nil {
		errs.Addf(code.PosAt(0), "gofmt cannot read this code: %v", err)
		return text
	}
	return layout.ReplaceAllStringFunc(strings.TrimSpace(string(formatted)), func(found string) string {
		if found[0] == '`' {
			return found
		}
		return indentation.ReplaceAllStringFunc(found, func(tabs string) string { return strings.Repeat("    ", len(tabs)) })
	})
}
