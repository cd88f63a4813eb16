package launch

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A sourceLauncher is a hand-written kernel's state on one device.
type sourceLauncher struct {
	*launcher
	source  *sourceProgram
	entries []*sourceModule

	buffers []*slot // those of this launch that are not nil
	grid    driver.Grid
	list    []driver.EntryArg
}

func (s *sourceProgram) launcherOn(d *core.Device) *sourceLauncher {
	return core.Attached(d, s.program.id, func() *sourceLauncher { return &sourceLauncher{launcher: s.program.newLauncher(d), source: s} })
}

func (l *sourceLauncher) attempt(q *core.Queue, elementType string, args []Arg) (core.Chore, error) {
	if q.Prepares {
		return nil, l.prepare(q, elementType, args)
	}
	if err := l.check(elementType, args); err != nil || slices.Contains(l.grid.Groups[:], 0) {
		return nil, err
	}
	m := l.module()
	if !m.ready.Load() {
		return func() error { return m.do(m.load) }, nil
	}
	if err := l.layOut(m, args); err != nil {
		return nil, err
	}
	if err := l.checkLimits(m.entry); err != nil {
		return nil, err
	}
	if q.Defers {
		kept := slices.Clone(args)
		q.Defer(func(q *core.Queue) error { return l.source.launch(q, elementType, kept) }, l.operands...)
		return nil, nil
	}
	if _, err := q.Begin(l.operands, nil); err != nil {
		return nil, err
	}
	q.CountLaunch()
	return nil, q.End(l.operands, l.run(q, m, args))
}

func (l *sourceLauncher) module() *sourceModule {
	sizes := l.values[atArgs:][:len(l.Sizes)]
	for _, m := range l.entries {
		if m.variant == l.variant && slices.Equal(m.sizes, sizes) {
			return m
		}
	}
	m := &sourceModule{source: l.source, device: l.device, variant: l.variant, sizes: slices.Clone(sizes), shared: new(sharedModule)}
	if l.device.Traits.API == driver.CUDA && l.source.Module != nil {
		program, _ := l.source.programFor(l.device, m.variant, m.sizes) // check has found the source
		m.shared = sharedModuleFor(l.device, program)
	}
	l.entries = append(l.entries, m)
	return m
}

// layOut lists the entry's parameters and the memory that the launch uses.
func (l *sourceLauncher) layOut(m *sourceModule, args []Arg) error {
	l.list, l.operands = l.list[:0], l.operands[:0]
	for i := range l.source.slots {
		var err error
		switch s := &l.source.slots[i]; {
		case s.Space == SharedSpace:
			l.addShared(s)
		case m.symbols[i] != nil:
			err = l.addSymbol(s, &args[s.arg], m.symbols[i])
		default:
			err = l.addParam(s, &args[s.arg], m.entry.Params[len(l.list)].Align)
		}
		if err != nil {
			return err
		}
	}
	if m.shared.state != nil {
		l.borrow(m.shared.state)
		l.operands[len(l.operands)-1].Writes = true
	}
	for _, s := range l.buffers {
		// Nothing says that an output is overwritten, so it keeps its faults.
		operand := core.Operand{Reads: true, Writes: s.param.Access != Read}
		if a := &args[s.arg]; a.batch() != nil {
			operand.SetBatch(a.batch())
			l.borrow(a.batch().Addresses)
		} else {
			operand.SetView(a.view)
		}
		l.operands = append(l.operands, operand)
	}
	return l.err
}

func (l *sourceLauncher) addShared(s *slot) {
	const tooMany = 1 << 48 // for any device, and too few to overflow
	width := s.width(l.elementType)
	bytes, align := min(l.count(s.count, s.Name), tooMany/width)*width, int64(core.Alignment(int(width)))
	l.grid.Shared = (l.grid.Shared+align-1)/align*align + bytes
	if l.device.Traits.API == driver.OpenCL {
		l.list = append(l.list, driver.EntryArg{Local: true, Bytes: bytes})
	}
}

// addSymbol makes launches on other queues wait before they overwrite the variable.
func (l *sourceLauncher) addSymbol(s *slot, a *Arg, symbol *core.View) error {
	if room := int64(symbol.Len()) / s.width(l.elementType); a.view != nil && int64(a.view.Len()) > room {
		return badArgument("%s has %d elements, and its variable holds %d", s.Name, a.view.Len(), room)
	}
	l.borrow(symbol)
	l.operands[len(l.operands)-1].Writes = true
	return nil
}

func (l *sourceLauncher) addParam(s *slot, a *Arg, align int64) error {
	var arg driver.EntryArg
	switch {
	case s.param.Form == Scalar:
		value := s.scalar(l.elementType, *a)
		arg.Arg = value.value()
	case a.batch() != nil:
		arg = a.batch().Addresses.EntryArg(false)
	case a.view != nil:
		arg = a.view.EntryArg(s.param.Access != Read)
	}
	l.list = append(l.list, arg)
	if align > int64(core.Alignment(int(s.width(l.elementType)))) {
		return checkAlignment(s, a, align)
	}
	return nil
}

// scalar narrows 16-bit floats again, which Value widens for generated kernels.
func (s *slot) scalar(variantType string, a Arg) Arg {
	switch wide := math.Float32frombits(uint32(a.bits)); s.element(variantType) {
	case "float16":
		a.bits = bitsOf(gpu.ToFloat16(wide))
	case "bfloat16":
		a.bits = bitsOf(gpu.ToBFloat16(wide))
	}
	a.class = class(s.width(variantType))
	return a
}

func bitsOf[T gpu.Float16 | gpu.BFloat16](v T) uint64 { return uint64(*(*uint16)(unsafe.Pointer(&v))) }

func (l *sourceLauncher) run(q *core.Queue, m *sourceModule, args []Arg) (err error) {
	for i, symbol := range m.symbols {
		switch s := &l.source.slots[i]; {
		case symbol == nil:
		case s.param.Form == Scalar:
			value := s.scalar(l.elementType, args[s.arg])
			err = q.Store(symbol, value.valueBytes())
		default:
			err = q.CopyTo(symbol, args[s.arg].view)
		}
		if err != nil {
			return err
		}
	}
	l.grid.Cooperative = l.grid.Cooperative || m.entry.Cooperative
	if err = q.Driver.(driver.EntryQueue).LaunchEntry(m.entry.Function, &l.grid, l.list); err == nil {
		return nil
	}
	if misfit := m.blockMisfit(l.grid.Block[:l.grid.Axes]); misfit != "" {
		return badArgument("%s", misfit)
	}
	if threads, _ := product(l.grid.Block[:]...); threads > m.entry.MaxBlock {
		return fmt.Errorf("%w: %w", blockError(threads, m.entry.MaxBlock), err)
	}
	return err
}
