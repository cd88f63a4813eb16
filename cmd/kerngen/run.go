package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

var runCommand = command{
	name: "run", operands: "SPEC [-k KERNEL] [-d DEVICE] [--in NAME=VALUE]... [--out NAME=FILE]... [--verify]",
	summary: "generates, builds and executes one kernel",
	example: "kerngen run kernels.yaml -k saxpy --in a=2 --in x=1,2,3 --in y=10,20,30",
	setUp: func(flags *pflag.FlagSet) action {
		var options gen.RunOptions
		flags.StringVarP(&options.Kernel, "kernel", "k", "", "the `KERNEL` to run (default: the first)")
		flags.StringVarP(&options.Type, "type", "t", "", "the `TYPE` that T is (default: the first listed)")
		flags.StringVarP(&options.Device, "device", "d", "", "the `DEVICE`, such as cuda, opencl:1 or go (default: the best)")
		flags.Int64VarP(&options.Items, "items", "n", 0, "the item `COUNT` (default: that of the inputs, or about a million)")
		inputs := flags.StringArray("in", nil, "an argument or open size as `NAME=VALUE`, with VALUE 1,2,3, a .npy file or nil; the rest is random")
		outputs := flags.StringArray("out", nil, "an output to save in .npy format, as `NAME=FILE`")
		flags.BoolVar(&options.Verify, "verify", false, "compare with the twin, which needs the go command, and run the spec's examples")
		return func(operands []string, out *strings.Builder) error {
			if err := checkSpecAndItems(operands, flags, options.Items); err != nil {
				return err
			}
			given, inErr := parsePairs("--in", *inputs)
			files, outErr := parsePairs("--out", *outputs)
			if err := cmp.Or(inErr, outErr, checkOutFiles(files)); err != nil {
				return err
			}
			options.Spec, options.Inputs = operands[0], given
			report, err := gen.Run(context.Background(), options)
			if err != nil {
				return err
			}
			if err := save(report.Outputs, files); err != nil {
				return err
			}
			printRunReport(report, out)
			return nil
		}
	},
}

func printRunReport(report *gen.RunReport, out *strings.Builder) {
	fmt.Fprintf(out, "kernel: %s\n", report.Kernel)
	printDevice(out, report.Device)
	for _, scalar := range report.Scalars {
		fmt.Fprintf(out, "%s = %s\n", scalar.Name, scalar.Text(0))
	}
	for _, output := range report.Outputs {
		fmt.Fprintf(out, "%s = %s\n", output.Name, shortened(output))
	}
	fmt.Fprintf(out, "time: %v\nbandwidth: %.4g GB/s\n", report.Time, float64(report.Bytes)/float64(max(report.Time.Nanoseconds(), 1)))
	printEach(out, "agrees with ", report.Verified)
	printEach(out, "not compared, as it may depend on the order of the items: ", report.Uncompared)
}

// shortened prints only the ends of a long list.
func shortened(v gen.Values) string {
	const longest, ends = 32, 4
	if len(v.Shape) == 0 {
		return v.Text(0)
	}
	var texts []string
	for i := int64(0); i < v.Len(); i++ {
		if v.Len() > longest && i == ends {
			texts, i = append(texts, "..."), v.Len()-ends
		}
		texts = append(texts, v.Text(i))
	}
	if v.Len() > longest {
		return fmt.Sprintf("[%s] (%d values)", strings.Join(texts, " "), v.Len())
	}
	return "[" + strings.Join(texts, " ") + "]"
}
