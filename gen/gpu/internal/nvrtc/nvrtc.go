// Package nvrtc compiles CUDA C++ with NVIDIA's run-time compiler, which needs
// no GPU.
package nvrtc

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// A Compiler is a loaded NVRTC. It is safe for concurrent use.
type Compiler struct {
	major, minor int32
	archs        []int32
	includes     []string // the toolkit's folders of headers
	nearest      toolkit  // the one that suits best, even if too badly to be used
	probes       sync.Map // see probe

	version, errorString, archCount, archList      dynlib.Func
	create, compile, destroy, addName, loweredName dynlib.Func
	log, cubin, ptx                                output
}

// An output is the pair of functions that fetch one product of a compilation.
type output struct{ size, get dynlib.Func }

func load(path string) (*Compiler, error) {
	library, err := dynlib.Open(path)
	if err != nil {
		return nil, err
	}
	c := new(Compiler)
	err = library.Bind(dynlib.API{
		"nvrtcVersion":              &c.version,
		"nvrtcGetErrorString":       &c.errorString,
		"nvrtcGetNumSupportedArchs": &c.archCount,
		"nvrtcGetSupportedArchs":    &c.archList,
		"nvrtcCreateProgram":        &c.create,
		"nvrtcCompileProgram":       &c.compile,
		"nvrtcAddNameExpression":    &c.addName,
		"nvrtcGetLoweredName":       &c.loweredName,
		"nvrtcDestroyProgram":       &c.destroy,
		"nvrtcGetProgramLogSize":    &c.log.size,
		"nvrtcGetProgramLog":        &c.log.get,
		"nvrtcGetCUBINSize":         &c.cubin.size,
		"nvrtcGetCUBIN":             &c.cubin.get,
		"nvrtcGetPTXSize":           &c.ptx.size,
		"nvrtcGetPTX":               &c.ptx.get,
	})
	if err != nil {
		return nil, err
	}
	// In its first compile NVRTC would ignore SIGINT, take it and SIGTERM, and then put Go's handlers
	// back without their flags, so that a signal is lost or crashes the process. It has no switch for that.
	if err := library.Disable("signal"); err != nil {
		return nil, err
	}
	var count int32
	err = errors.Join(
		c.call(&c.version, uintptr(unsafe.Pointer(&c.major)), uintptr(unsafe.Pointer(&c.minor))),
		c.call(&c.archCount, uintptr(unsafe.Pointer(&count))))
	if err != nil {
		return nil, err
	}
	c.archs = make([]int32, max(count, 1))
	if err := c.call(&c.archList, uintptr(unsafe.Pointer(&c.archs[0]))); err != nil {
		return nil, err
	}
	slices.Sort(c.archs)
	c.preloadBuiltins(path)
	c.chooseHeaders(path)
	return c, nil
}

func (c *Compiler) String() string { return fmt.Sprintf("NVRTC %d.%d", c.major, c.minor) }

// Release is the version as the driver counts it: 13000 for 13.0.
func (c *Compiler) Release() int { return int(1000*c.major + 10*c.minor) }

// A Target is what to compile for.
type Target struct {
	Arch   int  // compute capability, such as 90
	PTX    bool // leave the last step to the driver
	Report bool // also keep the PTX, and what each entry uses
}

// Target returns a cubin for the architecture or, if the compiler does not know
// it, PTX for the nearest older one.
func (c *Compiler) Target(arch int) (Target, error) {
	i, known := slices.BinarySearch(c.archs, int32(arch))
	switch {
	case known:
		return Target{Arch: arch}, nil
	case i > 0:
		return Target{Arch: int(c.archs[i-1]), PTX: true}, nil
	}
	return Target{}, fmt.Errorf("%v supports nothing older than sm_%d, and this device is sm_%d: "+
		"set KERNGEN_NVRTC to an older release", c, c.archs[0], arch)
}

// Features are the instructions that code from a release of CUDA can use on so many multiprocessors.
func (t Target) Features(release int, units int64) (f driver.Features) {
	// Clusters of eight are portable but for small GPUs and slices of one. Generated code needs st.async, from 12.1.
	if t.Arch >= 90 && units >= 32 && release >= 12010 {
		f.MaxCluster = 8
	}
	f.Pairs = t.Arch >= 90 && release >= 12000
	switch {
	case t.Arch == 90 && !t.PTX && f.MaxCluster > 0: // no later GPU has wgmma
		f.TensorCores = driver.WGMMA
	case t.Arch >= 80 && release >= 11080: // for the float64 shapes of sm_90
		f.TensorCores = driver.MMA
	}
	return f
}

// Options returns the compiler's command line.
func (t Target) Options() []string {
	kind := "sm"
	if t.PTX {
		kind = "compute"
	}
	return []string{fmt.Sprintf("--gpu-architecture=%s_%d", kind, t.Arch), "--std=c++17"}
}

func (c *Compiler) fetch(program uintptr, what *output) ([]byte, error) {
	var size uintptr
	if err := c.call(&what.size, program, uintptr(unsafe.Pointer(&size))); err != nil {
		return nil, err
	}
	data := make([]byte, max(size, 1))
	return data, c.call(&what.get, program, uintptr(unsafe.Pointer(&data[0])))
}

//go:uintptrescapes
func (c *Compiler) call(f *dynlib.Func, args ...uintptr) error {
	return c.check(f, int32(f.Call(args...)))
}

func (c *Compiler) check(f *dynlib.Func, status int32) error {
	if status == 0 {
		return nil
	}
	name := dynlib.GoString(dynlib.Pointer[byte](c.errorString.Call(uintptr(status))))
	return fmt.Errorf("%s: %s (%d)", f.Name, name, status)
}
