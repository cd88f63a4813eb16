package suite

import (
	"embed"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

//go:embed *.yaml
var specs embed.FS

// faultAt is the message for a fault on the line of a spec that ends in a comment.
func faultAt(spec, comment, cause string) string {
	text, _ := specs.ReadFile(spec) // with no text, the line is 0
	line := 1 + slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool {
		return strings.HasSuffix(strings.TrimSpace(line), "// "+comment)
	})
	return fmt.Sprintf("(%s:%d): %s", spec, line, cause)
}

const (
	badIndex    = "index out of range"
	zeroDivisor = "integer divide by zero"
)

func TestFaults(t *testing.T) {
	outside := []int64{-1, 3, 1 << 32, math.MinInt64}
	cases := []struct {
		comment, cause string
		bad            []int64
		atOne          int64 // the result for k = 1
	}{
		{"lookup", badIndex, outside, 8},
		{"store", badIndex, outside, 1},
		{"quotient", zeroDivisor, []int64{0}, 12},
		{"remainder", zeroDivisor, []int64{0, 256}, 0},
		{"shift", "negative shift amount", []int64{-1, math.MinInt64}, 6},
		{"callee", zeroDivisor, []int64{0}, 13},
		{"both", badIndex, outside, 5},
		{"search", badIndex, outside, 1},
		{"unused", badIndex, outside, 0},
		{"counter", badIndex, []int64{3, math.MaxInt64}, 9},
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 3000
		q := gputest.Stream(t, dev)
		table, y := gputest.Upload(t, q, []int64{7, 8, 9}), gputest.Output[int64](t, q, n, 0)
		ones := slices.Repeat([]int64{1}, n)
		good := gputest.Upload(t, q, ones)
		for mode, c := range cases {
			for i, bad := range c.bad {
				k := slices.Clone(ones)
				item := []int{n - 1, 0, 1025}[(mode+i)%3]
				k[item] = bad
				want := "risky " + faultAt("faults.yaml", c.comment, c.cause)
				switch {
				case c.comment == "unused":
					want += fmt.Sprintf(" [%d] with length 3", uint64(bad))
				case c.cause == badIndex && c.comment != "counter":
					want += fmt.Sprintf(" [%d] with length 3", bad)
				case c.cause == badIndex:
					want += " [3] with length 3"
				}
				want += fmt.Sprint(", at item ", item)
				gputest.Must(t, Risky(q, mode, table, gputest.Upload(t, q, k), y))
				_, err := y.Download()
				gputest.Fails(t, err, gpu.ErrFault, want)
				gputest.Fails(t, q.Sync(), gpu.ErrFault, want)
				gputest.Equal(t, table, []int64{7, 8, 9})
			}
			gputest.Must(t, Risky(q, mode, table, good, y))
			gputest.Must(t, q.Sync())
			gputest.Equal(t, y, slices.Repeat([]int64{c.atOne}, n))
		}
		gputest.Must(t, Risky(q, 0, table.Slice(0, 0), good, y))
		gputest.Fails(t, q.Sync(), gpu.ErrFault, "risky "+faultAt("faults.yaml", "lookup", badIndex))
	})
}

func TestFaultsInRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const items = 300
		q := gputest.Stream(t, dev)
		for _, n := range []int{4, 600} {
			k := gputest.Make(items, func(i int) int32 { return int32(i % n) })
			good, rows := gputest.Upload(t, q, k), gputest.Output[int32](t, q, items*n, 0)
			k[items-1], k[0] = int32(n), -1
			gputest.Must(t, Bump(q, n, gputest.Upload(t, q, k), rows))
			gputest.Fails(t, q.Sync(), gpu.ErrFault, "bump "+faultAt("faults.yaml", "row", badIndex))

			gputest.Must(t, gpu.Fill(q, rows, 5))
			gputest.Must(t, Bump(q, n, good, rows))
			want := slices.Repeat([]int32{5}, items*n)
			for i := range items {
				want[i*n+i%n]++
			}
			gputest.Equal(t, rows, want)
		}
	})
}

//go:embed unchecked_gen.cl
var uncheckedSource string

func TestChecksOff(t *testing.T) {
	if strings.Contains(uncheckedSource, "fault)") {
		t.Error("the source still takes a place to report faults")
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 3000
		table, k := gputest.Random[int32](1, 40), gputest.Make(n, func(i int) int32 { return int32(i % 40) })
		y := gputest.Expect(t, dev, gputest.Make(n, func(i int) int32 { return table[k[i]] / (k[i] + 1) << k[i] }), 0)
		gputest.Must(t, Unchecked(dev, gputest.Upload(t, dev, table), gputest.Upload(t, dev, k), y))
	})
}
