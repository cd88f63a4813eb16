package suite

import (
	"errors"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestPrepareTakesBatches(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, gpu.Prepare(t.Context(), dev, func(q gpu.Queue) error { return BlamePages(q, nil, nil) }))
		compiles, k := dev.Stats().Compiles, gputest.Upload(t, dev, []int32{1})
		gputest.Must(t, BlamePages(dev, gputest.Upload(t, dev, []int32{5, 6}), gputest.Batch(t, dev, k)))
		if gputest.Equal(t, k, []int32{6}); dev.Stats().Compiles != compiles {
			t.Error("the launch has compiled")
		}
	})
}

func TestFaultsNameOneItem(t *testing.T) {
	const width, rows, entries = 100, 70, 5
	type buffer = *gpu.Buffer[int32]
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		table, y := gputest.Upload(t, q, make([]int32, entries)), gputest.Alloc[int32](t, q, rows*width)
		faultOf := func(launched error) *gpu.FaultError {
			gputest.Must(t, launched)
			var fault *gpu.FaultError
			if err := q.Sync(); !errors.As(err, &fault) {
				t.Fatalf("got %v, want a fault", err)
			}
			return fault
		}
		for name, run := range map[string]func(k buffer) error{
			"pages": func(k buffer) error {
				return BlamePages(q, table, gputest.Batch(t, q, k.Slice(0, 1000), k.Slice(1000, k.Len())))
			},
			"total":   func(k buffer) error { return BlameTotal(q, table, k, y.Slice(0, 1)) },
			"scan":    func(k buffer) error { return BlameScan(q, table, k) },
			"rows":    func(k buffer) error { return BlameRows(q, table, k) },
			"stencil": func(k buffer) error { return BlameStencil(q, rows, width, table, k, y) },
			"sort":    func(k buffer) error { return BlameSort(q, table, k, y) },
			"group":   func(k buffer) error { return BlameGroup(q, table, k) },
		} {
			for _, first := range []int{0, 4321, rows*width - 1} { // all from there on fault, each with an index of its own
				k := make([]int32, rows*width)
				for i := first; i < len(k); i++ {
					k[i] = int32(-1 - i)
				}
				fault := faultOf(run(gputest.Upload(t, q, k)))
				item, page := -1-fault.Index, -1
				if item < first || item >= len(k) {
					t.Errorf("%s: no item has the index of %v", name, fault)
				}
				switch name {
				case "group":
					item /= width
				case "pages":
					page = min(item/1000, 1)
					item -= 1000 * page
				}
				if fault.Item != item || fault.Page != page || fault.Length != entries {
					t.Errorf("%s: got %v, want item %d of page %d and length %d", name, fault, item, page, entries)
				}
			}
		}
		fault := faultOf(BlameTotal(q, table, gputest.Upload(t, q, []int32{3, 4}), y.Slice(0, 1)))
		if fault.Item != -1 || fault.Index != 7 || fault.Length != entries {
			t.Errorf("got %v, want index 7 and no item", fault)
		}
	})
}
