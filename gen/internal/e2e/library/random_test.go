package library

import (
	"math"
	"math/bits"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// draw is the Philox block that docs/body.md gives for number n of a stream, in two halves.
func draw(seed uint64, n int, stream uint32) (first, second uint64) {
	a, b, c, d := uint32(n), uint32(n>>32), stream, uint32(0)
	for round := range uint32(10) {
		aHigh, aLow := bits.Mul32(0xD2511F53, a)
		cHigh, cLow := bits.Mul32(0xCD9E8D57, c)
		a, b, c, d = cHigh^b^(uint32(seed)+round*0x9E3779B9), cLow, aHigh^d^(uint32(seed>>32)+round*0xBB67AE85), aLow
	}
	return uint64(a)<<32 | uint64(b), uint64(c)<<32 | uint64(d)
}

func TestRandom(t *testing.T) {
	t.Parallel()
	t.Run("float32", func(t *testing.T) { testRandom[float32](t, 24) })
	t.Run("float64", func(t *testing.T) { testRandom[float64](t, 53) })
}

func testRandom[T float32 | float64](t *testing.T, digits int) {
	const seed, n = 0xfedcba9876543210, 1 << 17
	const first = 1<<32 - n/2 // the counter carries into its second word
	leading := func(v uint64) float64 { return math.Ldexp(float64(v>>(64-digits)), -digits) }
	uniform := gputest.Make(n, func(i int) T {
		v, _ := draw(seed, first+i, 0)
		return T(leading(v))
	})
	normal := gputest.Make(n, func(i int) float64 {
		radius, angle := draw(seed, first+i, 1)
		zeros := bits.LeadingZeros64(radius | 1)
		return math.Sqrt(-2*math.Log(math.Ldexp(leading((radius|1)<<zeros), -zeros))) * math.Sin((leading(angle)-0.5)*math.Pi)
	})

	host, err := gpu.Open("go")
	gputest.Must(t, err)
	t.Cleanup(func() { gputest.Must(t, host.Close()) })
	reference := gputest.Output[T](t, host, n, 0)
	gputest.Must(t, generated.RandomNormal(host, seed, first, reference))
	gputest.Near(t, reference, normal, gputest.Tolerance{Rel: math.Ldexp(8, -digits)})
	hostNormal := gputest.Download(t, reference)
	checkMoments(t, uniform, []float64{1.0 / 2, 1.0 / 3, 1.0 / 4, 1.0 / 5, 1.0 / 6, 1.0 / 7, 1.0 / 8, 1.0 / 9})
	checkMoments(t, hostNormal, []float64{0, 1, 0, 3, 0, 15, 0, 105})

	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, skip := range []int{0, 1001} {
			y := gputest.Output[T](t, dev, n-skip, skip%2)
			gputest.Must(t, generated.RandomUniform(dev, seed, first+skip, y))
			gputest.Equal(t, y, uniform[skip:])
			gputest.Must(t, generated.RandomNormal(dev, seed, first+skip, y))
			gputest.Equal(t, y, hostNormal[skip:])
		}
	})
}

// checkMoments allows the first half of the wanted moments four standard errors, which the second half gives.
func checkMoments[T float32 | float64](t *testing.T, x []T, want []float64) {
	t.Helper()
	for power := 1; 2*power <= len(want); power++ {
		var mean float64
		for _, v := range x {
			mean += math.Pow(float64(v), float64(power)) / float64(len(x))
		}
		wanted := want[power-1]
		if !(gputest.Tolerance{Abs: 4 * math.Sqrt((want[2*power-1]-wanted*wanted)/float64(len(x)))}).Within(mean, wanted) {
			t.Errorf("moment %d is %v, want %v", power, mean, wanted)
		}
	}
}
