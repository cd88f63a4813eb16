package stress

import (
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// A call gives a number for each argument: a scalar's value, or a buffer's length.
type call struct {
	function any
	args     func(n int) []int
}

// each passes the given arguments, with n for each item.
func each(function any, args ...int) call {
	return call{function, func(n int) []int {
		return gputest.Make(len(args), func(i int) int {
			if args[i] == item {
				return 32*n + n%2
			}
			return args[i]
		})
	}}
}

const (
	item = -1
	// offsets stands for five rows of so many elements together, one of them too long for a tile.
	offsets, raggedElements = -2, 4603
)

// library has a call of each function, whose extents follow from a small n.
var library = map[string]call{
	"Saxpy":           each(generated.Saxpy[float32], 2, item, item),
	"BatchSaxpy":      each(generated.BatchSaxpy, 2, item, item),
	"VectorAdd":       each(generated.VectorAdd[int32], item, item, item),
	"VectorMul":       each(generated.VectorMul[float32], item, item, item),
	"BiasGelu":        each(generated.BiasGelu[gpu.BFloat16], item, item, item),
	"Blend":           each(generated.Blend, item, item, item),
	"Gather":          each(generated.Gather[float32], 5, item, item),
	"RandomUniform":   each(generated.RandomUniform[float32], 1, 2, item),
	"RandomNormal":    each(generated.RandomNormal[float64], 1, 2, item),
	"Sum":             each(generated.Sum[int64], item, 1),
	"Dot":             each(generated.Dot[float32], item, item, 1),
	"SquaredDistance": each(generated.SquaredDistance[float64], item, item, 1),
	"NormL1":          each(generated.NormL1[float32], item, 1),
	"NormL2":          each(generated.NormL2[float64], item, 1),
	"NormInf":         each(generated.NormInf[float32], item, 1),
	"Extremes":        each(generated.Extremes[int32], item, 1, 1),
	"ArgMin":          each(generated.ArgMin[float32], item, 1),
	"ArgMax":          each(generated.ArgMax[float64], item, 1),
	"MeanVariance":    each(generated.MeanVariance[float32], item, 1, 1),
	"Cumsum":          each(generated.Cumsum[int64], item, item),
	"Compact":         each(generated.Compact[int32], 1, item, item, 1),
	"Sort":            each(generated.Sort[uint32], item, item),
	"SortByKey":       each(generated.SortByKey[float64], item, item, item, item),
	"Unique":          each(generated.Unique[uint32], item, item, item, 1),
	"RunLengths":      each(generated.RunLengths[float32], item, item, item, item, 1),
	"SumByKey":        each(generated.SumByKey[int32], item, item, item, item, item, 1),
	"SumByKeyFloat64": each(generated.SumByKeyFloat64[float64], item, item, item, item, item, 1),
	"SumByKeyInt64":   each(generated.SumByKeyInt64[int64], item, item, item, item, item, 1),
	"Histogram":       each(generated.Histogram[float32], 256, 0, 4, item, 256),
	"SegmentedSum":    each(generated.SegmentedSum[float32], offsets, raggedElements, 5),
	"SegmentedCumsum": each(generated.SegmentedCumsum[int32], offsets, raggedElements, raggedElements),
	"SparseMatvec":    each(generated.SparseMatvec[float32], offsets, raggedElements, raggedElements, 5, 5),

	"Argsort":     {generated.Argsort[float32], func(n int) []int { return []int{n, n} }},
	"TopK":        {generated.TopK[float32], func(n int) []int { return []int{100, n + 100, 100, 100} }},
	"TopKRows":    {generated.TopKRows[float32], func(n int) []int { return []int{9 * n, 5, 18 * n, 10, 10} }},
	"ArgsortRows": {generated.ArgsortRows[int32], func(n int) []int { return []int{n, 17 * n, 17 * n, 17 * n} }},
	"CumsumRows":  {generated.CumsumRows[float32], func(n int) []int { return []int{n, 37 * n, 37 * n} }},
	"SortRows":    {generated.SortRows[float32], func(n int) []int { return []int{16, 16 * n, 16 * n} }},
	"Solve":       {generated.Solve[float32], func(n int) []int { return []int{6, 36 * n, 6 * n, 6 * n} }},
	"Softmax":     {generated.Softmax[gpu.Float16], func(n int) []int { return []int{n, 9 * n, 9 * n} }},
	"RMSNorm":     {generated.RMSNorm[gpu.BFloat16], func(n int) []int { return []int{9 * n, 1, 18 * n, 9 * n, 18 * n} }},
	"LayerNorm":   {generated.LayerNorm[float32], func(n int) []int { return []int{9 * n, 1, 18 * n, 9 * n, 9 * n, 18 * n} }},
	"ColumnSums":  {generated.ColumnSums[float32], func(n int) []int { return []int{n, 37 * n, n} }},
	"Convolve":    {generated.Convolve, func(n int) []int { return []int{1, 9, n, 9 * n, 9, 9 * n} }},
	"Median":      {generated.Median[uint8], func(n int) []int { return []int{9, n, 9 * n, 9 * n} }},
	"Laplacian2D": {generated.Laplacian2D[float64], func(n int) []int { return []int{19, n, 19 * n, 19 * n} }},
	"Laplacian3D": {generated.Laplacian3D[float32], func(n int) []int { return []int{3, 5, n, 15 * n, 15 * n} }},
	"HeatStep":    {generated.HeatStep[float32], func(n int) []int { return []int{3, 5, n, 1, 15 * n, 15 * n, 1} }},
	"Transpose":   {generated.Transpose[float32], func(n int) []int { return []int{1, 36, n, 36 * n, 36 * n} }},
	"Matmul":      {generated.Matmul[float32], func(n int) []int { return []int{36, 12, n, 36 * 12, 12 * n, 36 * n} }},
	"Linear":      {generated.Linear[gpu.Float16], func(n int) []int { return []int{n, 12, 2 * n, 12 * n, 12, 24} }},
	"Gemm":        {generated.Gemm[gpu.BFloat16], func(n int) []int { return []int{36, n, 12, 36 * n, 12 * n, 36 * 12} }},
	"GemmTF32":    {generated.GemmTF32, func(n int) []int { return []int{20, n, 12, 20 * n, 12 * n, 20 * 12} }},
	"SwiGLU":      {generated.SwiGLU[gpu.Float16], func(n int) []int { return []int{n, 12, 2 * n, 12 * n, 12 * n, 24} }},
	"LinearInt8":  {generated.LinearInt8[float32], func(n int) []int { return []int{n, 12, 2 * n, 2, 12 * n, 12, 12, 24} }},
	"LinearInt4":  {generated.LinearInt4, func(n int) []int { return []int{3 * n, 12, n, 6 * n, 12 * ((3*n + 1) / 2), 36, 12, 24} }},

	"Attention":       {generated.Attention[float32], func(n int) []int { return []int{2, 1, 5, 2, n, 20, 5 * n, 5 * n, 20} }},
	"CausalAttention": {generated.CausalAttention[gpu.BFloat16], func(n int) []int { return []int{1, 1, 8, 3, n, 9, 24, 8 * n, 8 * n, 24} }},
	"CachedAttention": {generated.CachedAttention[gpu.Float16], func(n int) []int { return []int{1, 1, 8, 1, n, 1, 8, 8 * n, 8 * n, 8} }},

	"FFT":        {generated.FFT[complex64], func(n int) []int { return []int{512 >> (n % 2 * 4), 1024, 1024} }},
	"InverseFFT": {generated.InverseFFT[complex64], func(int) []int { return []int{128, 384, 384} }},
	"Cholesky":   {generated.Cholesky[float32], func(int) []int { return []int{9, 5 * 81} }},
	"LU":         {generated.LU[float64], func(int) []int { return []int{9, 3 * 81, 27} }},

	"NearestByProduct":  {generated.NearestByProduct[gpu.Float16], func(n int) []int { return []int{8, 3, 5 * n, 8, 40 * n, 3, 3} }},
	"NearestByDistance": {generated.NearestByDistance[float32], func(n int) []int { return []int{3, 2, n, 3, 3 * n, 2, 2} }},
}

// furtherPlans are calls at sizes that only a real GPU has the time, or the plans, for.
var furtherPlans = map[string]call{
	"Softmax/wide":  {generated.Softmax[float32], func(n int) []int { return []int{501 * n, 1503 * n, 1503 * n} }},
	"Argsort/wide":  {generated.ArgsortRows[float64], func(n int) []int { return []int{201 * n, 402 * n, 402 * n, 402 * n} }},
	"Cumsum/wide":   {generated.CumsumRows[float32], func(n int) []int { return []int{201 * n, 402 * n, 402 * n} }},
	"Convolve/9":    {generated.Convolve, func(n int) []int { return []int{4, 41, n, 41 * n, 81, 41 * n} }},
	"Matmul/odd":    {generated.Matmul[gpu.Float16], func(n int) []int { return []int{37, 35, n - 8, 5 * 37 * 35, 5 * 35 * (n - 8), 5 * 37 * (n - 8)} }},
	"Matmul/narrow": {generated.Matmul[float32], func(n int) []int { return []int{150, n, 8, 150 * n, 8 * n, 150 * 8} }},
	"Matmul/flat":   {generated.Matmul[float32], func(n int) []int { return []int{20, 40, 2 * n, 800, 80 * n, 40 * n} }},

	"Sort/many":     {generated.SortByKey[int64], func(n int) []int { return slices.Repeat([]int{301 * n}, 4) }},
	"TopKRows/long": {generated.TopKRows[float32], func(n int) []int { return []int{1001 * n, 5000, 2002 * n, 10000, 10000} }},
	"Median/pairs":  {generated.Median[uint8], func(n int) []int { return []int{2 * n, 12 * n, 24 * n * n, 24 * n * n} }},
	"Median/narrow": {generated.Median[float32], func(n int) []int { return []int{9 * n, n, 9 * n * n, 9 * n * n} }},
	"Median/points": {generated.Median[float32], func(n int) []int { return []int{1 + n%2, 300 * n, (1 + n%2) * 300 * n, (1 + n%2) * 300 * n} }},
	"Softmax/ahead": {generated.Softmax[gpu.Float16], func(n int) []int { return []int{2001 * n, 80040 * n, 80040 * n} }},

	"Attention/many": {generated.Attention[gpu.BFloat16], func(n int) []int { return []int{2, 1, 128, n, 8 * n, 256 * n, 1024 * n, 1024 * n, 256 * n} }},
	"Attention/some": {generated.Attention[gpu.BFloat16], func(n int) []int { return []int{1, 1, 64, n, 8 * n, 64 * n, 512 * n, 512 * n, 64 * n} }},

	"FFT/long":              {generated.FFT[complex128], func(int) []int { return []int{4096, 8192, 8192} }},
	"LU/wide":               {generated.LU[float32], func(int) []int { return []int{64, 3 * 4096, 192} }},
	"NearestByProduct/many": {generated.NearestByProduct[gpu.BFloat16], func(n int) []int { return []int{n, 5, 999, n * n, 999 * n, 5 * n, 5 * n} }},
}

// slowRepeats take a simulator long, and have the plans of TopK, Gemm, SortByKey and SumByKey.
var slowRepeats = []string{"NearestByDistance", "GemmTF32", "Sort", "SumByKeyFloat64", "SumByKeyInt64"}

// TestSweep launches every function of the library, aligned and not, for a sanitizer to watch.
func TestSweep(t *testing.T) {
	if os.Getenv("KERNGEN_TEST_DEVICES") == "" {
		t.Skip("runs under a sanitizer, on the devices that KERNGEN_TEST_DEVICES names")
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		calls := maps.Clone(library)
		if strings.HasPrefix(dev.Info().ID, "cuda") {
			maps.Copy(calls, furtherPlans)
		} else if os.Getenv("OCLGRIND_LOG") != "" {
			maps.DeleteFunc(calls, func(name string, _ call) bool { return slices.Contains(slowRepeats, name) })
		}
		for name, c := range calls {
			t.Run(name, func(t *testing.T) {
				function := reflect.ValueOf(c.function)
				for _, n := range []int{72, 67} {
					args := []reflect.Value{reflect.ValueOf(dev)}
					for i, number := range c.args(n) {
						args = append(args, argument(t, dev, function.Type().In(1+i), number))
					}
					if err := function.Call(args)[0]; !err.IsNil() {
						t.Fatal(err)
					}
					gputest.Must(t, dev.Sync())
				}
			})
		}
	})
}

func argument(t *testing.T, dev *gpu.Device, kind reflect.Type, n int) reflect.Value {
	if n == offsets {
		return reflect.ValueOf(gputest.Upload(t, dev, []int32{0, 0, 5, 40, 4600, raggedElements}))
	}
	var value any
	switch reflect.Zero(kind).Interface().(type) {
	case *gpu.Buffer[uint8]:
		value = tail(t, dev, n, func(v int) uint8 { return uint8(v) })
	case *gpu.Buffer[int8]:
		value = tail(t, dev, n, func(v int) int8 { return int8(v) })
	case *gpu.Buffer[int32]:
		value = tail(t, dev, n, func(v int) int32 { return int32(v) })
	case *gpu.Buffer[uint32]:
		value = tail(t, dev, n, func(v int) uint32 { return uint32(v) })
	case *gpu.Buffer[int64]:
		value = tail(t, dev, n, func(v int) int64 { return int64(v) })
	case *gpu.Buffer[gpu.Float16]:
		value = tail(t, dev, n, asFloat[gpu.Float16])
	case *gpu.Buffer[gpu.BFloat16]:
		value = tail(t, dev, n, asFloat[gpu.BFloat16])
	case *gpu.Buffer[float32]:
		value = tail(t, dev, n, asFloat[float32])
	case *gpu.Buffer[float64]:
		value = tail(t, dev, n, asFloat[float64])
	case *gpu.Buffer[complex64]:
		value = tail(t, dev, n, func(v int) complex64 { return complex(float32(v), 1) })
	case *gpu.Buffer[complex128]:
		value = tail(t, dev, n, func(v int) complex128 { return complex(float64(v), 1) })
	case *gpu.Batch[float32]:
		value = gputest.Batch(t, dev, tail(t, dev, n, asFloat[float32]), tail(t, dev, 3, asFloat[float32]))
	default:
		return reflect.ValueOf(n).Convert(kind)
	}
	return reflect.ValueOf(value)
}

func asFloat[T gpu.Element](v int) T { return gputest.FromFloat[T](float64(v)) }

// tail returns the last n elements of an allocation that the pool need not round
// up, so that an access past them is past the allocation too.
func tail[T any](t *testing.T, dev *gpu.Device, n int, element func(int) T) *gpu.Buffer[T] {
	length := 1 << bits.Len(uint(n|511))
	whole, err := gpu.Upload(dev, gputest.Make(length, func(i int) T { return element(i * i / 3 % 5) }))
	gputest.Must(t, err)
	t.Cleanup(func() { gputest.Must(t, whole.Free()) })
	return whole.Slice(length-n, length)
}

func TestSweepHasEveryFunction(t *testing.T) {
	paths, err := filepath.Glob("../../../../generated/*_gen.go")
	gputest.Must(t, err)
	found := 0
	for _, path := range paths {
		for _, match := range regexp.MustCompile(`(?m)^func ([A-Z]\w*)`).FindAllStringSubmatch(gputest.Read(t, path), -1) {
			if found++; library[match[1]].function == nil {
				t.Errorf("add %s to the sweep", match[1])
			}
		}
	}
	if len(paths) > 0 && found != len(library) {
		t.Errorf("found %d functions, and the sweep has %d", found, len(library))
	}
}
