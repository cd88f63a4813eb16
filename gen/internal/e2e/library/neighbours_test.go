package library

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// checkNeighbours takes multiples of a quarter, whose sums are exact in any order and often tie. One row of base has a NaN.
func checkNeighbours[T gpu.Float16 | gpu.BFloat16 | float32](t *testing.T, dev *gpu.Device, m, d, n, top int) {
	random := gputest.Random[float64](1, (m+n)*d)
	values := gputest.Make(len(random), func(i int) float64 { return math.Round(8*random[i]) / 4 })
	values[(m+1)*d] = math.NaN()
	// best gives the rows with the greatest sums of some terms, and those sums times sign.
	best := func(term func(q, b float64) float64, sign float64) (*gpu.Buffer[int64], *gpu.Buffer[float32]) {
		var places []int64
		var scores []float32
		for query := range slices.Chunk(values[:m*d], d) {
			rows, sums := gputest.Make(n, func(i int) int64 { return int64(i) }), make([]float64, n)
			for i, b := range values[m*d:] {
				sums[i/d] += term(query[i%d], b)
			}
			slices.SortStableFunc(rows, func(i, j int64) int { return cmp.Compare(sign*sums[j], sign*sums[i]) })
			places, scores = append(places, rows[:top]...), append(scores, gputest.Make(top, func(i int) float32 { return float32(sums[rows[i]]) })...)
		}
		return gputest.Expect(t, dev, places, 0), gputest.Expect(t, dev, scores, 1)
	}
	typed := gputest.Make(len(values), func(i int) T { return gputest.FromFloat[T](values[i]) })
	queries, base := gputest.Upload(t, dev, typed[:m*d]), gputest.Upload(t, dev, typed[m*d:])
	places, products := best(func(q, b float64) float64 { return q * b }, 1)
	gputest.Must(t, generated.NearestByProduct(dev, d, top, n, queries, base, places, products))

	queryNorms, baseNorms := gputest.Output[float32](t, dev, m, 0), gputest.Output[float32](t, dev, n, 0)
	places, distances := best(func(q, b float64) float64 { return (q - b) * (q - b) }, -1)
	gputest.Must(t, cmp.Or(generated.SquaredNorms(dev, d, queries, queryNorms), generated.SquaredNorms(dev, d, base, baseNorms),
		generated.NearestByDistance(dev, d, top, n, queries, queryNorms, base, baseNorms, places, distances)))
}

func TestNeighbours(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		if strings.HasSuffix(t.Name(), "-as-gpu") {
			return // the suite has these plans
		}
		checkNeighbours[gpu.Float16](t, dev, 5, 24, 3001, 10)
		if gputest.IsGPU(dev) || dev.Info().ID == "go" {
			checkNeighbours[gpu.Float16](t, dev, 150, 128, 2000, 100)
			checkNeighbours[gpu.BFloat16](t, dev, 40, 3, 10_000, 1)
			checkNeighbours[float32](t, dev, 70, 20, 600, 600)
		}
	})
}
