// Kmeans scatters points around a ring of centres, and finds those again.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/cmd/examples/kmeans/cluster"
	"github.com/kerngen/kerngen/gen/gpu"
)

var (
	count    = pflag.Int("points", 1_000_000, "how many points to make")
	clusters = pflag.Int("clusters", 4, "how many clusters to make, and to find")
)

func main() {
	program.Main(func(dev *gpu.Device) error {
		random := rand.New(rand.NewPCG(1, 2))
		var points []float32
		for i := range *count {
			y, x := math.Sincos(2 * math.Pi * float64(i) / float64(*clusters))
			points = append(points, float32(5*x+random.NormFloat64()), float32(5*y+random.NormFloat64()))
		}
		result, err := cluster.KMeans(dev, points, *clusters, 2, 100)
		if err != nil {
			return err
		}
		fmt.Printf("centres after %d rounds: %.2f\n", result.Rounds, slices.Collect(slices.Chunk(result.Centres, 2)))
		return nil
	})
}
