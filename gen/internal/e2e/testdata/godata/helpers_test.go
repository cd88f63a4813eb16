package godata

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/godata/space"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// onePlanEach is for a body that is slow to compile, and that no plan has a part in.
func onePlanEach(t *testing.T, test func(*testing.T, *gpu.Device)) {
	gputest.Parallel(t, unlessAsGPU(test))
}

func unlessAsGPU(test func(*testing.T, *gpu.Device)) func(*testing.T, *gpu.Device) {
	return func(t *testing.T, dev *gpu.Device) {
		if strings.HasSuffix(t.Name(), "-as-gpu") {
			t.Skip("the CPU's own plan runs the same body")
		}
		test(t, dev)
	}
}

// upload puts data one element past the start of its memory.
func upload[T any](t *testing.T, dev *gpu.Device, data []T) *gpu.Buffer[T] {
	t.Helper()
	whole, err := gpu.Upload(dev, append(make([]T, 1), data...))
	gputest.Must(t, err)
	t.Cleanup(func() { gputest.Must(t, whole.Free()) })
	return whole.Slice(1, whole.Len())
}

func output[T any](t *testing.T, dev *gpu.Device, n int) *gpu.Buffer[T] {
	t.Helper()
	return upload(t, dev, make([]T, n))
}

func download[T any](t *testing.T, b *gpu.Buffer[T]) []T {
	t.Helper()
	data, err := b.Download()
	gputest.Must(t, err)
	return data
}

func equal[T comparable](t *testing.T, b *gpu.Buffer[T], want []T) {
	t.Helper()
	got := download(t, b)
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d is %+v, want %+v", i, got[i], want[i])
		}
	}
}

// The made-up data is small whole numbers, whose sums and products are exact in any order.

func whole(r *rand.Rand) float32 { return float32(r.IntN(17) - 8) }

func vec(r *rand.Rand) space.Vec { return space.Vec{X: whole(r), Y: whole(r), Z: whole(r)} }

func madeUp[T any](n int, one func(*rand.Rand) T) []T {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	return gputest.Make(n, func(int) T { return one(r) })
}

func particles(n int) []Particle {
	return madeUp(n, func(r *rand.Rand) Particle {
		return Particle{uint8(r.Uint32()), r.IntN(2) == 0, float64(r.IntN(50)), vec(r), vec(r), int16(r.Uint32())}
	})
}

func accounts(n int) []Account {
	return madeUp(n, func(r *rand.Rand) Account {
		return Account{ID: r.Int32(), History: [16]int32{3: r.Int32()}, Limits: [9]int64{8: r.Int64()}, Balance: r.Int64N(1000), closed: r.IntN(4) == 0}
	})
}

func pixels(n int) []Pixel {
	return madeUp(n, func(r *rand.Rand) Pixel {
		return Pixel{uint8(r.Uint32()), uint8(r.IntN(8)), uint8(r.Uint32()), uint8(r.Uint32())}
	})
}

func complexes[C complex64 | complex128](n int) []C {
	return madeUp(n, func(r *rand.Rand) C { return C(complex(whole(r), whole(r))) })
}
