package godata

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestTour(t *testing.T) {
	var x, want []int64
	for i := range int64(40) {
		r := tour(i - 9)
		r[1] += 2
		x, want = append(x, i-9), append(want, r[:]...)
	}
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, TourOfGo(dev, gputest.Upload(t, dev, x), gputest.Expect(t, dev, want, 0)))
	})
}

func TestFaultPlaces(t *testing.T) {
	const own = "github.com/kerngen/kerngen/gen/internal/e2e/testdata/godata/"
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		for _, c := range []struct {
			way  int32
			x    uint64
			says string
		}{
			{0, 2, "risk (" + own + "space/space.go:27:44): index out of range"},
			{1, 5, "risk (language.go:131:11): integer overflow"},
			{1, 0, "risk (language.go:131:11): integer divide by zero"},
			{2, 0, "risk (language.go:134:9): integer divide by zero"},
		} {
			if !panics(func() { risky(c.way, c.x) }) {
				t.Errorf("Go does not panic with %d and %d", c.way, c.x)
			}
			stream := gputest.Stream(t, dev)
			x, err := gpu.Upload(stream, []uint64{c.x})
			gputest.Must(t, err)
			gputest.Must(t, Risk(stream, c.way, x))
			gputest.Fails(t, stream.Sync(), gpu.ErrFault, c.says)
		}
	})
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func TestBits(t *testing.T) {
	edges := []uint64{0, 1, 2, 1<<32 - 1, 1 << 32, 1<<63 - 1, 1 << 63, 1<<63 + 1<<32 - 1, math.MaxUint64 - 1<<32, math.MaxUint64 - 1, math.MaxUint64}
	x := madeUp(3*20000, func(r *rand.Rand) uint64 {
		return []uint64{edges[r.IntN(len(edges))], r.Uint64(), r.Uint64() >> r.IntN(64)}[r.IntN(3)]
	})
	var want []uint64
	for i := 0; i < len(x); i += 3 {
		r := allOfBits(x[i], x[i+1], x[i+2])
		want = append(want, r[:]...)
	}
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, BitFunctions(dev, gputest.Upload(t, dev, x), gputest.Expect(t, dev, want, 0)))
	})
}
