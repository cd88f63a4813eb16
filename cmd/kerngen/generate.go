package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

const generateOperands = "[PATH...] [-o DIR] [-p PACKAGE]\n\nA PATH is a spec, a folder of specs or a pattern. The default is the current folder."

var generateCommand = command{
	name: "generate", operands: generateOperands,
	summary: "writes the sources and the Go wrapper for specs",
	example: "//go:generate go tool kerngen generate kernels.yaml",
	setUp:   withOutput(func(output *gen.Output, _ *strings.Builder) error { return output.Write() }),
}

var checkCommand = command{
	name: "check", operands: generateOperands,
	summary: "fails if generated files are changed, missing, orphaned or stale",
	example: "kerngen check specs -o kernels",
	setUp:   withOutput(check),
}

func withOutput(use func(*gen.Output, *strings.Builder) error) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		var options gen.Options
		flags.StringVarP(&options.Dir, "output", "o", ".", "the `DIR` of the generated files")
		flags.StringVarP(&options.Package, "package", "p", "", "the Go `PACKAGE` (default: that of the files in DIR, or else DIR's name)")
		return func(paths []string, out *strings.Builder) error {
			options.Paths = paths
			output, err := gen.Generate(options)
			if err != nil {
				return err
			}
			return use(output, out)
		}
	}
}

func check(output *gen.Output, out *strings.Builder) error {
	differences, err := output.Check()
	if err != nil || len(differences) == 0 {
		return err
	}
	mend := "generate"
	for _, d := range differences {
		if d.Problem == "stale" {
			mend = "build --ptx"
		}
		fmt.Fprintf(out, "%s: %s\n%s", d.Path, d.Problem, d.Diff)
	}
	return fmt.Errorf("generated files out of date: %d; run kerngen %s with the same arguments", len(differences), mend)
}
