package library

import (
	"cmp"
	"math"
	"slices"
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
	// best gives the rows with the greatest sums of some terms times sign for the first queries, and a score for each sum.
	best := func(queries int, term func(q, b float64) float64, sign float64, score func(float64) float64) (*gpu.Buffer[int64], *gpu.Buffer[float32]) {
		var places []int64
		var scores []float32
		for query := range slices.Chunk(values[:queries*d], d) {
			rows, sums := gputest.Make(n, func(i int) int64 { return int64(i) }), make([]float64, n)
			for i, b := range values[m*d:] {
				sums[i/d] += term(query[i%d], b)
			}
			slices.SortStableFunc(rows, func(i, j int64) int { return cmp.Compare(sign*sums[j], sign*sums[i]) })
			places, scores = append(places, rows[:top]...), append(scores, gputest.Make(top, func(i int) float32 { return float32(score(sums[rows[i]])) })...)
		}
		return gputest.Expect(t, dev, places, 0), gputest.Expect(t, dev, scores, 1)
	}
	typed := gputest.Make(len(values), func(i int) T { return gputest.FromFloat[T](values[i]) })
	queries, base := gputest.Upload(t, dev, typed[:m*d]), gputest.Upload(t, dev, typed[m*d:])
	places, products := best(m, func(q, b float64) float64 { return q * b }, 1, func(sum float64) float64 { return sum })
	gputest.Must(t, generated.NearestByProduct(dev, d, top, n, queries, base, places, products))

	places, distances := best(1, func(q, b float64) float64 { return (q - b) * (q - b) }, -1, math.Sqrt)
	gputest.Must(t, generated.NearestByDistance(dev, d, top, n, queries.Slice(0, d), base, places, distances))
}

// The rows are the query itself, the query turned by one place, and the query times -1/2. Their order is that of the scores.
func TestAuditNeighbours(t *testing.T) {
	const d, n = 40, 3
	eachDataset(t, []int{d}, func(query []float32) func(*testing.T, *gpu.Device, string) {
		base := slices.Concat(query, query[1:], query[:1], gputest.Make(d, func(i int) float32 { return -query[i] / 2 }))
		q, b := allExactly(query), allExactly(base)
		var products, distances [n]wanted
		for row := range n {
			products[row] = sumOver(d, func(i int) number { return q[i].times(b[row*d+i]) })
			distances[row] = itself(sumOver(d, func(i int) number { return square(q[i].minus(b[row*d+i])) }).value.root())
		}
		return func(t *testing.T, dev *gpu.Device, name string) {
			check := func(what string, find func(gpu.Queue, int, int, int, *gpu.Buffer[float32], *gpu.Buffer[float32], *gpu.Buffer[int64], *gpu.Buffer[float32]) error, want [n]wanted, sign float32) {
				places, scores := gputest.Output[int64](t, dev, n, 0), gputest.Output[float32](t, dev, n, 0)
				gputest.Must(t, find(dev, d, n, n, gputest.Upload(t, dev, query), gputest.Upload(t, dev, base), places, scores))
				rows, got := gputest.Download(t, places), gputest.Download(t, scores)
				audit(t, name+what, scores, d, gputest.Make(n, func(i int) wanted { return want[rows[i]] })...)
				if !slices.IsSortedFunc(got, func(a, b float32) int { return cmp.Compare(sign*b, sign*a) }) || rows[0]+rows[1]+rows[2] != 3 {
					t.Errorf("%s%s: the rows %v have %v", name, what, rows, got)
				}
			}
			check(": products", generated.NearestByProduct[float32], products, 1)
			check(": distances", generated.NearestByDistance[float32], distances, -1)
		}
	})
}

func TestNeighbours(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		checkNeighbours[gpu.Float16](t, dev, 5, 24, 3001, 10)
		if gputest.IsGPU(dev) || dev.Info().ID == "go" {
			checkNeighbours[gpu.Float16](t, dev, 150, 128, 2000, 100)
			checkNeighbours[gpu.BFloat16](t, dev, 40, 3, 10_000, 1)
			checkNeighbours[float32](t, dev, 70, 20, 600, 600)
		}
	})
}
