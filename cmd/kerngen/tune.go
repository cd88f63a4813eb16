package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

var tuneCommand = command{
	name: "tune", operands: workloadOperands + " [--budget TIME]",
	summary: "finds the fastest knobs for a device, and saves them for generate",
	example: "kerngen tune kernels.yaml --budget 30s && go generate",
	setUp: func(flags *pflag.FlagSet) action {
		var options gen.TuneOptions
		complete := workloadFlags(flags, &options.Workload)
		flags.DurationVar(&options.Budget, "budget", time.Minute, "the `TIME` for all variants together, such as 30s or 5m")
		return func(operands []string, out *strings.Builder) error {
			if err := complete(operands); err != nil {
				return err
			}
			if options.Budget <= 0 {
				return usagef("the budget must be more than 0")
			}
			return tune(options, out)
		}
	},
}

func tune(options gen.TuneOptions, out *strings.Builder) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	const steps = 1000
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(24))
	// A bar that cannot be drawn is no reason to stop.
	options.Progress = func(share float64, variant string) {
		bar.Describe(variant)
		_ = bar.Set(int(share * (steps - 1)))
	}
	report, err := gen.Tune(ctx, options)
	_ = bar.Finish()
	if report == nil {
		return err
	}
	if ctx.Err() != nil {
		out.WriteString("interrupted; this is the best so far\n")
	}
	printTuneReport(report, out)
	return err
}

func printTuneReport(report *gen.TuneReport, out *strings.Builder) {
	printDevice(out, report.Device)
	printEach(out, "dropped a tuning for ", report.Dropped)
	printEach(out, "skipped ", slices.Compact(report.Skipped))
	rows := ""
	for _, o := range report.Outcomes {
		name := variantName(o.Kernel, o.Type, o.Sizes)
		for _, reason := range o.Rejected {
			first, _, _ := strings.Cut(reason.Error(), "\n")
			fmt.Fprintf(out, "rejected %s with %s\n", name, first)
		}
		rows += fmt.Sprintf("%s\t%d of %d\t%v\t%v\t%.2fx\t%s\n", name, o.Tried, o.Candidates, brief(o.Before), brief(o.After),
			float64(o.Before)/float64(o.After), cmp.Or(assignments(o.Knobs), "the defaults"))
	}
	printTable(out, "VARIANT\tTRIED\tDEFAULT\tTUNED\tSPEED\tKNOBS", rows)
	if report.Saved != "" {
		fmt.Fprintf(out, "saved %s; run generate to bake it in, and commit both\n", report.Saved)
	}
}
