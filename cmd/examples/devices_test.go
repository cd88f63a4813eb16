package examples

import (
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

// eachDevice runs test on those of KERNGEN_TEST_DEVICES, or else on all that are usable.
func eachDevice(t *testing.T, test func(t *testing.T, dev *gpu.Device)) {
	t.Parallel()
	ids := strings.FieldsFunc(os.Getenv("KERNGEN_TEST_DEVICES"), func(r rune) bool { return r == ',' || r == ' ' })
	if len(ids) == 0 {
		for _, info := range gpu.Devices() {
			// In CI a missing OpenCL is a failure, and opening it says why.
			if info.Err == nil || os.Getenv("CI") != "" && strings.HasPrefix(info.ID, "opencl") {
				ids = append(ids, info.ID)
			}
		}
	}
	for _, id := range ids {
		t.Run(id, func(t *testing.T) {
			dev, err := gpu.Open(id)
			must(t, err)
			defer func() { must(t, dev.Close()) }()
			test(t, dev)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

// near is written so that NaN fails.
func near(t *testing.T, what string, got []float32, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	for i, v := range got {
		if !(math.Abs(float64(v)-want[i]) <= tolerance) {
			t.Fatalf("%s: value %d is %v, want %v within %v", what, i, v, want[i], tolerance)
		}
	}
}

// noise returns n values from 0 up to 1.
func noise(seed uint64, n int) []float32 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range values {
		values[i] = random.Float32()
	}
	return values
}

func widen(values []float32) (wide []float64) {
	for _, v := range values {
		wide = append(wide, float64(v))
	}
	return wide
}
