package gpu_test

import (
	"encoding/binary"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestRaggedBatch(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		s := stream(t, dev)
		x := batch(dev, upload(dev, 1, 2, 4), upload(dev), upload(dev, repeat(131, 10)...).Slice(1, 131))
		all := zeros(dev, 136)
		y := batch(dev, all.Slice(132, 135), all.Slice(7, 7), all.Slice(1, 131))
		runtime.GC()
		ok(t, divide(s, x, y), divide(dev, y, y), divide(dev, batch(dev), batch(dev)), y.Free(), y.Free())
		holds(t, all, slices.Concat([]int32{0}, repeat(130, 100/12+2), []int32{0, 1, 2, 4, 0})...)
		if x.Len() != 3 {
			t.Errorf("Len is %d, want 3", x.Len())
		}
	})
}

func TestBatchIsOrderedWithItsPages(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1 << 18
		s := stream(t, dev)
		in, out, sum := zeros(dev, n), zeros(dev, n), zeros(dev, n)
		x, y := batch(dev, in), batch(dev, out)
		for _, divisor := range []int32{1, 2, 4, 5} {
			ok(t, gpu.Fill(dev, in, divisor), divide(s, x, y), axpy(dev, 1, out, sum))
		}
		holds(t, sum, repeat(n, 195)...)
	})
}

func TestBatchFault(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		all := upload(dev, 1, 0, 7, 7, 7)
		x, y := batch(dev, all.Slice(0, 1), all.Slice(1, 2)), batch(dev, all.Slice(2, 3), all.Slice(3, 4))
		ok(t, divide(dev, x, y))
		poisoned(t, all.Slice(2, 3), divideFault)
		holds(t, all.Slice(0, 2), 1, 0)
		holds(t, all.Slice(4, 5), 7)
		fails(t, dev.Sync(), gpu.ErrFault, divideFault)
		ok(t, gpu.Fill(dev, all.Slice(1, 2), 2), divide(dev, x, y))
		holds(t, all, 1, 2, 100, 51, 7)
	})
}

func TestBadBatches(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		all := upload(dev, repeat(20, 1)...)
		of := func(bounds ...int) *gpu.Batch[int32] {
			var pages []buffer
			for pair := range slices.Chunk(bounds, 2) {
				pages = append(pages, all.Slice(pair[0], pair[1]))
			}
			return batch(dev, pages...)
		}
		x, page, freed, other := of(0, 2, 2, 6), zeros(dev, 4), of(), reopen(t, dev)
		lost := batch(dev, zeros(dev, 2), page)
		ok(t, divide(dev, x, lost), page.Free(), freed.Free())
		for text, y := range map[string]*gpu.Batch[int32]{
			"y is nil":                                    nil,
			"y has been freed":                            freed,
			"y belongs to another device":                 batch(other),
			"page 1 of y has been freed":                  lost,
			"y has 1 pages, want 2 (as x)":                of(10, 12),
			"page 0 of y has 4 elements, want 2 (as x)":   of(10, 14, 14, 16),
			"page 0 of y has 1 elements, want 2 (as x)":   of(10, 11, 14, 16),
			"pages of y overlap each other":               of(11, 13, 10, 14),
			"y overlaps x, want separate memory or the v": of(5, 7, 10, 14),
			"y overlaps x":                                of(4, 6, 0, 4),
		} {
			fails(t, divide(dev, x, y), gpu.ErrArgument, "divide: "+text)
		}
		ok(t, divide(dev, x, of(0, 2, 10, 14)), divide(dev, of(0, 2, 0, 4), of(10, 12, 12, 16)))
		fails(t, second(gpu.NewBatch(dev, all, nil)), gpu.ErrArgument, "page 1 is nil")
		fails(t, second(gpu.NewBatch(other, all)), gpu.ErrArgument, "page 0 belongs to another device")
	})
}

func TestBatchItemsOfSeveralElements(t *testing.T) {
	dev := must(gpu.Open("go"))
	defer func() { ok(t, dev.Close()) }()
	var items []int
	k := kernel("k", []launch.Param{
		{Name: "x", Form: launch.Paged, Length: "3"}, {Name: "y", Form: launch.Paged, Length: "2", Access: launch.Write},
		{Name: "w", Form: launch.Fixed},
	}, launch.Variant{Twin: func(c *launch.Call) { items = append(items, c.Items()) }})
	run := func(x0, x1 int, y, w buffer) error {
		x := batch(dev, zeros(dev, x0), zeros(dev, x1))
		return k.Launch(dev, "", launch.Batch(x), launch.Batch(batch(dev, zeros(dev, 2), y)), launch.Buffer(w))
	}
	y, w := zeros(dev, 4), zeros(dev, 1)
	fails(t, run(3, 7, y, w), gpu.ErrArgument, "page 1 of x has 7 elements, want a multiple of 3")
	fails(t, run(3, 9, y, w), gpu.ErrArgument, "page 1 of y has 4 elements, want 6 (3 items of 2, as x)")
	fails(t, run(3, 6, y, y.Slice(3, 4)), gpu.ErrArgument, "y overlaps w")
	if ok(t, run(3, 6, y, w), dev.Sync()); !slices.Equal(items, []int{1, 2}) {
		t.Errorf("the pages had %v items, want 1 and 2", items)
	}
}

func TestTileTable(t *testing.T) {
	type tile struct {
		First       int64
		Page, Count int32
	}
	f := newFake()
	dev := f.open(t)
	pages := batch(dev, zeros(dev, 130), zeros(dev, 0), zeros(dev, 64))
	var launched []int64
	f.onLaunch = func(groups, _ int64, _ []driver.Arg) error {
		launched = append(launched, groups)
		return nil
	}
	ok(t, divide(dev, pages, pages))
	allocs := f.allocs.Load()
	ok(t, divide(dev, pages, pages))
	counted(t, "allocations", &f.allocs, allocs)

	got := make([]tile, len(f.lastWrite)/16)
	must(binary.Decode(f.lastWrite, binary.LittleEndian, got))
	if want := []tile{{0, 0, 64}, {64, 0, 64}, {128, 0, 2}, {0, 2, 64}}; !slices.Equal(got, want) || !slices.Equal(launched, []int64{4, 4}) {
		t.Errorf("launched %v blocks over %v, want 4 twice over %v", launched, got, want)
	}
}

// separate returns buffers of different lengths, one of them empty, whose elements are their number plus 1.
func separate(dev *gpu.Device, count int) (pages []buffer) {
	for i := range count {
		pages = append(pages, upload(dev, repeat(i*37%200, int32(i+1))...))
	}
	return pages
}

func TestBatchOfManyBuffers(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const count = 40
		s, before := stream(t, dev), dev.Stats().InUse
		in, out, large := separate(dev, count), separate(dev, count), upload(dev, repeat(1<<21, 1)...)
		ok(t, in[20].Free())
		in[20] = large.Slice(3, 3+out[20].Len()) // too large to move
		ok(t, gpu.Fill(s, in[20], 21), gather(s, in[0], in[3], out[3]))
		x, y := batch(dev, in...), batch(dev, out...)
		poisoned(t, out[3], gatherFault)
		check := func(pages []buffer) {
			t.Helper()
			for i, page := range pages {
				holds(t, page, repeat(page.Len(), int32(100/(i+1)+i))...)
			}
		}
		steps, err := gpu.Record(dev, func(q gpu.Queue) error { return divide(q, x, y) })
		ok(t, err, steps.Replay(s))
		check(out)

		// Mixed with new buffers, the pages move again, and the earlier batches must follow.
		var mixed []buffer
		for i, fresh := range separate(dev, count) {
			mixed = append(mixed, out[i], fresh)
			ok(t, gpu.Fill(s, out[i], 1))
		}
		other := batch(dev, mixed...)
		ok(t, steps.Replay(dev))
		check(out)

		// The few that are left keep their contents, and not the memory of the rest.
		ok(t, other.Free(), steps.Free(), x.Free(), y.Free(), large.Free())
		for _, page := range slices.Concat(in[:20], in[21:], mixed) {
			if !slices.Contains(out[:3], page) {
				ok(t, page.Free())
			}
		}
		ok(t, dev.ReleaseMemory())
		check(out[:3])
		if stats := dev.Stats(); stats.InUse-before > 4096 || stats.Pooled != 0 {
			t.Errorf("three small buffers leave %+v", stats)
		}
		fails(t, s.Sync(), gpu.ErrFault, gatherFault)
	})
}

func TestBatchTakesFewLaunches(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		count := kernel("count", divideKernel.Params, paged("", "PAGE(ys)[i] = tiles;", func(c *launch.Call) { launch.SliceOf[int32](c, 1)[0] = 100 }))
		pages := gputest.Make(100, func(int) buffer { return zeros(dev, 1) })
		all := launch.Batch(batch(dev, pages...))
		ok(t, count.Launch(dev, "", all, all))
		for _, page := range pages {
			holds(t, page, 100) // the pages in its launch
		}
	})
}

func TestRowsBetweenPages(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		pages := gputest.Make(20, func(i int) buffer { return upload(dev, 1, 2, 3, 4, 5, int32(i)) })
		batch(dev, pages...)
		ok(t, gpu.CopyRows(dev, pages[1], pages[7], gpu.Rows{Count: 2, Length: 2, DstPitch: 3, SrcPitch: 4}))
		ok(t, gpu.CopyRows(dev, pages[2], pages[9].Slice(1, 6), gpu.Rows{Count: 2, Length: 2, DstPitch: 3, SrcPitch: 3}))
		holds(t, pages[1], 1, 2, 3, 5, 7, 1)
		holds(t, pages[2], 2, 3, 3, 5, 9, 2)
	})
}

func TestFreedPagesMakeRoom(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const words = 1 << 18
		if !strings.HasPrefix(dev.Info().Platform, "Portable") || strings.HasSuffix(t.Name(), "-as-gpu") {
			t.Skip("only PoCL's memory can be limited, and once is enough")
		} else if !gputest.IsChild() {
			gputest.Rerun(t, "^TestFreedPagesMakeRoom$", "POCL_MEMORY_LIMIT=1", "KERNGEN_TEST_DEVICES="+dev.Info().ID)
			return
		}
		pages := gputest.Make(int(dev.Info().Memory/(4*words))-20, func(int) buffer { return zeros(dev, words) })
		all := batch(dev, pages...)
		ok(t, gpu.Fill(dev, pages[1], 7), all.Free())
		for i := 0; i < len(pages); i += 2 {
			ok(t, pages[i].Free())
		}
		ok(t, zeros(dev, 200*words).Free(), dev.ReleaseMemory())
		if holds(t, pages[1], repeat(words, 7)...); dev.Stats().Pooled != 0 {
			t.Errorf("memory is left in %+v", dev.Stats())
		}
		runtime.KeepAlive(pages)
	})
}
