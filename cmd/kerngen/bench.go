package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

const workloadOperands = "SPEC [-k KERNEL] [-t TYPE] [-d DEVICE] [-n COUNT] [--in NAME=VALUE]..."

// workloadFlags returns what completes a workload once the flags are parsed.
func workloadFlags(flags *pflag.FlagSet, w *gen.Workload) func(operands []string) error {
	flags.StringVarP(&w.Kernel, "kernel", "k", "", "only this `KERNEL`")
	flags.StringVarP(&w.Type, "type", "t", "", "only the variants in which T is this `TYPE`")
	flags.StringVarP(&w.Device, "device", "d", "", "the `DEVICE`, such as cuda or opencl:1 (default: the best)")
	flags.Int64VarP(&w.Items, "items", "n", 0, "the item `COUNT` (default: that of the inputs, or enough to outgrow the caches)")
	inputs := flags.StringArray("in", nil, "an argument or open size as `NAME=VALUE`, as for run; the rest is random")
	return func(operands []string) (err error) {
		if err := checkSpecAndItems(operands, flags, w.Items); err != nil {
			return err
		}
		w.Spec = operands[0]
		w.Inputs, err = pairs("--in", *inputs)
		return err
	}
}

var benchCommand = command{
	name: "bench", operands: workloadOperands + " [--json] [--plot FILE]",
	summary: "times each variant, and compares its bandwidth with that of a copy",
	example: "kerngen bench kernels.yaml -k saxpy --plot saxpy.svg",
	setUp: func(flags *pflag.FlagSet) action {
		var options gen.BenchOptions
		complete := workloadFlags(flags, &options.Workload)
		asJSON := flags.Bool("json", false, "print JSON instead of a table")
		plotFile := flags.String("plot", "", "time smaller item counts too, and draw them in this SVG `FILE`")
		return func(operands []string, out *strings.Builder) error {
			if err := complete(operands); err != nil {
				return err
			}
			if options.Sweep = flags.Changed("plot"); options.Sweep {
				if err := checkPlotFile(*plotFile); err != nil {
					return err
				}
			}
			report, err := gen.Bench(options)
			if err != nil {
				return err
			}
			if *asJSON {
				err = printTimingsJSON(report, out)
			} else {
				err = printTimings(report, out)
			}
			if err != nil || !options.Sweep {
				return err
			}
			return os.WriteFile(*plotFile, plot(report), 0o666)
		}
	},
}

// checkPlotFile refuses a wrong name before time is spent, and so that a slip overwrites no spec.
func checkPlotFile(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".svg") {
		return usagef("--plot draws SVG, so want a name that ends in .svg, not %q", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("--plot: there is no folder %s", filepath.Dir(path))
	}
	return nil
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

func printTable(out *strings.Builder, rows string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprint(table, rows)
	return cmp.Or(err, table.Flush())
}

func printEach(out *strings.Builder, prefix string, lines []string) {
	for _, line := range lines {
		out.WriteString(prefix + line + "\n")
	}
}

func printTimings(report *gen.BenchReport, out *strings.Builder) error {
	fmt.Fprintf(out, "device: %s (%s)\ncopy: %.4g GB/s\n", report.Device.ID, report.Device.Name, report.CopyBandwidth/1e9)
	printEach(out, "skipped ", report.Skipped)
	rows := "VARIANT\tITEMS\tTIME\tGB/S\tOF COPY\n"
	for _, t := range report.Timings {
		rows += fmt.Sprintf("%s\t%d\t%v\t%.4g\t%.0f%%\n",
			variantName(t.Kernel, t.Type, t.Sizes), t.Items, brief(t.Time), bandwidth(t)/1e9, 100*bandwidth(t)/report.CopyBandwidth)
	}
	return printTable(out, rows)
}

func printTimingsJSON(report *gen.BenchReport, out *strings.Builder) error {
	timings := []map[string]any{}
	for _, t := range report.Timings {
		timings = append(timings, map[string]any{
			"kernel": t.Kernel, "type": t.Type, "sizes": t.Sizes, "items": t.Items, "bytes": t.Bytes, "seconds": t.Time.Seconds(),
			"bytes_per_second": bandwidth(t), "share_of_copy": bandwidth(t) / report.CopyBandwidth,
		})
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string]any{
		"device":                map[string]string{"id": report.Device.ID, "name": report.Device.Name},
		"copy_bytes_per_second": report.CopyBandwidth, "timings": timings, "skipped": append([]string{}, report.Skipped...),
	})
}
