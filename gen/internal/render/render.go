// Package render lays planned kernels out as CUDA, OpenCL and Go, with the templates.
//
// Templates call the exported methods of the views here by name, so a search for
// a method's callers must cover templates/ too.
package render

import (
	"strings"

	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A Header returns the first line of the generated file with the given name.
type Header func(file string) string

// Stem is the name of the files that hold a variant's sources, without the extension. Only a hand-written
// kernel has files for each variant. The ending keeps it from being a name that Windows reserves.
func Stem(v *plan.Variant) string {
	stem := strings.ToLower(strings.ReplaceAll(v.Kernel.Name.Text, "-", "_"))
	if v.Kernel.Source != nil {
		stem += v.Suffix()
	}
	return stem + "_gen"
}

// wrap breaks prose into lines that fit a comment. None starts with +build, which Go would take for a constraint.
func wrap(text string) []string {
	const width = 96
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && (len(lines[last])+1+len(word) <= width || word == "+build") {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
