//go:build unix

package main

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

// A rival sets up a kernel, and the Go that one would write in its place.
type rival struct {
	name  string
	setUp func(s *setting) (kernel func() error, plain func())
}

// BenchmarkCPU runs each kernel and its plain Go in turn, and reports the least processor time of each. That of the
// first launch includes compiling, unless a cache has the kernel. Run it on one core, as docs/performance.md shows.
func BenchmarkCPU(b *testing.B) {
	data := &inputs{n: 1 << 22}
	for _, device := range []string{"go", "opencl"} {
		b.Run(device, func(b *testing.B) {
			dev, err := gpu.Open(device)
			if err != nil {
				b.Skip(err)
			}
			for _, r := range slices.Concat(loopRivals, itemRivals, foldRivals, gridRivals, sortRivals, runRivals(4), runRivals(1000), rowRivals) {
				b.Run(r.name, func(b *testing.B) { r.race(b, &setting{inputs: data, dev: dev}) })
			}
			if err := dev.Close(); err != nil {
				b.Error(err)
			}
		})
	}
}

func (r rival) race(b *testing.B, s *setting) {
	kernel, plain := r.setUp(s)
	launch := func() { s.check(errors.Join(kernel(), s.dev.Sync())) }
	first, ours, theirs := spent(s, launch), math.Inf(1), math.Inf(1)
	for b.Loop() {
		ours, theirs = min(ours, spent(s, launch)), min(theirs, spent(s, plain))
	}
	if err := errors.Join(s.err, s.free()); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first, "first-ms")
	b.ReportMetric(ours, "kernel-ms")
	b.ReportMetric(theirs, "plain-ms")
	b.ReportMetric(ours/theirs, "ratio")
}

// spent is the processor time of some work in milliseconds, on all threads and in the linker that PoCL starts.
func spent(s *setting, work func()) float64 {
	used := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			s.check(syscall.Getrusage(who, &usage))
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return total
	}
	start := used()
	work()
	return (used() - start).Seconds() * 1e3
}

var sink float32

func total(x []float32) (total float32) {
	for _, v := range x {
		total += v
	}
	return total
}

func runningTotals(x, y []float32) {
	var total float32
	for i, v := range x {
		total += v
		y[i] = total
	}
}

var loopRivals = []rival{
	{"saxpy", func(s *setting) (func() error, func()) {
		x, y := s.floats(0), make([]float32, s.n)
		return saxpy(s, 0).run, func() {
			for i, v := range x {
				y[i] += 0.5 * v
			}
		}
	}},
	{"sum", func(s *setting) (func() error, func()) {
		return sum(s, 0).run, func() { sink = total(s.floats(0)) }
	}},
	{"sqdist", func(s *setting) (func() error, func()) {
		x, y := s.floats(0), s.floats(1)
		return sqdist(s).run, func() {
			var total float32
			for i, v := range x {
				total += (v - y[i]) * (v - y[i])
			}
			sink = total
		}
	}},
	{"scan", func(s *setting) (func() error, func()) {
		y := make([]float32, s.n)
		return scan(s).run, func() { runningTotals(s.floats(0), y) }
	}},
}

type placed struct {
	key   float32
	place int64
}

// sortPlaces is stable, as places break ties. That is several times as fast as slices.SortStableFunc.
func sortPlaces(x []float32, pairs []placed) {
	for i, key := range x {
		pairs[i] = placed{key, int64(i)}
	}
	slices.SortFunc(pairs, func(a, b placed) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(a.place, b.place)
	})
}

// keepGreatest inserts into a sorted list each value that beats its last.
func keepGreatest(x []float32, best []placed) {
	sortPlaces(x[:len(best)], best)
	slices.Reverse(best)
	least := best[len(best)-1].key
	for i := len(best); i < len(x); i++ {
		if key := x[i]; key > least {
			at, _ := slices.BinarySearchFunc(best, key, func(p placed, key float32) int { return cmp.Compare(key, p.key) })
			copy(best[at+1:], best[at:])
			best[at] = placed{key, int64(i)}
			least = best[len(best)-1].key
		}
	}
}

var sortRivals = []rival{
	{"sort", func(s *setting) (func() error, func()) {
		x, y := random(s.n, 0, (*rand.Rand).Uint32), make([]uint32, s.n)
		return sortKeys(s, x, generated.Sort).run, func() { copy(y, x); slices.Sort(y) }
	}},
	{"sort_float64", func(s *setting) (func() error, func()) {
		host, sorted := random(s.n, 0, (*rand.Rand).NormFloat64), make([]float64, s.n)
		x, y := upload(s, host), alloc[float64](s, s.n)
		return func() error { return generated.Sort(s.dev, x, y) }, func() { copy(sorted, host); slices.Sort(sorted) }
	}},
	{"sort_by_key", func(s *setting) (func() error, func()) {
		keys, values, pairs := upload(s, s.floats(0)), alloc[uint32](s, s.n), make([]placed, s.n)
		sorted := alloc[float32](s, s.n)
		return func() error { return generated.SortByKey(s.dev, keys, values, sorted, values) }, func() { sortPlaces(s.floats(0), pairs) }
	}},
	{"argsort", func(s *setting) (func() error, func()) {
		x, places, pairs := upload(s, s.floats(0)), alloc[int64](s, s.n), make([]placed, s.n)
		return func() error { return generated.Argsort(s.dev, x, places) }, func() { sortPlaces(s.floats(0), pairs) }
	}},
	argsortRival("argsort_rows_16", 16),
	argsortRival("argsort_rows_1000", 1000),
	topRival("top_10", 1<<22, 10),
	topRival("top_1000", 1<<22, 1000),
	topRival("top_5_of_256", 256, 5),
	topRival("top_50_of_50257", vocabulary, 50),
}

func argsortRival(name string, width int) rival {
	return rival{name, func(s *setting) (func() error, func()) {
		host := s.floats(0)[:s.n/width*width]
		x, y, places, pairs := upload(s, host), alloc[float32](s, len(host)), alloc[int64](s, len(host)), make([]placed, len(host))
		return func() error { return generated.ArgsortRows(s.dev, width, x, y, places) }, func() {
			for at := 0; at < len(host); at += width {
				sortPlaces(host[at:at+width], pairs[at:at+width])
			}
		}
	}}
}

func topRival(name string, width, k int) rival {
	return rival{name, func(s *setting) (func() error, func()) {
		rows := s.n / width
		x, best := pattern(normal).rows(rows, width), make([]placed, rows*k)
		return topK(s, rows, width, k, normal).run, func() {
			for row := range rows {
				keepGreatest(x[row*width:][:width], best[row*k:][:k])
			}
		}
	}}
}
