package launch

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/nvrtc"
	"github.com/kerngen/kerngen/gen/gpu/internal/ptx"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// EmbedPTX takes a file that kerngen build --ptx wrote. Its result is there so
// that a wrapper can call it while its package's variables are initialised.
func EmbedPTX(file string) bool {
	ptx.Add(file)
	return true
}

// A Target is what the generator compiles for ahead of time.
type Target struct {
	OpenCL *gpu.Device
	Arch   int // without that device, a CUDA compute capability such as 90
}

// A Built is one entry that was compiled ahead of time.
type Built struct {
	Entry string
	Plan  int
	driver.Usage
	PTX string // a part of a file for EmbedPTX, with the first entry of each module
}

var compilers sync.Map // by Arch

func (t Target) compiler() (*nvrtc.Compiler, error) {
	find, _ := compilers.LoadOrStore(t.Arch, sync.OnceValues(func() (*nvrtc.Compiler, error) { return nvrtc.Find(t.Arch) }))
	return find.(func() (*nvrtc.Compiler, error))()
}

// Check says why nothing can be compiled for the target, or is nil.
func (t Target) Check() error {
	if t.OpenCL != nil {
		if err := t.OpenCL.Info().Err; err != nil {
			return err
		}
		if t.device().Traits.API != driver.OpenCL {
			return badArgument("%s is not an OpenCL device", t.OpenCL.Info().ID)
		}
		return nil
	}
	_, err := t.compiler()
	if err != nil && !errors.As(err, new(*nvrtc.MisfitError)) {
		return driver.Errorf(gpu.ErrNoDevice, "%w", err)
	}
	return err
}

// device has, for CUDA, only the traits. All its devices share the limits that
// plans' constants depend on.
func (t Target) device() *core.Device {
	if t.OpenCL != nil {
		return core.QueueOf(t.OpenCL).Device
	}
	traits := driver.Traits{API: driver.CUDA, Units: 132, MaxBlock: 1024, MaxShared: 48 << 10}
	if c, err := t.compiler(); err == nil {
		traits.Features = nvrtc.Target{Arch: t.Arch}.Features(c.Release(), traits.Units)
	}
	return &core.Device{Traits: traits}
}

// eachDevice builds for the target's device and, on CUDA, for each model that has a tuning.
func (t Target) eachDevice(k *Kernel, build func(*core.Device) ([]Built, error)) ([]Built, error) {
	defer runtime.KeepAlive(t.OpenCL)
	if err := t.Check(); err != nil {
		return nil, err
	}
	all, err := build(t.device())
	for _, model := range k.Devices {
		if err != nil || t.OpenCL != nil || !strings.HasPrefix(model, "cuda/") {
			continue
		}
		d := t.device()
		d.Model = model
		var tuned []Built
		tuned, err = build(d)
		all = append(all, slices.DeleteFunc(tuned, func(b Built) bool { return slices.Contains(all, b) })...)
	}
	return all, err
}

// Build compiles each plan that a variant may use with these values of the open sizes.
func (k *Kernel) Build(t Target, variant int, sizes []int64) ([]Built, error) {
	return t.eachDevice(k, func(d *core.Device) ([]Built, error) { return k.build(t, d, variant, sizes) })
}

func (k *Kernel) build(t Target, d *core.Device, variant int, sizes []int64) ([]Built, error) {
	p, err := k.program()
	if err != nil {
		return nil, err
	}
	l := p.newLauncher(d)
	l.values[atScratchLimit] = core.DefaultScratchLimit
	copy(l.values[atArgs:], sizes)
	var all []Built
	for plan, constants := range l.foreseen(variant, false) {
		source, err := plan.source(k, &l.device.Traits, constants)
		if err = cmp.Or(l.err, err); err != nil {
			return nil, k.blame(err)
		}
		built, err := t.compile(source, plan.entries(), 0)
		if err != nil {
			return nil, k.blame(k.explain(err))
		}
		for _, b := range built {
			b.Plan = plan.index
			all = append(all, b)
		}
	}
	return all, nil
}

// foreseen yields each plan that a variant may use with the current sizes, and its constants.
// Unless the device is exact, it stands for any that has no more features.
func (l *launcher) foreseen(variant int, exact bool) iter.Seq2[*plan, []int64] {
	return func(yield func(*plan, []int64) bool) {
		for i := range l.plans[variant] {
			p := &l.plans[variant][i]
			if constants, may, must := l.foresee(p, exact); may && !yield(p, constants) || must {
				return
			}
		}
	}
}

// foresee works out a plan's constants, and whether its condition may or must
// hold, whatever the arguments.
func (l *launcher) foresee(p *plan, exact bool) (constants []int64, may, must bool) {
	known := map[string]int64{}
	for _, at := range []int{atCPU, atShuffles, atProgress, atManyRegisters, atMaxBlock, atMaxShared, atDevice} {
		known[builtinNames[at]] = l.values[at]
	}
	for _, at := range []int{atMaxCluster, atTensorCores, atPairs} { // a device that could have these may still do without
		if l.values[at] == 0 || exact {
			known[builtinNames[at]] = l.values[at]
		}
	}
	if exact {
		known[builtinNames[atUnits]], known[builtinNames[atMaxDynamic]] = l.values[atUnits], l.values[atMaxDynamic]
	}
	for i, size := range l.Sizes {
		known[size.Name] = l.values[atArgs+i]
	}
	l.err = nil
	constants = l.values[atArgs+len(l.params):][:p.constants]
	for i := range constants {
		constants[i] = l.eval(p.locals[i].expression)
		known["$"+p.locals[i].name] = constants[i]
		if p.locals[i].text == p.locals[i].name { // a size or a step, which has no dollar sign
			known[p.locals[i].name] = constants[i]
		}
	}
	if p.needsWGMMA() && l.values[atTensorCores] < int64(driver.WGMMA) {
		return nil, false, false
	}
	if !p.when.present() {
		return constants, true, true
	}
	when, _ := formula.Parse(p.when.text) // it has been bound
	holds, settled := when.Fold(known).Constant()
	return constants, !settled || holds != 0, settled && holds != 0
}

// Build is as [Kernel.Build], and also holds the spec against the entry's signature.
func (k *SourceKernel) Build(t Target, variant int, sizes []int64) ([]Built, error) {
	return t.eachDevice(&k.Kernel, func(d *core.Device) ([]Built, error) { return k.build(t, d, variant, sizes) })
}

func (k *SourceKernel) build(t Target, d *core.Device, variant int, sizes []int64) ([]Built, error) {
	s, err := k.prepare()
	if err != nil {
		return nil, err
	}
	var built []Built
	if t.OpenCL != nil {
		m := &sourceModule{source: s, device: d, variant: variant, sizes: sizes, shared: new(sharedModule)}
		if err = m.load(); err == nil {
			err = m.foreseeBlock()
		}
		if err == nil {
			built, err = measure(m.shared.built, []string{k.Entry})
		}
		for i := range built {
			built[i].Entry = k.Kernel.Name
		}
	} else if program, missing := s.programFor(d, variant, sizes); missing != nil {
		err = missing
	} else {
		built, err = t.compile(program, []string{k.Kernel.Name}, k.entryIndex())
	}
	return built, k.Kernel.blame(s.explain(err))
}

// compile finds a hand-written entry at an index of the program's names.
func (t Target) compile(p driver.Program, entries []string, index int) ([]Built, error) {
	if t.OpenCL != nil {
		module, err := t.device().Build(p)
		if err != nil {
			return nil, err
		}
		return measure(module, entries)
	}
	c, _ := t.compiler() // Check has found it
	result, err := c.Compile(p, nvrtc.Target{Arch: t.Arch, Report: true})
	if err != nil {
		return nil, err
	}
	built := make([]Built, len(entries))
	for i, entry := range entries {
		symbol := entry
		if p.HandWritten() {
			symbol = result.Names[index]
		}
		usage, ok := result.Usage[symbol]
		if !ok {
			return nil, fmt.Errorf("%v reports nothing about %s; is it a __global__ function?", c, symbol)
		}
		built[i] = Built{Entry: entry, Usage: usage}
	}
	built[0].PTX = ptx.Module{Key: ptx.KeyOf(p), Arch: t.Arch, Release: c.Release(), Names: result.Names, Text: result.PTX}.String()
	return built, nil
}

func measure(module driver.Module, entries []string) (built []Built, err error) {
	for _, entry := range entries {
		f, err := module.Function(entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry, err)
		}
		usage, err := module.(driver.OpenCLModule).Usage(f)
		if err != nil {
			return nil, err
		}
		built = append(built, Built{Entry: entry, Usage: usage})
	}
	return built, nil
}
