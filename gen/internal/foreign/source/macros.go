package source

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// macros holds the value of T and of each size, tuning value and const.
func (f *file) macros() map[string]string {
	macros := map[string]string{}
	if f.Type != "" {
		macros["T"], _ = f.cType(f.Type)
	}
	for _, name := range f.OpenSizes() {
		macros[name] = "KG_SIZE_" + name
	}
	for name, value := range integers(f.Variant) {
		macros[name] = strconv.FormatInt(value, 10)
	}
	for _, c := range f.consts {
		macros[c.name.Text] = f.literal(c.value)
		if text, ok := c.value.(string); ok {
			macros[c.name.Text] = stringLiteral(text)
		}
	}
	return macros
}

// prelude stands before the source: the headers that it takes for granted, and the macros.
func (f *file) prelude(macros map[string]string) (lines []ctext.Line) {
	switch t := ir.Scalar(f.Type); {
	case f.isCUDA() && t != nil && t.CUDAHeader != "":
		lines = append(lines, lineAt(f.site(f.Kernel.Name.Pos), "#include <%s>", t.CUDAHeader))
	case !f.isCUDA() && f.Kernel.Math == "exact":
		lines = ownLines("#pragma OPENCL FP_CONTRACT OFF")
	}
	if f.isCUDA() { // nvcc gives every file these
		lines = append(lines, ownLines("#include <math.h>\n#include <limits.h>")...)
	}
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		lines = append(lines, ownLines("#define %s %s", name, macros[name])...)
	}
	return lines
}

// builtIntoOpenCL lists the standard headers whose contents OpenCL has with no include.
var builtIntoOpenCL = strings.Fields("<math.h> <float.h> <limits.h> <stdio.h> <stdlib.h> <stddef.h> <stdbool.h>")

// shield hides the macros from installed headers, and from declarations that have
// a parameter of the same name, such as template <typename T, int N>.
func (f *file) shield(u *ctext.Unit, macros map[string]string) (lines []ctext.Line) {
	hidden := make([][]string, len(u.Lines)+1)
	source, standIns := slices.Clone(u.Lines), map[int][]ctext.Line{}
	for _, d := range u.Directives {
		switch header := ctext.Join(d.Rest); {
		case d.Name != "include":
		case f.isCUDA():
			hidden[d.First] = slices.Collect(maps.Keys(macros))
		case header == "<stdint.h>":
			standIns[d.First], source[d.First].Text = embedded("target/opencl/stdint.cl"), ""
		case slices.Contains(builtIntoOpenCL, header):
			source[d.First].Text = ""
		}
	}
	for _, d := range u.Decls() {
		names := slices.DeleteFunc(ctext.Names(d.Template, d.Params), func(name string) bool { return macros[name] == "" })
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		for line := d.Tokens[0].Line; line <= d.Tokens[len(d.Tokens)-1].Line; line++ {
			hidden[line] = append(hidden[line], names...)
		}
	}
	var active []string
	for i, names := range hidden {
		if names = slices.Compact(slices.Sorted(slices.Values(names))); !u.Joined[i] && !slices.Equal(names, active) {
			for _, name := range active {
				lines = append(lines, ownLines("#undef %s\n#define %[1]s %s", name, macros[name])...)
			}
			for _, name := range names {
				lines = append(lines, ownLines("#undef %s", name)...)
			}
			active = names
		}
		if i < len(source) {
			lines = append(append(lines, source[i]), standIns[i]...)
		}
	}
	return lines
}
