package launch

import (
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Rounds finds the races in one worker's loops over threads. Only the twins of tests use it.
type Rounds struct {
	call *Call
	// Rounds are numbered from 1 across all loops, so that nothing need be cleared between those.
	first, current int64
	watched        map[int]*Watched
}

// A Watched is a variable that the rounds of a loop share, and that some of them assign to.
type Watched struct {
	*Rounds
	name    string
	start   unsafe.Pointer
	grain   uintptr
	touches [][2]touch // for each grain, the first read and the first write
}

type touch struct {
	round int64
	site  int
}

// Rounds returns one for a worker.
func (c *Call) Rounds() *Rounds { return &Rounds{call: c, watched: map[int]*Watched{}} }

// Begin starts a round. Round 0 starts a loop.
func (r *Rounds) Begin(round int) {
	if r.current++; round == 0 {
		r.first = r.current
	}
}

// Watch takes a number for a variable, its first element, and the bytes of its smallest scalar.
func Watch[E any](r *Rounds, number int, name string, start *E, grain uintptr) *Watched {
	if r.watched[number] == nil {
		r.watched[number] = &Watched{Rounds: r, name: name, grain: grain}
	}
	r.watched[number].start = unsafe.Pointer(start)
	return r.watched[number]
}

// Reading notes that the current round reads a part of a variable at a site, and returns the part.
func Reading[E any](w *Watched, part *E, site int) *E {
	w.note(unsafe.Pointer(part), unsafe.Sizeof(*part), site, 0)
	return part
}

// Writing is the same for a write.
func Writing[E any](w *Watched, part *E, site int) *E {
	w.note(unsafe.Pointer(part), unsafe.Sizeof(*part), site, 1)
	return part
}

func (w *Watched) note(part unsafe.Pointer, size uintptr, site, writes int) {
	if size == 0 {
		return
	}
	from := (uintptr(part) - uintptr(w.start)) / w.grain
	to := from + size/w.grain
	if missing := int(to) - len(w.touches); missing > 0 {
		w.touches = append(w.touches, make([][2]touch, missing)...)
	}
	for i := from; i < to; i++ {
		touches := &w.touches[i]
		for wrote := 1; wrote >= 1-writes; wrote-- {
			if earlier := touches[wrote]; w.first <= earlier.round && earlier.round < w.current {
				w.report(earlier, wrote, touch{w.current, site}, writes)
			}
		}
		if touches[writes].round < w.first {
			touches[writes] = touch{w.current, site}
		}
	}
}

func (w *Watched) report(earlier touch, wrote int, later touch, writes int) {
	c, verbs := w.call, [...]string{"reads", "writes"}
	c.raced.Do(func() {
		c.race = driver.Errorf(gpu.ErrFault, "two rounds of a loop over threads race on %s: round %d %s it (%s), and round %d %s the same place (%s)", w.name,
			earlier.round-w.first, verbs[wrote], c.kernel.place(earlier.site), later.round-w.first, verbs[writes], c.kernel.place(later.site))
	})
}
