package godata

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/godata/space"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

const many = 5003

func TestMove(t *testing.T) {
	gravity := space.Vec{X: 1, Y: -8}
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		host, err := gpu.AllocHost[Particle](dev, many)
		gputest.Must(t, err)
		data, err := host.Data()
		gputest.Must(t, err)
		want, p := particles(many), output[Particle](t, dev, many)
		copy(data, want)
		gputest.Must(t, gpu.CopyToDevice(dev, p, host))
		step, err := gpu.Record(dev, func(q gpu.Queue) error { return Move(q, gravity, 0.5, p) })
		gputest.Must(t, err)
		gputest.Must(t, Move(dev, gravity, 0.5, p))
		gputest.Must(t, step.Replay(dev))
		for range 2 {
			for i := range want {
				want[i].Advance(gravity, 0.5)
			}
		}
		equal(t, p, want)
		gputest.Must(t, gpu.CopyToHost(dev, host, p))
		if data, err = host.Data(); err != nil || !slices.Equal(data, want) {
			t.Errorf("the host buffer differs: %v", err)
		}
	})
}

func TestFill(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		testFill(t, dev, particles(1)[0])
		testFill(t, dev, accounts(1)[0])
		testFill(t, dev, Colour{1, 2, 2})
		testFill(t, dev, [3]int16{1, 2, 3})
		testFill(t, dev, 1+2i)
		testFill(t, dev, complex64(1+2i))
	})
}

func testFill[T comparable](t *testing.T, dev *gpu.Device, v T) {
	b, err := gpu.Alloc[T](dev, 40)
	gputest.Must(t, err)
	gputest.Must(t, gpu.Fill(dev, b.Slice(1, 38), v))
	equal(t, b, slices.Concat(make([]T, 1), slices.Repeat([]T{v}, 37), make([]T, 2)))
}

func TestPointersAreRefused(t *testing.T) {
	type inner struct{ Next *int }
	type node struct {
		Weight float32
		Links  [2]inner
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		_, err := gpu.Alloc[node](dev, 1)
		gputest.Fails(t, err, gpu.ErrArgument, "Links.Next is of type *int")
		_, err = gpu.Upload(dev, []string{"text"})
		gputest.Fails(t, err, gpu.ErrArgument, "cannot hold string")
		_, err = gpu.AllocHost[struct{}](dev, 1)
		gputest.Fails(t, err, gpu.ErrArgument, "takes no bytes")
	})
}

func batchOf[T any](t *testing.T, dev *gpu.Device, all *gpu.Buffer[T]) *gpu.Batch[T] {
	batch, err := gpu.NewBatch(dev, all.Slice(0, 7), all.Slice(7, 7), all.Slice(7, all.Len()))
	gputest.Must(t, err)
	return batch
}

func TestSettle(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		want := accounts(many)
		colours := madeUp(many, func(r *rand.Rand) Colour { return Colour{uint8(r.Uint32()), 5, uint8(r.Uint32())} })
		a, shade, funds := upload(t, dev, want), output[Colour](t, dev, many), output[int64](t, dev, many)
		gputest.Must(t, Settle(dev, batchOf(t, dev, a), batchOf(t, dev, upload(t, dev, colours)), batchOf(t, dev, shade), batchOf(t, dev, funds)))
		equal(t, funds, gputest.Make(many, func(i int) int64 { return want[i].Available() }))
		equal(t, shade, gputest.Make(many, func(i int) Colour { return Colour{colours[i][2], 5, colours[i][0] + 2*uint8(min(i/7, 1))} }))
		for i := range want {
			want[i].Balance -= int64(colours[i][0])
		}
		equal(t, a, want)
	})
}

func TestTint(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		all := pixels(many)
		p, heat := upload(t, dev, all), output[Celsius](t, dev, many)
		gputest.Must(t, Tint(dev, 0.5, p, heat))
		equal(t, p, gputest.Make(many, func(i int) Pixel { return Pixel{all[i].B, all[i].G, all[i].R, all[i].A} }))
		equal(t, heat, gputest.Make(many, func(i int) Celsius { return Celsius(all[i].A) / 2 }))
	})
}

func TestFollow(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		all, to, chosen := particles(40), madeUp(5, vec), output[Particle](t, dev, 5)
		gputest.Must(t, Follow(dev, upload(t, dev, to), upload(t, dev, []int32{4, 3, 2, 1, 0}), upload(t, dev, all), chosen))
		equal(t, chosen, gputest.Make(5, func(i int) Particle { return all[nearest(to[4-i], all)] }))
	})
}

func TestHeaviestFirst(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		want := particles(many)
		p := upload(t, dev, want)
		gputest.Must(t, HeaviestFirst(dev, p, p))
		slices.SortStableFunc(want, func(a, b Particle) int { return cmp.Compare(b.Mass, a.Mass) })
		equal(t, p, want)
	})
}

func TestCollectives(t *testing.T) {
	all := particles(many)
	var sum space.Vec
	totals, counts := Totals{Peak: [2]float32{0, -100}}, make([]uint32, 4)
	for _, p := range all {
		sum, totals.Count, totals.Peak[1] = sum.Add(p.Position), totals.Count+int32(p.Kind), max(totals.Peak[1], p.Velocity.Y)
		counts[p.Kind%4]++
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		p, middle, got := upload(t, dev, all), output[space.Vec](t, dev, 1), output[Totals](t, dev, 1)
		gputest.Must(t, Centre(dev, p, middle, got))
		equal(t, middle, []space.Vec{sum})
		equal(t, got, []Totals{totals})
		bins := output[uint32](t, dev, 4)
		gputest.Must(t, ByKind(dev, p, bins))
		equal(t, bins, counts)
	})
}

func TestRunning(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		want, sums := accounts(many), complexes[complex64](many)
		a, through := upload(t, dev, want), output[complex64](t, dev, many)
		gputest.Must(t, Running(dev, a, upload(t, dev, sums), through))
		want[0].Balance = want[0].Available()
		for i := 1; i < many; i++ {
			want[i].Balance, sums[i] = want[i-1].Balance+want[i].Available(), sums[i-1]+sums[i]
		}
		equal(t, a, want)
		equal(t, through, sums)
	})
}

func TestRows(t *testing.T) {
	const rows, width = 301, 37
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		want, sums := particles(rows*width), make([]space.Vec, rows)
		p, mean, sorted := upload(t, dev, want), output[space.Vec](t, dev, rows), output[Particle](t, dev, len(want))
		gputest.Must(t, Centred(dev, width, p, mean))
		gputest.Must(t, RankedRows(dev, p, sorted))
		for i := range want {
			sums[i/width] = sums[i/width].Add(want[i].Position)
		}
		for i := range want {
			want[i].Position = want[i].Position.Add(sums[i/width].Times(-1))
		}
		equal(t, mean, sums)
		equal(t, p, want)
		for row := range slices.Chunk(want, width) {
			slices.SortStableFunc(row, func(a, b Particle) int { return cmp.Compare(a.Kind, b.Kind) })
		}
		equal(t, sorted, want)
	})
}

func TestColumnSums(t *testing.T) {
	const width = 12
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		v, weights, want, total := madeUp(many*width, vec), pixels(width), make([]space.Vec, width), output[space.Vec](t, dev, width)
		gputest.Must(t, ColumnSums(dev, upload(t, dev, v), upload(t, dev, weights), total))
		for i := range v {
			want[i%width] = want[i%width].Add(v[i].Times(float32(weights[i%width].G)))
		}
		equal(t, total, want)
	})
}

func TestGrids(t *testing.T) {
	const h, w = 70, 333
	grid := gputest.Grid{1, h, w}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		all, dots, z := particles(h*w), pixels(h*w), complexes[complex64](h*w)
		p, v, blurred := upload(t, dev, all), output[space.Vec](t, dev, h*w), output[Pixel](t, dev, h*w)
		gputest.Must(t, Smooth(dev, h, w, p, v))
		equal(t, v, gputest.Make(h*w, func(i int) space.Vec {
			return gputest.Neighbour(all, grid, "zero", i, 0, -1, 0).Velocity.Add(gputest.Neighbour(all, grid, "zero", i, 0, 0, 1).Velocity)
		}))
		gputest.Must(t, Blur(dev, h, w, upload(t, dev, dots), blurred))
		equal(t, blurred, gputest.Make(h*w, func(i int) Pixel {
			at := func(dy, dx int) Pixel { return gputest.Neighbour(dots, grid, "zero", i, 0, dy, dx) }
			return Pixel{at(-1, -1).R, at(0, -1).G, at(1, 1).B, dots[i].A}
		}))
		turned, turnedZ := output[Particle](t, dev, h*w), output[complex64](t, dev, h*w)
		gputest.Must(t, Turn(dev, h, w, p, turned))
		equal(t, turned, gputest.Make(h*w, func(i int) Particle { return all[grid.Source(i)] }))
		gputest.Must(t, Turn(dev, h, w, upload(t, dev, z), turnedZ))
		equal(t, turnedZ, gputest.Make(h*w, func(i int) complex64 { return z[grid.Source(i)] }))
	})
}

func TestProject(t *testing.T) {
	const m, k, n = 70, 20, 45
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, b, c := madeUp(m*k, vec), pixels(k*n), output[space.Vec](t, dev, m*n)
		gputest.Must(t, Project(dev, m, upload(t, dev, a), upload(t, dev, b), c))
		equal(t, c, gputest.Make(m*n, func(i int) (sum space.Vec) {
			for j, v := range a[i/n*k:][:k] {
				sum = sum.Add(space.Vec{X: v.X, Z: v.Y + v.Z}.Times(float32(b[j*n+i%n].R)))
			}
			return sum
		}))
	})
}
