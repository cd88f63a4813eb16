// Package plain is copied into a module beside the random kernels and their judges.
package plain

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A subject is a kernel, and its body as Go compiled it.
type subject struct {
	op, boundary  string
	types         []string // of a, b, c, x, y and digest
	seeds         []uint64 // of its programs
	kernel, judge any
	identity      uint64 // of a histogram's bins
}

var subjects = map[int]*subject{}

// A layout says which elements each run of the body reads and writes.
type layout struct {
	runs, group int // collective calls combine a group of runs
	places      func(run int) (a, b, c, out int)
}

var grid = gputest.Grid{1, 19, 37}

func inOrder(i int) (a, b, c, out int) { return i, i, i, i }

var layouts = map[string]layout{
	"map":       {1031, 1, inOrder},
	"histogram": {1031, 1, inOrder},
	"stencil":   {grid.Len(), 1, inOrder},
	"scan":      {4099, 4099, inOrder},
	"sort":      {9001, 9001, inOrder},
	"reduce":    {4099, 4099, func(i int) (a, b, c, out int) { return i, i, i, 0 }},
	"rows":      {grid.Len(), 37, func(i int) (a, b, c, out int) { return i, i % 37, i / 37, i }},
	"columns":   {131 * 37, 131, func(i int) (a, b, c, out int) { return i%131*37 + i/131, i / 131, i % 131, i / 131 }},
	"transpose": {grid.Len(), 1, func(i int) (a, b, c, out int) { return grid.Source(i), grid.Source(i), grid.Source(i), i }},
	"matmul": {9 * 5 * 7 * 19, 19, func(i int) (a, b, c, out int) {
		row, column, inner := i/19/7, i/19%7, i%19
		return row*19 + inner, inner*7 + column, column, i / 19
	}},
	"ranked": {2 * 5 * rankedRow * 3, 3, func(i int) (a, b, c, out int) {
		row, column, inner := i/3/rankedRow, i/3%rankedRow, i%3
		return row*3 + inner, inner*rankedRow + column, column, row*rankedTop + rankedTop - 1
	}},
	"quantized": {9 * 5 * 7 * packedRow, packedRow, func(i int) (a, b, c, out int) {
		row, column, inner := i/packedRow/7, i/packedRow%7, i%packedRow
		return row*packedRow + inner, column*packedRow + inner, column, i / packedRow
	}},
}

// A verdict holds inputs, and the outputs that Go gives for them.
type verdict struct {
	columns   []column
	panicking []column // inputs of which some item panics, if any does
	survives  bool     // some item does not
}

var judging sync.Mutex // guards replay

func (s *subject) columns(seed uint64) (columns []column) {
	r, l := rand.New(rand.NewPCG(seed, 1)), layouts[s.op]
	a, b, c, out := l.places(l.runs - 1)
	for i, last := range []int{a, b, c, out, out, where(s.op == "histogram", 15, out)} {
		columns = append(columns, newColumn[s.types[i]](r, last+1))
	}
	return columns
}

// run returns nil if the body panics.
func (s *subject) run(program int, in []column, run int, bins *[16]uint64) (results []reflect.Value) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, ok := cause.(runtime.Error); !ok || s.op != "map" {
				panic(cause)
			}
		}
	}()
	a, b, c, _ := layouts[s.op].places(run)
	args := []reflect.Value{reflect.ValueOf(program), in[0].get(a), in[1].get(b), in[2].get(c)}
	if s.op == "stencil" {
		args[1] = in[0].window(a, s.boundary)
	}
	if s.op == "histogram" {
		args = append(args, reflect.ValueOf(bins))
	}
	return reflect.ValueOf(s.judge).Call(args)
}

// replacePanics gives each item that panics the inputs of one that does not.
func (s *subject) replacePanics(program int, v *verdict) {
	var panics []int
	var survivor int
	for i := range layouts[s.op].runs {
		if s.run(program, v.columns, i, nil) == nil {
			panics = append(panics, i)
		} else {
			survivor = i
		}
	}
	if v.survives = len(panics) < layouts[s.op].runs; len(panics) == 0 {
		return
	}
	v.panicking = s.columns(s.seeds[program])
	for n, i := range panics {
		for j, in := range v.columns[:3] {
			if in.set(i, in.get(survivor)); n > 0 {
				v.panicking[j].set(i, in.get(i))
			}
		}
	}
}

func (s *subject) emptyBins() values[uint64] { return slices.Repeat([]uint64{s.identity}, 16) }

func (s *subject) verdict(program int) *verdict {
	judging.Lock()
	defer judging.Unlock()
	l, v := layouts[s.op], &verdict{columns: s.columns(s.seeds[program]), survives: true}
	if s.op == "map" {
		s.replacePanics(program, v)
	}
	if s.op == "ranked" {
		s.rankRows(program, v)
		return v
	}
	bins := s.emptyBins()
	for first := 0; first < l.runs && v.survives; first += l.group {
		replayGroup(l.group, func(item int) {
			_, _, _, out := l.places(first + item)
			results := s.run(program, v.columns, first+item, (*[16]uint64)(bins))
			if s.op == "sort" {
				out = orderedPlace
			}
			for i, result := range results {
				if result.Kind() != reflect.Pointer {
					v.columns[3+i].set(out, result)
				}
			}
		})
	}
	if s.op == "histogram" {
		v.columns[5] = bins
	}
	return v
}

func (s *subject) launch(t *testing.T, q gpu.Queue, program int, columns []column) (outputs []reflect.Value) {
	args := []reflect.Value{reflect.ValueOf(q), reflect.ValueOf(program), make(values[uint32], 2*layouts[s.op].runs).upload(t, q, 0)}
	if s.op == "quantized" {
		args = append(args, reflect.ValueOf(5), reflect.ValueOf(packedRow), reflect.ValueOf(7))
	}
	offset := where(s.seeds[program]%4 == 0, 1, 0)
	for i, c := range columns {
		switch {
		case i < 3:
			args = append(args, c.upload(t, q, offset))
		case i == 5 && s.op == "histogram":
			args = append(args, s.emptyBins().upload(t, q, offset))
		default:
			args = append(args, c.junk(t, q, offset))
		}
	}
	if err := reflect.ValueOf(s.kernel).Call(args)[0]; !err.IsNil() {
		t.Fatal(err)
	}
	return args[len(args)-3:]
}

func (s *subject) check(t *testing.T, q gpu.Queue, program int, v *verdict) {
	if v.panicking != nil {
		_, err := s.launch(t, q, program, v.panicking)[2].Interface().(*gpu.Buffer[uint64]).Download()
		gputest.Fails(t, err, gpu.ErrFault)
	}
	if !v.survives {
		return
	}
	for i, buffer := range s.launch(t, q, program, v.columns) {
		at, got := v.columns[3+i].differs(t, buffer)
		if at < 0 {
			continue
		}
		t.Errorf("%s of %v: %s[%d] is %v, and Go gives %v", s.op, s.types, []string{"x", "y", "digest"}[i], at, got, v.columns[3+i].get(at))
		if l := layouts[s.op]; l.group == 1 {
			a, b, c, _ := l.places(at)
			t.Logf("a, b, c = %v, %v, %v", v.columns[0].get(a), v.columns[1].get(b), v.columns[2].get(c))
		}
	}
}

func TestKernels(t *testing.T) {
	for id := range len(subjects) {
		s := subjects[id]
		verdicts := sync.OnceValue(func() []*verdict { return gputest.Make(len(s.seeds), s.verdict) })
		t.Run(fmt.Sprint(id), func(t *testing.T) {
			gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
				for program, v := range verdicts() {
					t.Run(fmt.Sprint(program), func(t *testing.T) { s.check(t, dev, program, v) })
				}
			})
		})
	}
}
