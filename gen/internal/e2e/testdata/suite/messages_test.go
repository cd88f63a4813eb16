package suite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestPanic(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		gputest.Must(t, Signs(q, gputest.Upload(t, q, []int32{-4, 7}), gputest.Expect(t, q, []int32{-1, 1}, 0)))
		for x, want := range map[int32]string{
			0: faultAt("messages.yaml", "unsigned", `panic: 0 has no sign: 100% "sure" */`), 10: faultAt("messages.yaml", "large", "panic: too large"),
		} {
			gputest.Must(t, Signs(q, gputest.Upload(t, q, []int32{1, x}), gputest.Alloc[int32](t, q, 2)))
			var fault *gpu.FaultError
			if err := q.Sync(); !errors.As(err, &fault) || !errors.Is(err, gpu.ErrFault) {
				t.Fatalf("got %v, want a fault", err)
			}
			if got := fmt.Sprintf("%s (%s:%d): %s", fault.Kernel, fault.File, fault.Line, fault.Cause); got != "signs "+want || got+", at item 1" != fault.Error() {
				t.Errorf("got %s and %v, want signs %s", got, fault, want)
			}
		}
	})
}

// printedBy returns the lines that are on standard error once work has been waited for.
func printedBy(t *testing.T, dev *gpu.Device, work func() error) []string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	gputest.Must(t, err)
	defer func(usual *os.File) { os.Stderr = usual }(os.Stderr)
	os.Stderr = file
	gputest.Must(t, work())
	if err := dev.Sync(); !errors.Is(err, gpu.ErrFault) {
		gputest.Must(t, err)
	}
	gputest.Must(t, file.Close())
	return strings.Split(strings.TrimSuffix(gputest.Read(t, file.Name()), "\n"), "\n")
}

func TestPrintln(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		row := make([]int32, 40)
		row[33] = -8
		got := printedBy(t, dev, func() error {
			return errors.Join(
				ShowRows(dev, gputest.Upload(t, dev, []int32{1, -5, 2}), gputest.Expect(t, dev, []int32{0, -3, 0}, 0)),
				ShowRounds(dev, gputest.Upload(t, dev, row), gputest.Expect(t, dev, []int32{-8}, 0)),
				Show(dev, gputest.Upload(t, dev, []int32{1, 3}), gputest.Alloc[int32](t, dev, 2)))
		})
		if want := []string{"at -5", "at -8", "sum -8", "100%d 1 -3 13835058055282163712 0.3 -0.3333333333333333 true (3-1i)", ""}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}

		many := gputest.Upload(t, dev, slices.Repeat([]int32{-1}, 300_000))
		got = printedBy(t, dev, func() error { return ShowRows(dev, many, many) })
		if want := append(slices.Repeat([]string{"at -1"}, 8191), "show_rows: further lines were cut, as a launch has room for 64 KiB of values"); !slices.Equal(got, want) {
			t.Errorf("got %d lines that end in %q", len(got), got[len(got)-1])
		}

		_, err := gpu.Record(dev, func(q gpu.Queue) error { return ShowRows(q, many, many) })
		gputest.Fails(t, err, gpu.ErrUnsupported, "println")
	})
}
