package examples

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/kmeans/cluster"
	"github.com/kerngen/kerngen/gen/gpu"
)

func TestKMeans(t *testing.T) {
	const n, k, d = 5003, 5, 3
	// Whole numbers add up exactly in any order, so every device takes the same path.
	points := noise(1, n*d)
	for i, v := range points {
		points[i] = float32(int(v*40) + i/d%7*(i%d+1)*5)
	}
	copy(points[d:2*d], points) // so the second centre starts with no points
	want := plainKMeans(points, k, d)
	if want.Rounds < 5 {
		t.Fatalf("the points settle in only %d rounds", want.Rounds)
	}
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		got, err := cluster.KMeans(dev, points, k, d, 1000)
		must(t, err)
		if got.Rounds != want.Rounds || !slices.Equal(got.Labels, want.Labels) {
			t.Errorf("the labels after %d rounds are not those wanted after %d", got.Rounds, want.Rounds)
		}
		near(t, "centres", got.Centres, widen(want.Centres), 1e-4)
		_, err = cluster.KMeans(dev, points[:d], k, d, 1)
		refused(t, err, "cannot make 5 clusters")
	})
}

func plainKMeans(points []float32, k, d int) (r cluster.Result) {
	r.Centres = slices.Clone(points[:k*d])
	for before := []int32{-1}; !slices.Equal(before, r.Labels); r.Rounds++ {
		before, r.Labels = r.Labels, nil
		sums, counts := make([]float64, k*d), make([]float64, k)
		for point := range slices.Chunk(points, d) {
			distances := make([]float64, k)
			for i, v := range r.Centres {
				distances[i/d] = math.Hypot(distances[i/d], float64(v)-float64(point[i%d]))
			}
			label := slices.Index(distances, slices.Min(distances))
			r.Labels = append(r.Labels, int32(label))
			counts[label]++
			for i, v := range point {
				sums[label*d+i] += float64(v)
			}
		}
		for i, sum := range sums {
			if counts[i/d] > 0 {
				r.Centres[i] = float32(sum / counts[i/d])
			}
		}
	}
	return r
}
