package main

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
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
		j := job{build: new(gen.BuildOptions)}
		j.declare(flags)
		return func(paths []string, out *strings.Builder) error {
			if slices.ContainsFunc(paths, isTree) {
				return usagef("build works on one package; generate ./... runs each go:generate line that has build --ptx")
			}
			j.Paths = paths
			_, err := j.run(out)
			return j.hint(err, flags, out)
		}
	},
}

func declareBuild(flags *pflag.FlagSet, options *gen.BuildOptions) {
	flags.StringSliceVar(&options.Targets, "target", nil, "each `TARGET` to compile for: cuda, opencl or opencl:N (default: what this machine has)")
	flags.Func("arch", "each CUDA compute capability `SM`, such as 90 or sm_90 (default 75)", func(list string) error {
		archs, err := parseArchs(list)
		options.Archs = append(options.Archs, archs...)
		return err
	})
	flags.BoolVar(&options.PTX, "ptx", false, "also do what generate does, with PTX that the wrappers embed")
}

func build(output *gen.Output, options gen.BuildOptions, out *strings.Builder) error {
	report, err := output.Build(context.Background(), options)
	printBuildReport(report, out)
	return err
}

// parseArchs takes the spellings of nvcc and nvidia-smi too.
func parseArchs(list string) (archs []int, err error) {
	for text := range strings.SplitSeq(list, ",") {
		match := archPattern.FindStringSubmatch(strings.TrimSpace(text))
		if match == nil {
			return nil, errors.New("want compute capabilities such as 90, 9.0 or sm_90, with no letter after them")
		}
		arch, _ := strconv.Atoi(match[1] + match[2]) // they are a few digits
		archs = append(archs, arch)
	}
	return archs, nil
}

var archPattern = regexp.MustCompile(`^(?:sm_?|compute_)?(\d{1,2})\.?(\d)$`)

func printBuildReport(report *gen.BuildReport, out *strings.Builder) {
	printEach(out, "skipped ", report.Skipped)
	rows := ""
	for _, u := range report.Entries {
		rows += strings.Join([]string{u.Entry, cmp.Or(u.Variant, "-"), u.Target, figure(u.Registers), figure(u.Shared), figure(u.Stack), figure(u.Spills)}, "\t") + "\n"
	}
	printTable(out, "ENTRY\tVARIANT\tTARGET\tREGISTERS\tSHARED\tSTACK\tSPILLS", rows)
}

// figure prints a dash for what the compiler does not tell.
func figure(n int64) string {
	if n < 0 {
		return "-"
	}
	return strconv.FormatInt(n, 10)
}
