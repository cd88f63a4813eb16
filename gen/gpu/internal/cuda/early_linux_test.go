package cuda_test

import (
	"fmt"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/cuda"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

func TestOnlyLaterPassesThatWaitStartEarly(t *testing.T) {
	for arch, want := range map[uintptr]int32{75: 0, 90: 1} {
		t.Run(fmt.Sprint("PTX of sm_", arch), func(t *testing.T) {
			dev := open(t)
			cuda.Control(t, "set_ptx_arch", arch)
			defer cuda.Control(t, "set_ptx_arch", 90)
			x, err := gpu.Alloc[float32](dev, 1<<20)
			gputest.Must(t, err)
			total, err := gpu.Alloc[float32](dev, 1)
			gputest.Must(t, err)
			cuda.Control(t, "take_early_starts")
			gputest.Must(t, generated.Saxpy(dev, 2, x, x))
			gputest.Must(t, generated.Sum(dev, x, total))
			if got := int32(cuda.Control(t, "take_early_starts")); got != want {
				t.Errorf("%d of a map's one pass and a sum's two started early, want %d", got, want)
			}
		})
	}
}
