package launch

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

const (
	// minChunkCost is the least work that repays handing it to another goroutine.
	minChunkCost = 1 << 15
	// chunksPerWorker evens out uneven work and busy cores.
	chunksPerWorker = 8
)

var errPanicked = errors.New("the twin panicked")

// A Call is one run of a twin on the Go device: a launch, or one page of it.
// It is valid only until the twin returns.
type Call struct {
	kernel       *Kernel
	args         []Arg
	constants    []int64
	memory       [][]byte // for each of args, its buffer or current page
	items, page  int
	elements     int // as $elements
	extents      [maxAxes]int
	scratchLimit int64
	workers      int
	fault        atomic.Uint32
	err          error
	raced        sync.Once
	race         error // the first that Rounds has found
	tally        tally
	carries      []Carries // for each of args
}

// runTwin holds the device's mutex throughout, which is what orders the work of
// the Go device.
func (l *launcher) runTwin(q *core.Queue, args []Arg) (err error) {
	twin := l.Variants[l.variant].Twin
	if twin == nil {
		return unsupported("has no code for the Go device")
	}
	if _, err := q.Begin(l.operands, l.reporter); err != nil {
		return err
	}
	c := &Call{kernel: l.Kernel, args: slices.Clone(args), memory: make([][]byte, len(args)), scratchLimit: l.values[atScratchLimit]}
	c.constants, _ = l.derivations[l.variant].at(l.values) // chooseVariant has checked them
	if l.Variants[l.variant].Carried != nil {
		c.carries = make([]Carries, len(args))
	}
	err = errPanicked
	defer func() {
		q.StoreFault(c.fault.Load())
		err = q.End(l.operands, err)
	}()
	pages := 1
	if l.paged {
		pages = args[l.lead].batch().Len()
	}
	for ; c.page < pages && c.err == nil; c.page++ {
		if l.paged {
			l.turnTo(args, c.page)
		}
		c.items, c.elements, c.workers = int(l.values[atItems]), int(l.values[atElements]), runtime.GOMAXPROCS(0)
		for axis := range c.extents {
			c.extents[axis] = int(l.values[atExtents+axis])
		}
		for i, arg := range args {
			c.memory[i] = arg.bytes(c.page)
		}
		twin(c)
	}
	l.current = !l.paged
	return cmp.Or(c.err, c.race)
}

// Items returns the item count; with batches, that of the current page.
func (c *Call) Items() int { return c.items }

// Extent returns an extent of the shape, or 1 for an axis that it lacks.
func (c *Call) Extent(axis int) int { return c.extents[axis] }

// Page returns the number of the current page, or 0 without batches.
func (c *Call) Page() int { return c.page }

// Fail records a fault, unless it is zero or not the first. It is safe from any
// goroutine.
func (c *Call) Fail(f Fault) { c.fault.CompareAndSwap(0, uint32(f)) }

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
	return true
}

// Parallel covers [0, n) with calls of work on all cores, and waits for them.
// The cost is a rough count of operations for each index. Of the faults that
// work returns, that of the lowest range is recorded.
func (c *Call) Parallel(n, cost int, work func(lo, hi int) Fault) {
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
		panic(j.panicked) // where the caller can recover it
	}
	c.Fail(j.fault)
}

// A job hands out chunks to whichever worker is free.
type job struct {
	n, chunk int
	work     func(lo, hi int) Fault
	next     atomic.Int64

	mu       sync.Mutex
	fault    Fault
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
		if fault := j.work(lo, min(lo+j.chunk, j.n)); fault != 0 {
			j.mu.Lock()
			if j.fault == 0 || lo < j.faultAt {
				j.fault, j.faultAt = fault, lo
			}
			j.mu.Unlock()
		}
	}
}
