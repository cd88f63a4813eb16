package examples

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
	"github.com/kerngen/kerngen/cmd/examples/kmeans/cluster"
	"github.com/kerngen/kerngen/cmd/examples/options/pricing"
	"github.com/kerngen/kerngen/cmd/examples/physics/sim"
	"github.com/kerngen/kerngen/gen/gpu"
)

func upload[T any](t *testing.T, dev *gpu.Device, values ...T) *gpu.Buffer[T] {
	t.Helper()
	b, err := gpu.Upload(dev, values)
	must(t, err)
	return b
}

// holds checks a buffer by relative error.
func holds(t *testing.T, what string, b *gpu.Buffer[float32], want ...float64) {
	t.Helper()
	got, err := b.Download()
	must(t, err)
	for i, w := range want {
		near(t, what, got[i:i+1], want[i:i+1], 2e-6*math.Abs(w))
	}
}

func TestDecoderAtExtremes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		const dim = 32
		all := func(v float32) *gpu.Buffer[float32] { return upload(t, dev, slices.Repeat([]float32{v}, dim)...) }
		y := all(0)
		must(t, model.AddAndNorm(dev, dim, all(1e38), all(2), all(2e38), y))
		holds(t, "norm", y, 2)

		must(t, model.Activate(dev, upload(t, dev, -89, 1e20, float32(math.Inf(-1)), 1, 1e30, 1), y.Slice(0, 3)))
		holds(t, "gate", y, -89*math.Exp(-89)*1e20, 0, 1e30)

		const position = 1 << 20
		query := upload[float32](t, dev, 0, 0, 0, 0)
		must(t, model.Rotate(dev, 1, 2, 0, upload[int32](t, dev, position+1), upload(t, dev, model.Rates(32)...), upload[float32](t, dev, 1, 0, 1, 0), query, all(0), all(0)))
		angle := position * math.Pow(1e4, -2.0/32)
		got, err := query.Download()
		must(t, err)
		near(t, "turned", got, []float64{math.Cos(position), math.Sin(position), math.Cos(angle), math.Sin(angle)}, 1e-6)
	})
}

func TestKMeansAtExtremes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for _, unit := range []float32{1e37, 1e-30} {
			points := []float32{1, 30, 2, 31, 3, 32}
			for i := range points {
				points[i] *= unit
			}
			got, err := cluster.KMeans(dev, points, 2, 1, 10)
			must(t, err)
			near(t, "centres", got.Centres, []float64{2 * float64(unit), 31 * float64(unit)}, 1e-5*float64(unit))
		}
		_, err := cluster.KMeans(dev, []float32{1, float32(math.NaN())}, 1, 1, 10)
		refused(t, err, "point 1 has the value NaN")
	})
}

// Deep in the money, a call's payoff is the spot less a constant.
func TestOptionsAtExtremes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		const paths, volatility = 1 << 16, 1e-6
		for _, spot := range []float64{100, 1e30, 1e-25} {
			call, put, err := pricing.Option{Spot: spot, Strike: spot / 2, Volatility: volatility, Years: 1}.MonteCarlo(dev, paths, 1)
			must(t, err)
			standard := spot * volatility / math.Sqrt(paths)
			near(t, "prices", []float32{float32(call.Price), float32(put.Price)}, []float64{spot / 2, 0}, spot*1e-6)
			near(t, "error", []float32{float32(call.Error)}, []float64{standard}, standard/30)
		}
	})
}

func TestPhysicsAtExtremes(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		// The middle of a cube that is equally hot all over stays as it is.
		zeros, residual := make([]float32, 27), upload[float32](t, dev, 1)
		next := upload(t, dev, zeros...)
		must(t, sim.Diffuse(dev, 3, upload(t, dev, zeros...), upload(t, dev, slices.Repeat([]float32{3e38}, 27)...), next, residual))
		holds(t, "middle", next.Slice(13, 14), 3e38)
		must(t, sim.Diffuse(dev, 0, upload[float32](t, dev), upload[float32](t, dev), upload[float32](t, dev), residual))
		holds(t, "the residual of nothing", residual, 0)

		for _, gap := range []float32{2, 1e20} {
			bodies := []sim.Body{{Mass: 1e30}, {Position: sim.Vec{X: gap}, Mass: 1e30}}
			velocity := upload(t, dev, sim.Vec{}, sim.Vec{})
			must(t, sim.Attract(dev, 1, 0, upload(t, dev, bodies...), velocity, upload(t, dev, bodies...)))
			got, err := velocity.Download()
			must(t, err)
			pull := 1e30 / float64(gap) / float64(gap)
			holds(t, "velocities", upload(t, dev, coordinates(got...)...), pull, 0, 0, -pull, 0, 0)
		}
	})
}
