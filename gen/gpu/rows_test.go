package gpu_test

import (
	"image"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func copyRows[T any](dst, src []T, r gpu.Rows) {
	for row := range r.Count {
		copy(dst[row*max(r.DstPitch, r.Length):][:r.Length], src[row*max(r.SrcPitch, r.Length):])
	}
}

func TestRows(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		for _, r := range []gpu.Rows{
			{Count: 5, Length: 3, DstPitch: 4, SrcPitch: 7}, {Count: 9, Length: 1, SrcPitch: 11}, {Count: 4, Length: 6, DstPitch: 30},
			{Count: 7, Length: 2}, {Count: 1, Length: 5, DstPitch: 1 << 40}, {Count: 0, Length: 200}, {Count: 200},
		} {
			from, want := gputest.Random[int16](1, 100), gputest.Random[int16](2, 100)
			read, src := slices.Clone(want), gputest.View(t, dev, from, 3)
			written, copied, replayed := gputest.Mirror(t, dev, want, 1), gputest.Mirror(t, dev, want, 5), gputest.Mirror(t, dev, want, 0)
			steps := must(gpu.Record(dev, func(q gpu.Queue) error { return gpu.CopyRows(q, replayed, src, r) }))
			ok(t, written.WriteRows(from, r), gpu.CopyRows(dev, copied, src, r), steps.Replay(dev), src.ReadRows(read, r))
			if copyRows(want, from, r); !slices.Equal(read, want) {
				t.Errorf("%+v: read %v, want %v", r, read, want)
			}
		}
	})
}

func TestRowsThatEndWithTheirBuffer(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		for start := range 9 { // the buffer ends anywhere in a pitch
			r, from := gpu.Rows{Count: 3, Length: 2, DstPitch: 5, SrcPitch: 5}, gputest.Random[int32](1, 12)
			written, copied := zeros(dev, start+12).Slice(start, start+12), zeros(dev, start+12).Slice(start, start+12)
			read, want := make([]int32, 12), make([]int32, 12)
			ok(t, written.WriteRows(from, r), gpu.CopyRows(dev, copied, written, r), copied.ReadRows(read, r))
			if copyRows(want, from, r); !slices.Equal(read, want) {
				t.Errorf("from %d on: read %v, want %v", start, read, want)
			}
		}
	})
}

func TestRowsOfAnImage(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		whole := &image.RGBA{Pix: gputest.Random[uint8](1, 4*8*6), Stride: 4 * 8, Rect: image.Rect(0, 0, 8, 6)}
		corner, packed := whole.SubImage(image.Rect(5, 4, 8, 6)).(*image.RGBA), must(gpu.Alloc[uint8](dev, 4*3*2))
		ok(t, packed.WriteRows(corner.Pix, gpu.Rows{Count: 2, Length: 4 * 3, SrcPitch: corner.Stride}))
		holds(t, packed, slices.Concat(whole.Pix[4*37:4*40], whole.Pix[4*45:])...)
	})
}

func TestRowsWithinOneBuffer(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		m, halves := upload(dev, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), gpu.Rows{Count: 3, Length: 2, DstPitch: 4, SrcPitch: 4}
		fails(t, gpu.CopyRows(dev, m.Slice(1, 12), m, halves), gpu.ErrArgument, "dst overlaps src")
		ok(t, gpu.CopyRows(dev, m, m.Slice(2, 12), halves), gpu.CopyRows(dev, m.Slice(10, 12), m, gpu.Rows{Count: 2, Length: 1, SrcPitch: 5}))
		holds(t, m, 3, 4, 3, 4, 7, 8, 7, 8, 11, 12, 3, 8)
	})
}

func TestRowsRefused(t *testing.T) {
	dev := newFake().open(t)
	x, y := zeros(dev, 10), zeros(dev, 10)
	for want, r := range map[string]gpu.Rows{
		"-1 rows of 2 elements":                                              {Count: -1, Length: 2},
		"the pitch of src is -4, want at least a row's length, 2":            {Count: 2, Length: 2, SrcPitch: -4},
		"dst has 10 elements, too few for 3 rows of 3 that start 4 apart":    {Count: 3, Length: 3, DstPitch: 4},
		"src has 10 elements, too few for 5 rows of 1 that start 4611686018": {Count: 5, Length: 1, SrcPitch: 1 << 62},
	} {
		for _, err := range []error{gpu.CopyRows(dev, y, x, r), x.ReadRows(make([]int32, 10), r), y.WriteRows(make([]int32, 10), r)} {
			fails(t, err, gpu.ErrArgument, want)
		}
	}
}

func TestRowsAndFaults(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		bad, clean, gaps := zeros(dev, 4), zeros(dev, 4), gpu.Rows{Count: 2, Length: 1, DstPitch: 3, SrcPitch: 3}
		ok(t, gather(dev, clean, upload(dev, 9, 9, 9, 9), bad), bad.WriteRows(make([]int32, 4), gaps), gpu.CopyRows(dev, bad, clean, gaps))
		fails(t, bad.ReadRows(make([]int32, 4), gaps), gpu.ErrFault)
		ok(t, gpu.CopyRows(dev, clean, bad, gaps), bad.WriteRows([]int32{1, 2, 0, 3, 4}, gpu.Rows{Count: 2, Length: 2, SrcPitch: 3}))
		poisoned(t, clean, gatherFault)
		holds(t, bad, 1, 2, 3, 4)
	})
}

func TestRowsThatAreNoBlockOfTheirBuffer(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		for _, r := range []gpu.Rows{{Count: 2, Length: 4, DstPitch: 4, SrcPitch: 4}, {Count: 2, Length: 2, DstPitch: 8, SrcPitch: 8}} {
			want := make([]int32, 32)
			for i := range want {
				want[i] = int32(i)
			}
			b := upload(dev, want...)
			ok(t, gpu.CopyRows(dev, b, b.Slice(15, 32), r))
			if copyRows(want, want[15:], r); !slices.Equal(must(b.Download()), want) {
				t.Errorf("%+v: got %v, want %v", r, must(b.Download()), want)
			}
		}
	})
}
