package fixture

import (
	"errors"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func holds[T gpu.Element](t *testing.T, launched error, b *gpu.Buffer[T], want ...T) {
	t.Helper()
	if got, err := b.Download(); launched != nil || err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, errors.Join(launched, err), want)
	}
}

func TestKernels(t *testing.T) {
	for _, name := range []string{"", "go"} {
		dev := must(gpu.Open(name))
		x, y, total := must(gpu.Upload(dev, []int32{1, 2, 3})), must(gpu.Alloc[int32](dev, 3)), must(gpu.Alloc[int32](dev, 1))
		holds(t, Offsets(dev, x, y, total), y, 0, 1, 3)
		holds(t, nil, total, 6)
		holds(t, Pick(dev, 10, x, must(gpu.Upload(dev, []uint8{2, 0, 1})), y), y, 90, 11, 43)
		rows := must(gpu.Upload(dev, []float32{1, 3, 2, 2}))
		holds(t, Shares(dev, 2, rows, rows), rows, 0.25, 0.75, 0.5, 0.5)
		if err := errors.Join(Pick(dev, 1, x, must(gpu.Upload(dev, []uint8{0, 3, 0})), y), dev.Sync()); !errors.Is(err, gpu.ErrFault) {
			t.Errorf("an index out of range gave %v", err)
		}
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	}
}
