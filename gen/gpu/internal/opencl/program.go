package opencl

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

type program struct {
	device  *device
	handle  uintptr
	kernels []uintptr
}

func (d *device) Compile(source string) (driver.Module, error) {
	if !d.fp64 && strings.Contains(source, "#pragma OPENCL EXTENSION cl_khr_fp64") {
		return nil, driver.Errorf(driver.ErrUnsupported, "%s has no float64 (cl_khr_fp64)", d.name)
	}
	text := dynlib.CString(source)
	return d.build(create(&cl.programFromSource, d.context, 1, uintptr(unsafe.Pointer(&text)), 0))
}

func (d *device) Load(binary []byte) (driver.Module, error) {
	size, data := len(binary), &binary[0]
	return d.build(create(&cl.programFromBinary, d.context, 1, uintptr(unsafe.Pointer(&d.id)),
		uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&data)), 0))
}

func (d *device) build(handle uintptr, err error) (driver.Module, error) {
	defer handlers.Restore()
	if err != nil {
		return nil, err
	}
	p := &program{device: d, handle: handle}
	err = call(&cl.buildProgram, handle, 1, uintptr(unsafe.Pointer(&d.id)), uintptr(unsafe.Pointer(dynlib.CString(d.options))), 0, 0)
	if errors.Is(err, buildProgramFailure) {
		var q query
		if log := q.text(&cl.getBuildInfo, handle, d.id, programBuildLog); log != "" {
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
	kernel, err := create(&cl.createKernel, p.handle, uintptr(unsafe.Pointer(dynlib.CString(name))))
	if err != nil {
		return driver.Function{}, err
	}
	p.kernels = append(p.kernels, kernel)
	var maxBlock, shared int64
	err = errors.Join(
		call(&cl.getKernelInfo, kernel, d.id, kernelWorkGroupSize, 8, uintptr(unsafe.Pointer(&maxBlock)), 0),
		call(&cl.getKernelInfo, kernel, d.id, kernelLocalMemSize, 8, uintptr(unsafe.Pointer(&shared)), 0))
	// A CPU driver would crash on the launch. NVIDIA's compiler has checked
	// already, and its count includes memory of the driver's own.
	if err == nil && !d.nvidia && shared > d.traits.MaxShared {
		err = driver.Errorf(driver.ErrUnsupported,
			"it needs %d bytes of shared memory, and the device's limit is %d", shared, d.traits.MaxShared)
	}
	return driver.Function{Handle: kernel, MaxBlock: maxBlock}, err
}

func (p *program) Binary() ([]byte, error) {
	defer handlers.Restore() // PoCL compiles further here
	var size int
	err := call(&cl.getProgramInfo, p.handle, programBinarySizes, 8, uintptr(unsafe.Pointer(&size)), 0)
	if err != nil || size == 0 {
		return nil, err
	}
	binary := make([]byte, size)
	data := &binary[0]
	return binary, call(&cl.getProgramInfo, p.handle, programBinaries, 8, uintptr(unsafe.Pointer(&data)), 0)
}

func (p *program) Release() (err error) {
	for _, kernel := range p.kernels {
		err = errors.Join(err, call(&cl.releaseKernel, kernel))
	}
	return errors.Join(err, call(&cl.releaseProgram, p.handle))
}
