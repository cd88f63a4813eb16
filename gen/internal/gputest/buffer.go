package gputest

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

// canaries is how many elements stand on each side of a view. It keeps alignment.
const canaries = 256

// Upload is View at an aligned offset.
func Upload[T gpu.Element](t testing.TB, q gpu.Queue, data []T) *gpu.Buffer[T] {
	t.Helper()
	return View(t, q, data, 0)
}

// View uploads data to offset elements past an aligned address, amid others
// that must be unchanged when the test ends.
func View[T gpu.Element](t testing.TB, q gpu.Queue, data []T, offset int) *gpu.Buffer[T] {
	t.Helper()
	before, after := Random[T](0xa, canaries+offset), Random[T](0xb, canaries)
	whole, err := gpu.Upload(q, slices.Concat(before, data, after))
	Must(t, err)
	lo, hi := len(before), len(before)+len(data)
	t.Cleanup(func() {
		if !slices.Equal(Download(t, whole.Slice(0, lo)), before) || !slices.Equal(Download(t, whole.Slice(hi, whole.Len())), after) {
			t.Errorf("memory around a view of %d elements at offset %d has changed", hi-lo, offset)
		}
		Must(t, whole.Free())
	})
	return whole.Slice(lo, hi)
}

// Output is a View of n elements of junk, so that a missing store shows.
func Output[T gpu.Element](t testing.TB, q gpu.Queue, n, offset int) *gpu.Buffer[T] {
	t.Helper()
	return View(t, q, Random[T](0xc, n), offset)
}

// Alloc is for a buffer too large to be guarded. It is freed when the test ends.
func Alloc[T any](t testing.TB, q gpu.Queue, n int) *gpu.Buffer[T] {
	t.Helper()
	b, err := gpu.Alloc[T](q, n)
	Must(t, err)
	t.Cleanup(func() { Must(t, b.Free()) })
	return b
}

// Expect is an Output that must hold want when the test ends.
func Expect[T gpu.Element](t testing.TB, q gpu.Queue, want []T, offset int) *gpu.Buffer[T] {
	t.Helper()
	return equalAtEnd(t, Output[T](t, q, len(want), offset), want)
}

// Mirror is a View that must go through what the test then does to data: the two must be equal when it ends.
func Mirror[T gpu.Element](t testing.TB, q gpu.Queue, data []T, offset int) *gpu.Buffer[T] {
	t.Helper()
	return equalAtEnd(t, View(t, q, data, offset), data)
}

func equalAtEnd[T gpu.Element](t testing.TB, b *gpu.Buffer[T], want []T) *gpu.Buffer[T] {
	t.Helper()
	t.Cleanup(func() {
		t.Helper()
		Equal(t, b, want)
	})
	return b
}

// Batch makes a batch of pages.
func Batch[T gpu.Element](t testing.TB, q gpu.Queue, pages ...*gpu.Buffer[T]) *gpu.Batch[T] {
	t.Helper()
	batch, err := gpu.NewBatch(q, pages...)
	Must(t, err)
	return batch
}

// Download returns the contents of b.
func Download[T any](t testing.TB, b *gpu.Buffer[T]) []T {
	t.Helper()
	data, err := b.Download()
	Must(t, err)
	return data
}

// Equal checks that b holds values that are the Same as those wanted.
func Equal[T gpu.Element](t testing.TB, b *gpu.Buffer[T], want []T) {
	t.Helper()
	compare(t, Download(t, b), want, Same[T])
}

// Near checks that b holds floats that are Within tolerance of those wanted.
func Near[T gpu.Element](t testing.TB, b *gpu.Buffer[T], want []float64, tolerance Tolerance) {
	t.Helper()
	compare(t, Download(t, b), want, func(got T, want float64) bool { return tolerance.Within(ToFloat(got), want) })
}

// Same is ==, except that -0 is not 0, and any NaN is any other.
func Same[T gpu.Element](a, b T) bool {
	x, isFloat := asFloat(a)
	if !isFloat {
		return a == b
	}
	y := ToFloat(b)
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// A Tolerance allows an error of Abs, plus Rel times the wanted magnitude.
type Tolerance struct{ Abs, Rel float64 }

// Within is false if either value is NaN. An infinity is near only itself.
func (tol Tolerance) Within(got, want float64) bool {
	return got == want || !math.IsInf(want, 0) && math.Abs(got-want) <= tol.Abs+tol.Rel*math.Abs(want)
}

func compare[G, W any](t testing.TB, got []G, want []W, matches func(G, W) bool) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("got %d elements, want %d", len(got), len(want))
		return
	}
	const shown = 5
	wrong := 0
	for i := range got {
		if matches(got[i], want[i]) {
			continue
		}
		if wrong++; wrong <= shown {
			t.Errorf("element %d of [%d]%T is %[3]v, want %v", i, len(got), got[i], want[i])
		}
	}
	if wrong > shown {
		t.Errorf("and %d more are wrong", wrong-shown)
	}
}
