package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/gpu"
)

func printDevice(out *strings.Builder, device gpu.DeviceInfo) {
	fmt.Fprintf(out, "device: %s (%s)\n", device.ID, device.Name)
}

// printTable lines up rows whose cells end in tabs. It prints no heading without rows.
func printTable(out *strings.Builder, heading, rows string) {
	if rows != "" {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintf(table, "%s\n%s", heading, rows) // writing to a Builder cannot fail
		_ = table.Flush()
	}
}

func printEach(out *strings.Builder, prefix string, lines []string) {
	for _, line := range lines {
		out.WriteString(prefix + line + "\n")
	}
}

// assignments reads as in "block=256 unroll=2".
func assignments(values map[string]int64) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		words = append(words, fmt.Sprintf("%s=%d", name, values[name]))
	}
	return strings.Join(words, " ")
}

func variantName(kernel, elementType string, sizes map[string]int64) string {
	return strings.Join(strings.Fields(kernel+" "+elementType+" "+assignments(sizes)), " ")
}

// bandwidth is in bytes a second.
func bandwidth(t gen.Timing) float64 { return float64(t.Bytes) / t.Time.Seconds() }

// brief keeps four digits of a time.
func brief(d time.Duration) time.Duration {
	unit := time.Nanosecond
	for d/unit >= 10000 {
		unit *= 10
	}
	return d.Round(unit)
}
