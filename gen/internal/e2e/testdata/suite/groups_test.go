package suite

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestGroupEditDistance(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{2, 300} {
			const pairs = 9
			a, b := gputest.Random[uint8](1, pairs*n), gputest.Random[uint8](2, pairs*n)
			for i := range a {
				a[i], b[i] = a[i]%3, b[i]%3
			}
			want := gputest.Make(pairs, func(pair int) int32 {
				row := gputest.Make(n+1, func(j int) int32 { return int32(j) })
				for i, x := range a[pair*n:][:n] {
					corner := row[0]
					row[0] = int32(i + 1)
					for j, y := range b[pair*n:][:n] {
						if x != y {
							corner++
						}
						corner, row[j+1] = row[j+1], min(corner, row[j]+1, row[j+1]+1)
					}
				}
				return row[n]
			})
			gputest.Must(t, EditDistance(dev, n, gputest.View(t, dev, a, 1), gputest.Upload(t, dev, b), gputest.Expect(t, dev, want, 0)))
		}
	})
}

func TestGroupArraysOfAnySize(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for n, rows := range map[int]int{3: 301, 9000: 3, 400000: 2} {
			x := gputest.Random[int32](1, rows*n)
			inPlace := gputest.Mirror(t, dev, x, 1)
			for row := range slices.Chunk(x, n) {
				slices.Reverse(row)
				for i := 1; i < n; i++ {
					row[i] += row[i-1]
				}
			}
			gputest.Must(t, ReversedSums(dev, n, inPlace, inPlace))
		}
	})
}

func TestGroupReductions(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{6, 1999} {
			const rows = 70
			x := gputest.Random[int8](1, rows*n)
			y := gputest.Alloc[tally](t, dev, rows)
			gputest.Must(t, Tallies(dev, n, gputest.Upload(t, dev, x), y))
			for i, got := range gputest.Download(t, y) {
				want := tally{least: 100, total: 0.5}
				for _, v := range x[i*n:][:n] {
					want = tally{want.total + float64(v), min(want.least, v), want.odd || v == 99, want.phase - complex(float32(v), 1), want.seen | 1<<(v&15)}
				}
				if got != want {
					t.Fatalf("row %d of %d: got %v, want %v", i, n, got, want)
				}
			}
		}
	})
}

func TestGroupFaultDoesNotHang(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q, divisors := gputest.Stream(t, dev), slices.Repeat([]int32{3}, 5*70)
		gputest.Must(t, Chase(q, gputest.Upload(t, q, divisors), gputest.Expect(t, q, slices.Repeat([]int32{70 * 71 / 2}, 5), 0)))
		gputest.Must(t, q.Sync())
		divisors[2*70+41] = 0
		gputest.Must(t, Chase(q, gputest.Upload(t, q, divisors), gputest.Alloc[int32](t, q, 5)))
		gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("groups.yaml", "divisor", zeroDivisor))
	})
}

func TestGroupStatementsRunOnce(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const h, w = 3, 11
		values := gputest.Make(h*w*40, func(i int) float32 { return float32(i*i%23 - 12) })
		y := slices.Repeat([]gpu.Float16{gpu.ToFloat16(2)}, h*w)
		onDevice := gputest.Mirror(t, dev, y, 1)
		for i := range y {
			if row := values[i*40:][:40]; row[39] <= 0 {
				y[i] = gpu.ToFloat16(2 + slices.Min(row) + 36)
			}
		}
		x := gputest.Upload(t, dev, gputest.Make(len(values), func(i int) gpu.Float16 { return gpu.ToFloat16(values[i]) }))
		tickets, count, last := gputest.Upload(t, dev, make([]uint32, 2)), gputest.Upload(t, dev, make([]int32, 2)), gputest.Upload(t, dev, make([]int32, 3))
		gputest.Must(t, Once(dev, h, w, x, tickets, count, last, onDevice))
		gputest.Equal(t, tickets, []uint32{h * w, 40 * h * w * (h*w + 1) / 2})
		gputest.Equal(t, count, []int32{h * w, 40 * h * w * (w - 1) / 2})
		gputest.Equal(t, last, []int32{-1, -1, 7})
	})
}

func TestGroupStopsAtAPanic(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q, at := gputest.Stream(t, dev), gputest.Make(3*40, func(i int) int32 { return int32(39 - i%40) })
		gputest.Must(t, Guarded(q, gputest.Upload(t, q, at), gputest.Expect(t, q, slices.Repeat([]int32{100*30 + 2*39}, 3), 0)))
		gputest.Must(t, q.Sync())
		at[47] = 1 << 30
		gputest.Must(t, Guarded(q, gputest.Upload(t, q, at), gputest.Alloc[int32](t, q, 3)))
		gputest.Fails(t, q.Sync(), gpu.ErrFault, "no such place")
	})
}

func TestGroupFusedReductions(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const squares = 300 * 301 * 601 / 6
		want := gputest.Make(400, func(i int) uint64 { return uint64(i)*squares + uint64(uint32(i-300)) })
		gputest.Must(t, FusedReductions(dev, gputest.Expect(t, dev, want, 0)))
	})
}
