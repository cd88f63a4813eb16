// Package plain is copied into a module beside the random kernels and their judges.
package plain

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A subject is a kernel, and its body as Go compiled it.
type subject struct {
	op, boundary  string
	types         []string // of a, b, c, x, y, digest and, for op: rows, total
	seeds         []uint64 // of its programs
	kernel, judge any
	identity      uint64 // of a histogram's bins
	extents       []int  // its arguments that are extents
	offsets       string // their type, if rows are ragged
	shape         rowShape
}

var subjects = map[int]*subject{}

// A verdict holds inputs, and the outputs that Go gives for them.
type verdict struct {
	layout
	columns   []column
	panicking []column // inputs of which some item panics, if any does
	survives  bool     // some item does not
}

var judging sync.Mutex // guards replay

func (s *subject) columns(l layout, seed uint64) (columns []column) {
	r, rows := rand.New(rand.NewPCG(seed, 1)), len(l.rows)-1
	a, b, c, out := l.places(l.runs - 1)
	lengths := []int{a + 1, b + 1, where(s.op == "ragged", rows, c+1), out + 1, out + 1, where(s.op == "histogram", 16, out+1), rows}
	for i, name := range s.types {
		columns = append(columns, newColumn[name](r, lengths[i]))
	}
	return columns
}

// run returns nil if the body panics.
func (s *subject) run(program int, v *verdict, run int, bins *[16]uint64) (results []reflect.Value) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, ok := cause.(runtime.Error); !ok || s.op != "map" {
				panic(cause)
			}
		}
	}()
	in := v.columns
	a, b, c, _ := v.places(run)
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
	for i := range v.runs {
		if s.run(program, v, i, nil) == nil {
			panics = append(panics, i)
		} else {
			survivor = i
		}
	}
	if v.survives = len(panics) < v.runs; len(panics) == 0 {
		return
	}
	v.panicking = s.columns(v.layout, s.seeds[program])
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
	l := s.layout(s.seeds[program])
	v := &verdict{layout: l, columns: s.columns(l, s.seeds[program]), survives: true}
	if s.op == "map" {
		s.replacePanics(program, v)
	}
	bins, keys := s.emptyBins(), map[int][]any{}
	orderedBy = nil
	for group := 0; group < len(l.groups)-1 && v.survives; group++ {
		replay.group, replay.first = group, l.groups[group]
		replayGroup(l.groups[group+1]-replay.first, func(item int) {
			run := min(replay.first+item, l.runs-1)
			results := s.run(program, v, run, (*[16]uint64)(bins))
			if len(results) > 3 {
				v.columns[6].set(group, results[3])
			}
			if replay.empty {
				return
			}
			_, _, _, out := l.places(run)
			keys[out] = orderedBy
			for i, result := range results[:3] {
				if result.Kind() != reflect.Pointer {
					v.columns[3+i].set(out, result)
				}
			}
		})
	}
	if orderedBy != nil {
		s.arrange(program, v, keys)
	}
	if s.op == "histogram" {
		v.columns[5] = bins
	}
	return v
}

// arrange puts each row of the outputs in the order of their keys, and cuts it or fills it up with zeros.
func (s *subject) arrange(program int, v *verdict, keys map[int][]any) {
	arranged := s.columns(v.layout, s.seeds[program])[3:6]
	for i, kept := range s.shape.kept {
		if kept > 0 {
			arranged[i] = arranged[i].zeros(kept * (len(v.rows) - 1))
		}
	}
	for row, start := range v.rows[:len(v.rows)-1] {
		origins := gputest.Make(v.rows[row+1]-start, func(i int) int { return start + i })
		slices.SortStableFunc(origins, func(a, b int) int { return slices.CompareFunc(keys[a], keys[b], compareKeys) })
		for place, origin := range origins {
			for i, kept := range s.shape.kept {
				if kept == 0 || place < kept {
					arranged[i].set(where(kept == 0, start, row*kept)+place, v.columns[3+i].get(origin))
				}
			}
		}
	}
	copy(v.columns[3:], arranged)
}

func (s *subject) launch(t *testing.T, q gpu.Queue, program int, l layout, columns []column) (outputs []reflect.Value) {
	args := []reflect.Value{reflect.ValueOf(q), reflect.ValueOf(program), make(values[uint32], 2*l.runs).upload(t, q, 0)}
	for _, extent := range s.extents {
		args = append(args, reflect.ValueOf(extent))
	}
	offset := where(s.seeds[program]%4 == 0, 1, 0)
	switch s.offsets {
	case "int32":
		args = append(args, converted[int32](l.rows).upload(t, q, offset))
	case "int64":
		args = append(args, converted[int64](l.rows).upload(t, q, offset))
	}
	for i, c := range columns {
		switch {
		case i < 3:
			args = append(args, c.upload(t, q, offset))
		case i == 5 && s.op == "histogram":
			args = append(args, s.emptyBins().upload(t, q, offset))
		case i < 6 && s.op == "ragged" && s.shape.kept[i-3] == 0: // what lies outside the rows must stay
			args = append(args, s.columns(l, s.seeds[program])[i].upload(t, q, offset))
		default:
			args = append(args, c.junk(t, q, offset))
		}
	}
	if err := reflect.ValueOf(s.kernel).Call(args)[0]; !err.IsNil() {
		t.Fatal(err)
	}
	return args[len(args)-len(columns)+3:]
}

func (s *subject) check(t *testing.T, q gpu.Queue, program int, v *verdict) {
	if v.panicking != nil {
		_, err := s.launch(t, q, program, v.layout, v.panicking)[2].Interface().(*gpu.Buffer[uint64]).Download()
		gputest.Fails(t, err, gpu.ErrFault)
	}
	if !v.survives {
		return
	}
	for i, buffer := range s.launch(t, q, program, v.layout, v.columns) {
		at, got := v.columns[3+i].differs(t, buffer)
		if at < 0 {
			continue
		}
		t.Errorf("%s of %v: %s[%d] is %v, and Go gives %v", s.op, s.types, []string{"x", "y", "digest", "total"}[i], at, got, v.columns[3+i].get(at))
		if s.shape.width == 0 && len(v.groups) == v.runs+1 {
			a, b, c, _ := v.places(at)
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
				if s.op == "group" && strings.HasSuffix(t.Name(), "-as-gpu") {
					t.Skip("PoCL takes hours over so many barriers in branches, so Oclgrind runs these")
				}
				for program, v := range verdicts() {
					t.Run(fmt.Sprint(program), func(t *testing.T) { s.check(t, dev, program, v) })
				}
			})
		})
	}
}
