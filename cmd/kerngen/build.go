package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

var buildCommand = command{
	name: "build", operands: generateOperands + " [--target TARGET] [--arch SM] [--ptx]" + aboutPaths,
	summary: "compiles every variant, and holds it against its budget",
	example: "kerngen build kernels.yaml --ptx --arch 75,90",
	setUp: func(flags *pflag.FlagSet) action {
		var options gen.BuildOptions
		act := withOutput(func(output *gen.Output, out *strings.Builder) error {
			report, err := output.Build(options)
			if err = cmp.Or(err, printBuildReport(report, out)); err != nil || !options.PTX {
				return err
			}
			return output.Write()
		})(flags)
		flags.StringSliceVar(&options.Targets, "target", nil, "each `TARGET` to compile for: cuda, opencl or opencl:N (default: what this machine has)")
		flags.IntSliceVar(&options.Archs, "arch", nil, "each CUDA compute capability `SM`, such as 90 (default 75)")
		flags.BoolVar(&options.PTX, "ptx", false, "also do what generate does, with PTX that the wrappers embed")
		return act
	},
}

func printBuildReport(report *gen.BuildReport, out *strings.Builder) error {
	printEach(out, "skipped ", report.Skipped)
	if len(report.Entries) == 0 {
		return nil
	}
	rows := "ENTRY\tVARIANT\tTARGET\tREGISTERS\tSHARED\tSTACK\tSPILLS\n"
	for _, u := range report.Entries {
		rows += strings.Join([]string{u.Entry, cmp.Or(u.Variant, "-"), u.Target, figure(u.Registers), figure(u.Shared), figure(u.Stack), figure(u.Spills)}, "\t") + "\n"
	}
	return printTable(out, rows)
}

// figure prints a dash for what the compiler does not tell.
func figure(n int64) string {
	if n < 0 {
		return "-"
	}
	return strconv.FormatInt(n, 10)
}
