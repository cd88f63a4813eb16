package suite

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/suite/plain"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// pairs returns each value with each.
func pairs[T any](values []T) (a, b []T) {
	n := len(values)
	return gputest.Make(n*n, func(i int) T { return values[i/n] }), gputest.Make(n*n, func(i int) T { return values[i%n] })
}

// checkCases compares a row of results for each item, and reports each case's first failure.
func checkCases[T gpu.Element](t *testing.T, results *gpu.Buffer[T], items int, want func(i int) (input any, row []T)) {
	t.Helper()
	got, failed := gputest.Download(t, results), map[int]bool{}
	for i := range items {
		input, row := want(i)
		if len(got) != items*len(row) {
			t.Fatalf("got %d results for %d rows of %d", len(got), items, len(row))
		}
		for k, v := range got[i*len(row):][:len(row)] {
			if !gputest.Same(v, row[k]) && !failed[k] {
				failed[k] = true
				t.Errorf("case %d of %v is %v, want %v", k, input, v, row[k])
			}
		}
	}
}

func TestFlow(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, b := pairs(gputest.Make(20, func(i int) int32 { return int32(i - 6) }))
		r := gputest.Output[int64](t, dev, len(a)*len(plain.Flow(0, 0)), 0)
		gputest.Must(t, Flow(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), r))
		checkCases(t, r, len(a), func(i int) (any, []int64) {
			want := plain.Flow(int(a[i]), int(b[i]))
			return []int32{a[i], b[i]}, want[:]
		})
	})
}

func TestValues(t *testing.T) {
	t.Parallel()
	t.Run("fixed", func(t *testing.T) { testValues(t, FixedValues) })
	t.Run("open", func(t *testing.T) {
		testValues(t, func(q gpu.Queue, v, r *gpu.Buffer[int32]) error { return OpenValues(q, plain.N, v, r) })
	})
}

func testValues(t *testing.T, kernel func(q gpu.Queue, v, r *gpu.Buffer[int32]) error) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const items = 3000
		v := gputest.Random[int32](1, items*plain.N)
		for i := range v {
			v[i] &= 7
		}
		r := gputest.Output[int32](t, dev, items*len(plain.Values([plain.N]int32{})), 0)
		gputest.Must(t, kernel(dev, gputest.Upload(t, dev, v), r))
		checkCases(t, r, items, func(i int) (any, []int32) {
			row := [plain.N]int32(v[i*plain.N:])
			want := plain.Values(row)
			return row, want[:]
		})
	})
}
