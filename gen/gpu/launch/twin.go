package launch

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

const (
	// minChunkCost is the least work that repays handing it to another goroutine.
	minChunkCost = 1 << 15
	// chunksPerWorker evens out uneven work and busy cores.
	chunksPerWorker = 8
)

// A Call is one run of a twin on the Go device: a launch, or one page of it.
// It is valid only until the twin returns.
type Call struct {
	kernel    *Kernel
	args      []Arg
	constants []int64
	portion
	page         int
	probing      bool // the twin is to stop at its first Reserve
	scratchLimit int64
	workers      int
	fault        atomic.Pointer[Fault]
	err          error
	raced        sync.Once
	race         error // the first that Rounds has found
	tally        tally
	carries      []Carries // for each of args
}

// A portion is what a Call has for one page.
type portion struct {
	memory          [][]byte // for each of args, its buffer or current page
	items, elements int
	extents         [maxAxes]int
}

// runTwin enqueues a launch on the Go device. What goes wrong in it is reported as a fault is.
func (l *launcher) runTwin(q *core.Queue, args []Arg) error {
	v := &l.Variants[l.variant]
	if v.Twin == nil {
		return unsupported("has no code for the Go device")
	}
	c := &Call{kernel: l.Kernel, args: withoutMemory(args), scratchLimit: l.values[atScratchLimit]}
	c.constants, _ = l.derivations[l.variant].at(l.values) // chooseVariant has checked them
	if v.Carried != nil {
		c.carries = make([]Carries, len(args))
	}
	portions := l.portions(args)
	if v.Reserves && len(portions) > 0 {
		c.probing, c.portion = true, portions[0]
		if v.Twin(c); c.err != nil {
			return c.err
		}
		c.probing = false
	}
	if _, err := q.Begin(l.operands, c.report); err != nil {
		return err
	}
	q.CountLaunch()
	q.Run(func() driver.Fault { return c.run(v.Twin, portions) })
	l.current = !l.paged
	return q.End(l.operands, nil)
}

// withoutMemory keeps only the scalars and lengths, so that a queued call leaves dropped buffers to the collector.
func withoutMemory(args []Arg) []Arg {
	kept := slices.Clone(args)
	for i, a := range args {
		if a.class == 0 {
			kept[i] = Arg{bits: uint64(a.view.Len())}
		}
	}
	return kept
}

func (l *launcher) portions(args []Arg) []portion {
	portions := make([]portion, 1)
	if l.paged {
		portions = make([]portion, args[l.lead].batch().Len())
	}
	for page := range portions {
		if l.paged {
			l.setItems(l.itemsOfPage(args, page))
		}
		p := portion{memory: make([][]byte, len(args)), items: int(l.values[atItems]), elements: int(l.values[atElements])}
		for axis := range p.extents {
			p.extents[axis] = int(l.values[atExtents+axis])
		}
		for i, arg := range args {
			p.memory[i] = arg.bytes(page)
		}
		portions[page] = p
	}
	return portions
}

// run returns the fault for report.
func (c *Call) run(twin func(*Call), portions []portion) (stored driver.Fault) {
	defer func() {
		if value := recover(); value != nil {
			c.err = fmt.Errorf("internal error, please report it: the twin panicked: %v", value)
		}
		if c.err != nil || c.race != nil {
			stored.Code = math.MaxUint32
		} else if f := c.fault.Load(); f != nil {
			stored = f.stored
		}
		// The queue holds the call until its slot comes round again.
		c.args, c.portion, c.tally, c.carries = nil, portion{}, tally{}, nil
	}()
	for ; c.page < len(portions) && c.err == nil; c.page++ {
		c.portion, c.workers = portions[c.page], runtime.GOMAXPROCS(0)
		twin(c)
	}
	return stored
}

func (c *Call) report(f driver.Fault) error {
	if err := cmp.Or(c.err, c.race); err != nil {
		return c.kernel.blame(err)
	}
	return c.kernel.report(f)
}

// Items returns the item count; with batches, that of the current page.
func (c *Call) Items() int { return c.items }

// Extent returns an extent of the shape, or 1 for an axis that it lacks.
func (c *Call) Extent(axis int) int { return c.extents[axis] }

// Page returns the number of the current page, or 0 without batches.
func (c *Call) Page() int { return c.page }

// Fail records a fault, unless it is nil or not the first. It is safe from any
// goroutine.
func (c *Call) Fail(f *Fault) {
	if f != nil && c.fault.CompareAndSwap(nil, f) {
		f.stored.Page = int32(c.page)
	}
}

// Reserve declares that each worker of later Parallel calls needs this much
// memory, and so limits their number. If even one exceeds the scratch limit, it
// fails the launch and returns false, and the twin must return.
func (c *Call) Reserve(bytes int) bool {
	if bytes < 0 || int64(bytes) > c.scratchLimit {
		c.err = cmp.Or(c.err, scratchError(int64(bytes), c.scratchLimit))
		return false
	}
	if bytes > 0 {
		c.workers = min(c.workers, int(c.scratchLimit)/bytes)
	}
	return !c.probing
}

// Parallel covers [0, n) with calls of work on all cores, and waits for them.
// The cost is a rough count of operations for each index. Of the faults that
// work returns, that of the lowest range is recorded.
func (c *Call) Parallel(n, cost int, work func(lo, hi int) *Fault) {
	if n <= 0 {
		return
	}
	chunk := max(minChunkCost/max(cost, 1), n/(c.workers*chunksPerWorker), 1)
	workers := min(c.workers, n/chunk)
	if workers <= 1 {
		c.Fail(work(0, n))
		return
	}
	j := &job{n: n, chunk: chunk, work: work}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(j.run)
	}
	j.run()
	others.Wait()
	if j.panicked != nil {
		panic(j.panicked) // where run recovers it
	}
	c.Fail(j.fault)
}

// A job hands out chunks to whichever worker is free.
type job struct {
	n, chunk int
	work     func(lo, hi int) *Fault
	next     atomic.Int64

	mu       sync.Mutex
	fault    *Fault
	faultAt  int
	panicked any
}

func (j *job) run() {
	defer func() {
		if value := recover(); value != nil {
			j.mu.Lock()
			defer j.mu.Unlock()
			j.panicked = value
		}
	}()
	for {
		lo := int(j.next.Add(int64(j.chunk))) - j.chunk
		if lo >= j.n {
			return
		}
		if fault := j.work(lo, min(lo+j.chunk, j.n)); fault != nil {
			j.mu.Lock()
			if j.fault == nil || lo < j.faultAt {
				j.fault, j.faultAt = fault, lo
			}
			j.mu.Unlock()
		}
	}
}
