package opencl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

type scalar struct {
	name, element string
	bytes         int64
}

var scalars = []scalar{
	{"char", "int8", 1}, {"short", "int16", 2}, {"int", "int32", 4}, {"long", "int64", 8},
	{"uchar", "uint8", 1}, {"ushort", "uint16", 2}, {"uint", "uint32", 4}, {"ulong", "uint64", 8},
	{"float", "float32", 4}, {"double", "float64", 8}, {"half", "float16", 2}, {"bool", "bool", 1}, {"void", "void", 1},
}

var vectorLengths = map[string]int64{"": 1, "2": 2, "3": 4, "4": 4, "8": 8, "16": 16}

var (
	// qualifier matches what a driver leaves in a type's name if it points to arrays: const __global float[3]*.
	qualifier = regexp.MustCompile(`\b(const|volatile|__global|__local|__constant) `)
	// rows matches the rest of such a name after its element.
	rows = regexp.MustCompile(` ?(\(\*\))?\[.*`)
)

// flat names a pointer to arrays as a pointer to their elements.
func flat(declared string) string { return rows.ReplaceAllString(declared, "*") }

// signature describes the entry of a program that was compiled from source.
func (p *program) signature(source driver.Program) ([]driver.Param, error) {
	f, err := p.Function(source.Entry)
	if errors.Is(err, invalidKernelName) {
		var q query
		names := strings.ReplaceAll(strings.Trim(q.text(clGetProgramInfo, p.handle, programKernelNames), ";"), ";", ", ")
		return nil, &driver.CompileError{Log: fmt.Sprintf("error: the source has no kernel %s; it has [%s]", source.Entry, names)}
	} else if err != nil {
		return nil, err
	}
	var q query
	params := make([]driver.Param, q.number(clGetKernelInfo, f.Handle, kernelArgCount))
	for i := range params {
		at := uintptr(i)
		params[i] = driver.Param{
			Name:     q.text(clGetKernelArgInfo, f.Handle, at, argName),
			Declared: qualifier.ReplaceAllString(q.text(clGetKernelArgInfo, f.Handle, at, argTypeName), ""),
			Space:    map[int64]string{argGlobal: "global", argLocal: "local", argConstant: "constant"}[q.number(clGetKernelArgInfo, f.Handle, at, argSpace)],
			Const:    q.number(clGetKernelArgInfo, f.Handle, at, argQualifiers)&argConst != 0,
		}
		resolveBuiltIn(&params[i])
	}
	if q.err == nil && slices.ContainsFunc(params, func(param driver.Param) bool { return param.Element == "" }) {
		return params, p.device.resolveNamed(source, params)
	}
	return params, q.err
}

func resolveBuiltIn(param *driver.Param) {
	name := strings.Replace(strings.TrimRight(flat(param.Declared), "* "), "unsigned ", "u", 1)
	for _, s := range scalars {
		if suffix, ok := strings.CutPrefix(name, s.name); ok && vectorLengths[suffix] > 0 {
			param.Element, param.Bytes = s.element, s.bytes*vectorLengths[suffix]
		}
	}
	if strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t") || name == "sampler_t" {
		param.Element, param.Space = "struct", "" // no argument matches that
	}
}

// enumProbe tells an enum from its integer type: only the latter is compatible with another enum.
const enumProbe = `if (__builtin_types_compatible_p(%[1]s, uint) > __builtin_types_compatible_p(%[1]s, enum kg_unsigned) ||
    __builtin_types_compatible_p(%[1]s, int) > __builtin_types_compatible_p(%[1]s, enum kg_signed)) kg_out[%[2]d] = %[3]d;
`

// resolveNamed finds out what typedefs and structs stand for. Only the compiler
// knows, so it adds a kernel that reports them, and runs that.
func (d *device) resolveNamed(source driver.Program, params []driver.Param) (err error) {
	text := source.Text + "\nenum kg_unsigned { kg_zero }; enum kg_signed { kg_minus = -1 };\n__kernel void kg_probe(__global uint *kg_out) {\n"
	for i, param := range params {
		if param.Element != "" {
			continue
		}
		name := strings.TrimRight(param.Declared, "* ")
		if param.Space != "" { // the name may be that of the pointer
			name = fmt.Sprintf("__typeof__(*(%s)0)", flat(param.Declared))
		}
		text += fmt.Sprintf("kg_out[%d] = sizeof(%s);\nkg_out[%d] = 0", 2*i, name, 2*i+1)
		for number, s := range scalars {
			for suffix := range vectorLengths {
				vector := !slices.Contains([]string{"half", "bool", "void"}, s.name)
				if (suffix == "" || vector) && (d.fp64 || s.name != "double") {
					text += fmt.Sprintf(" + %d * __builtin_types_compatible_p(%s, %s%s)", number+1, name, s.name, suffix)
				}
			}
		}
		text += ";\n" + fmt.Sprintf(enumProbe, name, 2*i+1, len(scalars)+1)
	}
	source.Text = text + "}\n"
	probe, err := d.compile(source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, probe.Release()) }()
	answers := make([]byte, 8*len(params))
	if err := probe.runProbe(answers); err != nil {
		return err
	}
	for i := range params {
		if param := &params[i]; param.Element == "" {
			param.Element, param.Bytes = "struct", int64(binary.LittleEndian.Uint32(answers[8*i:]))
			if number := int(binary.LittleEndian.Uint32(answers[8*i+4:])); number > 0 && number <= len(scalars) {
				param.Element = scalars[number-1].element
			} else if number == len(scalars)+1 {
				param.Element = "enum"
			}
		}
	}
	return nil
}

func (p *program) runProbe(answers []byte) error {
	defer handlers.Restore()
	d := p.device
	f, err := p.Function("kg_probe")
	if err != nil {
		return err
	}
	memory, err := d.Alloc(int64(len(answers)))
	if err != nil {
		return err
	}
	handle, err := d.commandQueue()
	if err != nil {
		return errors.Join(err, d.Free(memory))
	}
	one := [3]int64{1, 1, 1}
	err = (&queue{device: d, handle: handle}).LaunchEntry(f, &driver.Grid{Axes: 1, Groups: one, Block: one},
		[]driver.EntryArg{{Arg: driver.Arg{Bits: uint64(memory.Handle)}, Bytes: int64(len(answers)), Whole: true}})
	if err == nil {
		err = call(clEnqueueReadBuffer, handle, memory.Handle, blocking, 0, uintptr(len(answers)), uintptr(unsafe.Pointer(&answers[0])), 0, 0, 0)
	}
	return errors.Join(err, d.Free(memory), call(clReleaseCommandQueue, handle))
}
