package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/internal/atomicfile"
)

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
			options.Sweep = flags.Changed("plot")
			if options.Sweep {
				if err := checkPlotFile(*plotFile); err != nil {
					return err
				}
			}
			report, err := gen.Bench(context.Background(), options)
			if report == nil || err != nil && report.Timings == nil && report.Skipped == nil {
				return err
			}
			if *asJSON {
				err = cmp.Or(err, printBenchJSON(report, out))
			} else {
				printBenchReport(report, out)
			}
			if err != nil || !options.Sweep {
				return err
			}
			return atomicfile.Write(atomicfile.File{Path: *plotFile, Data: plot(report)})
		}
	},
}

// checkPlotFile refuses a wrong name before time is spent, and so that a slip overwrites no spec.
func checkPlotFile(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".svg") {
		return usagef("--plot draws SVG, so want a name that ends in .svg, not %q", path)
	}
	if !isFolder(filepath.Dir(path)) {
		return fmt.Errorf("--plot: there is no folder %s", filepath.Dir(path))
	}
	return nil
}

func printBenchReport(report *gen.BenchReport, out *strings.Builder) {
	printDevice(out, report.Device)
	fmt.Fprintf(out, "copy: %.4g GB/s\n", report.CopyBandwidth/1e9)
	printEach(out, "skipped ", report.Skipped)
	rows := ""
	for _, t := range report.Timings {
		rows += fmt.Sprintf("%s\t%d\t%v\t%.4g\t%.0f%%\n",
			variantName(t.Kernel, t.Type, t.Sizes), t.Items, brief(t.Time), bandwidth(t)/1e9, 100*bandwidth(t)/report.CopyBandwidth)
	}
	printTable(out, "VARIANT\tITEMS\tTIME\tGB/S\tOF COPY", rows)
}

func printBenchJSON(report *gen.BenchReport, out *strings.Builder) error {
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
