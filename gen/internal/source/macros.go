package source

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/ctext"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/spec"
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
			macros[c.name.Text] = strconv.Quote(text)
		}
	}
	return macros
}

func (f *file) prelude(macros map[string]string) (lines []ctext.Line) {
	switch {
	case f.dialect.CUDA && f.Type == "float16":
		lines = append(lines, at(f.Kernel.Name.Pos, "#include <cuda_fp16.h>"))
	case f.dialect.CUDA && f.Type == "bfloat16":
		lines = append(lines, at(f.Kernel.Name.Pos, "#include <cuda_bf16.h>"))
	case !f.dialect.CUDA && f.Kernel.Math == "exact":
		lines = own("#pragma OPENCL FP_CONTRACT OFF")
	}
	if f.dialect.CUDA { // nvcc gives every file these
		lines = append(lines, own("#include <math.h>\n#include <limits.h>")...)
	}
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		lines = append(lines, own("#define %s %s", name, macros[name])...)
	}
	return lines
}

// openCLStdint stands in for stdint.h. What the other standard headers hold is built into OpenCL.
const openCLStdint = `#ifndef KG_STDINT
#define KG_STDINT
typedef char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef uchar uint8_t; typedef ushort uint16_t; typedef uint uint32_t; typedef ulong uint64_t;
#endif`

var builtIntoOpenCL = strings.Fields("<math.h> <float.h> <limits.h> <stdio.h> <stdlib.h> <stddef.h> <stdbool.h>")

// shield hides the macros from installed headers, and from declarations that have
// a parameter of the same name, such as template <typename T, int N>.
func (f *file) shield(u *ctext.Unit, macros map[string]string) (lines []ctext.Line) {
	hidden := make([][]string, len(u.Lines)+1)
	source := slices.Clone(u.Lines)
	for _, d := range u.Directives {
		switch header := ctext.Join(d.Rest); {
		case d.Name != "include":
		case f.dialect.CUDA:
			hidden[d.First] = slices.Collect(maps.Keys(macros))
		case header == "<stdint.h>":
			lines, source[d.First].Text = own(openCLStdint), ""
		case slices.Contains(builtIntoOpenCL, header):
			source[d.First].Text = ""
		}
	}
	for _, d := range u.Decls() {
		for _, param := range slices.Concat(d.Template, d.Params) {
			if name, _ := ctext.Declared(param); macros[name] != "" {
				for line := d.Tokens[0].Line; line <= d.Tokens[len(d.Tokens)-1].Line; line++ {
					hidden[line] = append(hidden[line], name)
				}
			}
		}
	}
	var active []string
	for i, names := range hidden {
		if names = slices.Compact(slices.Sorted(slices.Values(names))); !u.Joined[i] && !slices.Equal(names, active) {
			for _, name := range active {
				lines = append(lines, own("#undef %s\n#define %[1]s %s", name, macros[name])...)
			}
			for _, name := range names {
				lines = append(lines, own("#undef %s", name)...)
			}
			active = names
		}
		if i < len(source) {
			lines = append(lines, source[i])
		}
	}
	return lines
}

// checks follow the source, and fail at a line of the spec.
func (f *file) checks(u *ctext.Unit, member int) []ctext.Line {
	lines := own("\n// The rest holds the source against its spec.")
	known := integers(f.Variant)
	check := func(name spec.Word) {
		value := "KG_SIZE_" + name.Text
		if n, ok := known[name.Text]; ok {
			value = strconv.FormatInt(n, 10)
		}
		lines = append(lines, own("#if defined(%s) && %[1]s != %s", name.Text, value)...)
		lines = append(lines, at(name.Pos, `#error "kerngen: the source defines %s as another value; put its #define under #ifndef %[1]s"`, name.Text))
		lines = append(lines, own("#endif")...)
	}
	for _, size := range f.Kernel.Sizes {
		check(size.Name)
	}
	for _, knob := range f.Kernel.Tune {
		check(knob.Name)
	}
	if f.dialect.CUDA {
		lines = slices.Concat(lines, f.signatureChecks(member), f.unsetChecks(u, member))
	}
	return lines
}

// checkNames finds arguments of one type in the wrong order, which no compiler can.
func (f *file) checkNames(u *ctext.Unit) {
	entries := slices.DeleteFunc(u.Kernels(), func(d ctext.Decl) bool { return d.Name != f.code.BareName() })
	for _, d := range entries {
		if other, found := u.Overload(d, entries); found && d.Scope+d.Name == f.code.Entry.Text {
			f.errs.Addf(f.code.Entry.Pos, "%s is overloaded at %s, and a spec cannot pick an overload; rename it, or make it a template",
				d.Name, shortPos(u.Lines[other.Body[0].Line].Pos()))
			return
		}
	}
	slots := f.parameters()
	if len(entries) != 1 || len(entries[0].Params) != len(slots) {
		return
	}
	var names []string
	for _, param := range entries[0].Params {
		name, _ := ctext.Declared(param)
		names = append(names, name)
	}
	for i, slot := range slots {
		if place := slices.Index(names, slot.Name.Text); place >= 0 && place != i {
			f.errs.Addf(slot.Name.Pos, "%s is parameter %d here, and %d of %s at %s; list the arguments in the entry's order",
				slot.Name.Text, i+1, place+1, entries[0].Name, shortPos(u.Lines[entries[0].Params[place][0].Line].Pos()))
			return
		}
	}
}

func shortPos(pos diag.Pos) string { return pos.File + ":" + strconv.Itoa(pos.Line) }

// parameters lists the arguments that the entry takes in this language.
func (f *file) parameters() []spec.Slot {
	return slices.DeleteFunc(slices.Clone(f.Kernel.Source.Slots), func(s spec.Slot) bool { return f.dialect.CUDA && (s.Constant || s.Local) })
}
