package launch

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Launch checks the arguments, which are the open sizes and then the Params, and
// enqueues the variant for them and the element type.
func (k *Kernel) Launch(q gpu.Queue, elementType string, args ...Arg) error {
	defer runtime.KeepAlive(q)
	return k.launch(core.QueueOf(q), elementType, args)
}

// Silent is the kernel, less what it prints. It is for tools that launch one again and again.
type Silent struct{ *Kernel }

// Launch is as [Kernel.Launch].
func (k Silent) Launch(q gpu.Queue, elementType string, args ...Arg) error {
	p, err := k.program()
	if err != nil || k.Prints == nil {
		return k.Kernel.Launch(q, elementType, args...)
	}
	defer runtime.KeepAlive(q)
	return k.blame(p.launchPrinting(core.QueueOf(q), elementType, args, io.Discard))
}

func (k *Kernel) blame(err error) error {
	if err == nil || errors.As(err, new(*gpu.BuildError)) { // it leads with the spec's line instead
		return err
	}
	return fmt.Errorf("%s: %w", k.Name, err)
}

func (k *Kernel) launch(q *core.Queue, elementType string, args []Arg) error {
	p, err := k.program()
	if err == nil && k.Prints != nil {
		err = p.launchPrinting(q, elementType, slices.Clone(args), os.Stderr) // the copy keeps other kernels' arguments off the heap
	} else if err == nil {
		err = p.submit(q, elementType, args)
	}
	return k.blame(err)
}

func (p *program) submit(q *core.Queue, elementType string, args []Arg) error {
	if q != nil && q.Device.Logger(slog.LevelDebug) == nil { // saves two calls, which show in the time of a tiny launch
		return q.Submit(func() (core.Chore, error) { return p.launcherOn(q.Device).attempt(q, elementType, args) })
	}
	return submit(q, func() (*launcher, core.Chore, error) {
		l := p.launcherOn(q.Device)
		chore, err := l.attempt(q, elementType, args)
		return l, chore, err
	})
}

// Model is what all devices that can share a tuning have in common: the API and
// the name, as in "cuda/NVIDIA H100 80GB HBM3".
func Model(q gpu.Queue) string {
	if queue := core.QueueOf(q); queue != nil {
		return queue.Device.Model
	}
	return ""
}

func (k *Kernel) deviceNumber(d *core.Device) int64 {
	return int64(1 + slices.Index(k.Devices, d.Model))
}

// A launcher is a kernel's state on one device, guarded by the device's mutex.
// It is reused so that a launch allocates nothing, and keeps no buffer alive.
type launcher struct {
	*program
	device  *core.Device
	modules map[*plan][]*module

	// What the latest arguments came to. A launch with the same type, lengths
	// and integers reuses it, and so works out no formula.
	current     bool
	elementType string
	values      []int64
	variant     int
	lengths     []int64              // of an item or entry of each argument
	lead        int                  // the batch whose pages give the item counts
	run         struct{ lo, hi int } // the pages that the geometry is for
	geometry    geometry

	err       error // the first from a formula
	operands  []core.Operand
	arguments []driver.Arg
}

func (p *program) launcherOn(d *core.Device) *launcher {
	return core.Attached(d, p.id, func() *launcher { return p.newLauncher(d) })
}

func (p *program) newLauncher(d *core.Device) *launcher {
	l := &launcher{
		program: p,
		device:  d,
		modules: map[*plan][]*module{},
		values:  make([]int64, p.width),
		lengths: make([]int64, len(p.params)),
	}
	for _, param := range p.params {
		if param.Form != Scalar {
			l.operands = append(l.operands, core.Operand{Reads: param.Access != Write, Writes: param.Access != Read})
		}
	}
	for _, at := range capabilities[d.Traits.API] {
		l.values[at] = 1
	}
	if d.Traits.CPU {
		l.values[atCPU] = 1
	}
	copy(l.values[atExtents:], []int64{1, 1, 1})
	l.values[atDevice] = p.deviceNumber(d)
	l.values[atUnits] = d.Traits.Units
	l.values[atMaxShared] = d.Traits.MaxShared
	l.values[atMaxDynamic] = d.Traits.MaxDynamic
	l.assume(d.Traits.Features, floorPow2(d.Traits.MaxBlock))
	return l
}

// attempt enqueues the launch, unless something slow has to be done first.
func (l *launcher) attempt(q *core.Queue, elementType string, args []Arg) (core.Chore, error) {
	if q.Prepares {
		return nil, l.prepare(q, elementType, args)
	}
	if err := l.load(elementType, args); err != nil {
		return nil, err
	}
	if !l.current {
		if err := l.checkSizes(args); err != nil {
			return nil, err
		}
	}
	if err := l.checkOverlap(args); err != nil {
		return nil, err
	}
	switch {
	case q.Defers:
		kept := slices.Clone(args)
		q.Defer(func(q *core.Queue) error { return l.launch(q, elementType, kept) }, l.operands...)
		return nil, nil
	case l.device.Traits.API == driver.Go:
		return nil, l.runTwin(q, args)
	case l.paged:
		return l.enqueuePages(q, args)
	case !l.current:
		if chore, err := l.settle(args); chore != nil || err != nil {
			return chore, err
		}
		l.current = true
	}
	return l.enqueue(q, args)
}

// eval works out a formula. A failure gives 0 and is kept in l.err.
func (l *launcher) eval(e expression) int64 {
	value, err := e.eval(l.values)
	if err == nil {
		return value
	}
	if l.err == nil {
		l.err = badArgument("%s %v", e.text, err)
	}
	return 0
}

func badArgument(format string, args ...any) error {
	return driver.Errorf(gpu.ErrArgument, format, args...)
}

func unsupported(format string, args ...any) error {
	return driver.Errorf(gpu.ErrUnsupported, format, args...)
}

func scratchError(needed, limit int64) error {
	return driver.Errorf(gpu.ErrOutOfMemory,
		"needs %d bytes of scratch, and the limit is %d (see Device.SetScratchLimit)", needed, limit)
}
