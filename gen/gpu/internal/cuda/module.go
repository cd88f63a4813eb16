package cuda

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
	"github.com/kerngen/kerngen/gen/gpu/internal/ptx"
)

type module struct {
	device *device
	handle uintptr
	names  []string // of a hand-written program's entry and symbols
	binary []byte
}

// Compile prefers NVRTC to embedded PTX, since it compiles for this very device.
func (d *device) Compile(p driver.Program) (driver.Module, error) {
	err := d.noCompiler
	if err == nil {
		var m driver.Module
		if m, err = d.compile(p); err == nil {
			return m, nil
		}
	}
	embedded, absent := ptx.Best(ptx.Embedded(), ptx.KeyOf(p), d.arch, d.release)
	switch {
	case absent == nil:
		return d.load(&module{names: embedded.Names}, append([]byte(embedded.Text), 0), "the embedded PTX")
	case d.noCompiler != nil:
		return nil, driver.Errorf(driver.ErrUnsupported, "%w, and %w", absent, err)
	}
	return nil, err
}

func (d *device) compile(p driver.Program) (driver.Module, error) {
	result, err := d.compiler.Compile(p, d.target)
	if err != nil {
		return nil, err
	}
	return d.Load(p, append([]byte(strings.Join(result.Names, " ")+"\n"), result.Image...))
}

// Load takes a line of mangled names, and then an image.
func (d *device) Load(_ driver.Program, data []byte) (driver.Module, error) {
	names, image, _ := bytes.Cut(data, []byte("\n"))
	if len(image) == 0 {
		return nil, errors.New("the binary has no image")
	}
	m := &module{names: strings.Fields(string(names)), binary: data}
	return d.load(m, bytes.Clone(image), fmt.Sprint("code from ", d.compiler)) // the copy is aligned
}

func (d *device) load(m *module, image []byte, what string) (driver.Module, error) {
	m.device = d
	err := d.call(cuModuleLoadData, uintptr(unsafe.Pointer(&m.handle)), uintptr(unsafe.Pointer(&image[0])))
	if errors.Is(err, driver.ErrDeviceLost) || errors.Is(err, driver.ErrOutOfMemory) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("a driver for %s cannot load %s: %w", ptx.Describe(d.release), what, err)
	}
	return m, nil
}

func (m *module) Function(name string) (f driver.Function, err error) {
	err = m.device.call(cuModuleGetFunction,
		uintptr(unsafe.Pointer(&f.Handle)), m.handle, uintptr(unsafe.Pointer(dynlib.CString(name))))
	if err == nil {
		f.MaxBlock, err = m.attribute(f, functionMaxThreadsPerBlock)
	}
	if err == nil {
		f.State, err = m.stateOf(f)
	}
	return f, err
}

func (m *module) attribute(f driver.Function, which uintptr) (int64, error) {
	var value int32
	err := m.device.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&value)), which, f.Handle)
	return int64(value), err
}

func (m *module) AllowShared(f driver.Function) (int64, error) {
	static, err := m.attribute(f, functionSharedBytes)
	if err != nil {
		return 0, err
	}
	most := m.device.traits.MaxDynamic - static
	return most, m.device.call(cuFuncSetAttribute, f.Handle, functionMaxDynamicSharedBytes, uintptr(most))
}

func (m *module) Entry(entry int, symbols []int, alignmentTable string) (*driver.Entry, error) {
	d := m.device
	f, err := m.Function(m.names[entry])
	if err != nil {
		return nil, err
	}
	e := &driver.Entry{Function: f, MaxBlocks: d.maxBlocks, MaxGrids: d.maxGrids, Cooperative: slices.Contains(m.names, driver.CooperativeNote(entry))}
	if e.MaxDynamicShared, err = m.AllowShared(f); err != nil {
		return nil, err
	}
	for _, i := range symbols {
		symbol, err := m.symbol(m.names[i])
		if err != nil {
			return nil, err
		}
		e.Symbols = append(e.Symbols, symbol)
	}
	e.Params, err = m.params(alignmentTable)
	return e, err
}

func (m *module) symbol(name string) (s driver.Symbol, err error) {
	err = m.device.call(cuModuleGetGlobal, uintptr(unsafe.Pointer(&s.Handle)), uintptr(unsafe.Pointer(&s.Bytes)),
		m.handle, uintptr(unsafe.Pointer(dynlib.CString(name))))
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return s, err
}

func (m *module) params(alignmentTable string) ([]driver.Param, error) {
	symbol, err := m.symbol(alignmentTable)
	if err != nil {
		return nil, err
	}
	table := make([]byte, symbol.Bytes)
	if err := m.device.Read(table, driver.Address{Memory: symbol.Memory}); err != nil {
		return nil, err
	}
	params := make([]driver.Param, len(table)/4)
	for i := range params {
		params[i].Align = int64(binary.LittleEndian.Uint32(table[4*i:]))
	}
	return params, nil
}

// Binary is empty for embedded PTX, whose machine code the driver caches itself.
func (m *module) Binary() ([]byte, error) { return m.binary, nil }
func (m *module) Release() error          { return m.device.call(cuModuleUnload, m.handle) }
