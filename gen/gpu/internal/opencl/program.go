package opencl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

const languageOption = "-cl-std=CL1.2"

type program struct {
	device  *device
	handle  uintptr
	kernels []uintptr

	// These are of a hand-written program.
	entry  string
	params []driver.Param
}

func (d *device) Compile(source driver.Program) (driver.Module, error) {
	p, err := d.compileWithExtensions(source)
	if err != nil {
		return nil, err
	}
	if source.HandWritten() {
		if p.params, err = p.signature(source); err != nil {
			return nil, errors.Join(err, p.Release())
		}
	}
	return p, nil
}

func (d *device) compile(source driver.Program) (*program, error) {
	if d.asGPU && !source.HandWritten() { // unrolling would double the time that tests spend compiling
		source.Text = strings.Replace(source.Text, `_Pragma("unroll")`, `_Pragma("unroll 1")`, 1)
	}
	text := dynlib.CString(source.Text)
	handle, err := create(clCreateProgramWithSource, d.context, 1, uintptr(unsafe.Pointer(&text)), 0)
	if err != nil {
		return nil, err
	}
	return d.build(handle, source)
}

func (d *device) Load(source driver.Program, binary []byte) (driver.Module, error) {
	head, binary, _ := bytes.Cut(binary, []byte{0})
	var params []driver.Param
	if err := json.Unmarshal(head, &params); err != nil {
		return nil, err
	}
	size, data := len(binary), unsafe.SliceData(binary)
	handle, err := create(clCreateProgramWithBinary, d.context, 1, uintptr(unsafe.Pointer(&d.id)),
		uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&data)), 0)
	if err != nil {
		return nil, err
	}
	p, err := d.build(handle, source)
	if err != nil {
		return nil, err
	}
	p.params = params
	return p, nil
}

func (d *device) optionsFor(source driver.Program) string {
	switch {
	case d.nvidia && source.Resident > 0: // its OpenCL has no launch bounds
		const registers, unit, most = 1 << 16, 8, 255
		return fmt.Sprint(d.options, " -cl-nv-maxrregcount=", min(registers/source.Resident/unit*unit, most))
	case !source.HandWritten():
		return d.options
	}
	options, own := d.options, strings.Join(source.Options, " ")
	if strings.Contains(own, "-cl-std=") {
		options = strings.TrimPrefix(options, languageOption)
	}
	return strings.TrimSpace(options + " -cl-kernel-arg-info " + own)
}

// simulatorBuild is held while Oclgrind builds, since two builds at once crash it.
var simulatorBuild sync.Mutex

func (d *device) build(handle uintptr, source driver.Program) (*program, error) {
	defer handlers.Restore()
	if strings.HasPrefix(d.name, "Oclgrind") {
		simulatorBuild.Lock()
		defer simulatorBuild.Unlock()
	}
	p := &program{device: d, handle: handle, entry: source.Entry}
	err := call(clBuildProgram, handle, 1, uintptr(unsafe.Pointer(&d.id)), uintptr(unsafe.Pointer(dynlib.CString(d.optionsFor(source)))), 0, 0)
	if errors.Is(err, invalidBuildOptions) {
		err = &driver.CompileError{Log: fmt.Sprintf("error: %s does not take the options %v", d.name, source.Options)}
	} else if errors.Is(err, buildProgramFailure) {
		var q query
		if log := q.text(clGetProgramBuildInfo, handle, d.id, programBuildLog); log != "" {
			err = &driver.CompileError{Log: log}
		}
		err = errors.Join(err, q.err)
	}
	if err != nil {
		return nil, errors.Join(err, p.Release())
	}
	return p, nil
}

func (p *program) Function(name string) (driver.Function, error) {
	d := p.device
	kernel, err := create(clCreateKernel, p.handle, uintptr(unsafe.Pointer(dynlib.CString(name))))
	if err != nil {
		return driver.Function{}, err
	}
	p.kernels = append(p.kernels, kernel)
	var maxBlock, shared int64
	err = errors.Join(
		call(clGetKernelWorkGroupInfo, kernel, d.id, kernelWorkGroupSize, 8, uintptr(unsafe.Pointer(&maxBlock)), 0),
		call(clGetKernelWorkGroupInfo, kernel, d.id, kernelLocalMemSize, 8, uintptr(unsafe.Pointer(&shared)), 0))
	// A CPU driver would crash on the launch. NVIDIA's compiler has checked
	// already, and its count includes memory of the driver's own.
	if err == nil && !d.nvidia && shared > d.traits.MaxShared {
		err = driver.Errorf(driver.ErrUnsupported,
			"it needs %d bytes of shared memory, and the device's limit is %d", shared, d.traits.MaxShared)
	}
	return driver.Function{Handle: kernel, MaxBlock: maxBlock, Understated: d.nvidia, State: new(arguments)}, err
}

// Binary puts the entry's signature in front, since a driver's binary need not keep it.
func (p *program) Binary() ([]byte, error) {
	defer handlers.Restore() // PoCL compiles further here
	var size int
	err := call(clGetProgramInfo, p.handle, programBinarySizes, 8, uintptr(unsafe.Pointer(&size)), 0)
	if err != nil || size == 0 {
		return nil, err
	}
	binary := make([]byte, size)
	data := &binary[0]
	err = call(clGetProgramInfo, p.handle, programBinaries, 8, uintptr(unsafe.Pointer(&data)), 0)
	head, _ := json.Marshal(p.params) // plain data, so it cannot fail
	return slices.Concat(head, []byte{0}, binary), err
}

func (p *program) Release() (err error) {
	for _, kernel := range p.kernels {
		err = errors.Join(err, call(clReleaseKernel, kernel))
	}
	return errors.Join(err, call(clReleaseProgram, p.handle))
}

// optional says what each extension gives that a kernel cannot do without.
var optional = map[string]string{
	"cl_khr_fp64":                   "float64",
	"cl_khr_int64_base_atomics":     "64-bit atomics",
	"cl_khr_int64_extended_atomics": "64-bit atomic min, max, and, or and xor",
}

var (
	enabling = regexp.MustCompile(`#[ \t]*pragma[ \t]+OPENCL[ \t]+EXTENSION[ \t]+(\w+)[ \t]*:[ \t]*enable`)
	lacking  = regexp.MustCompile(`kg_device_lacks (\w+)`)
)

// compileWithExtensions refuses a source that enables an extension which the device lacks.
// The pragma may be under a condition, so it becomes an #error and the preprocessor decides.
func (d *device) compileWithExtensions(source driver.Program) (*program, error) {
	strict := source
	strict.Text = enabling.ReplaceAllStringFunc(source.Text, func(pragma string) string {
		if name := enabling.FindStringSubmatch(pragma)[1]; optional[name] != "" && !slices.Contains(d.extensions, name) {
			return "#error kg_device_lacks " + name
		}
		return pragma
	})
	if source.HandWritten() && strict.Text != source.Text {
		if p, err := d.compile(source); err == nil { // people also enable what they do not use
			return p, nil
		}
	}
	p, err := d.compile(strict)
	if refused := new(*driver.CompileError); errors.As(err, refused) {
		if match := lacking.FindStringSubmatch((*refused).Log); match != nil {
			return nil, driver.Errorf(driver.ErrUnsupported, "%s has no %s (%s)", d.name, optional[match[1]], match[1])
		}
	}
	return p, err
}
