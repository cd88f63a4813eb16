package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
)

// inputs are random values that the workloads share.
type inputs struct {
	n      int
	normal [2][]float32
}

// floats returns one of two sets of n normally distributed values.
func (in *inputs) floats(which int) []float32 {
	if in.normal[which] == nil {
		in.normal[which] = random(in.n, which, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
	}
	return in.normal[which]
}

func random[T any](n, seed int, draw func(*rand.Rand) T) []T {
	values := make([]T, n)
	inParts(n, func(lo, hi int) {
		r := rand.New(rand.NewPCG(uint64(seed), uint64(lo)))
		for i := lo; i < hi; i++ {
			values[i] = draw(r)
		}
	})
	return values
}

// asBytes is the memory of some values.
func asBytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), bytesOf(values))
}

func bytesOf[T any](values []T) int { return len(values) * int(unsafe.Sizeof(*new(T))) }

func inParts(n int, work func(lo, hi int)) {
	var workers sync.WaitGroup
	for part, parts := 0, runtime.GOMAXPROCS(0); part < parts; part++ {
		workers.Go(func() { work(n*part/parts, n*(part+1)/parts) })
	}
	workers.Wait()
}

// A setting holds one workload's buffers, and the first error in using them.
type setting struct {
	*inputs
	dev   *gpu.Device
	frees []func() error
	err   error
}

func (s *setting) check(err error) { s.err = cmp.Or(s.err, err) }

func (s *setting) free() (err error) {
	for _, free := range s.frees {
		err = errors.Join(err, free())
	}
	return err
}

func alloc[T any](s *setting, n int) *gpu.Buffer[T] {
	b, err := gpu.Alloc[T](s.dev, n)
	if s.check(err); err == nil {
		s.frees = append(s.frees, b.Free)
	}
	return b
}

func upload[T any](s *setting, values []T) *gpu.Buffer[T] {
	b := alloc[T](s, len(values))
	s.check(b.Write(values))
	return b
}

// view uploads values to an offset from an aligned address.
func view(s *setting, values []float32, offset int) *gpu.Buffer[float32] {
	b := alloc[float32](s, offset+len(values))
	if s.err == nil {
		b = b.Slice(offset, b.Len())
		s.check(b.Write(values))
	}
	return b
}

// verifyEach downloads a buffer, and checks each of its n parts on all cores.
func verifyEach[T any](b *gpu.Buffer[T], n int, check func(i int, got []T) error) error {
	got, err := b.Download()
	if err != nil {
		return err
	}
	var first sync.Once
	inParts(n, func(lo, hi int) {
		for i, size := lo, len(got)/n; i < hi; i++ {
			if wrong := check(i, got[i*size:][:size]); wrong != nil {
				first.Do(func() { err = fmt.Errorf("wrong result for item %d: %w", i, wrong) })
				return
			}
		}
	})
	return err
}

// near fails for NaN too.
func near(got float32, want, tolerance float64) error {
	if math.Abs(float64(got)-want) <= tolerance {
		return nil
	}
	return fmt.Errorf("got %v, want %v", got, want)
}

func equal[T comparable](got, want T) error {
	if got == want {
		return nil
	}
	return fmt.Errorf("got %v, want %v", got, want)
}
