package main

import (
	"strings"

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
		w.Inputs, err = parsePairs("--in", *inputs)
		return err
	}
}

func checkSpecAndItems(operands []string, flags *pflag.FlagSet, items int64) error {
	if len(operands) != 1 {
		return usagef("want one spec, not %d", len(operands))
	}
	if flags.Changed("items") && items < 1 {
		return usagef("the item count must be at least 1")
	}
	return nil
}

// parsePairs reads the NAME=VALUE operands of a repeated flag.
func parsePairs(flag string, list []string) (map[string]string, error) {
	byName := map[string]string{}
	for _, pair := range list {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, usagef("%s %s has no =", flag, pair)
		}
		if _, repeated := byName[name]; repeated {
			return nil, usagef("%s %s is given twice", flag, name)
		}
		byName[name] = value
	}
	return byName, nil
}
