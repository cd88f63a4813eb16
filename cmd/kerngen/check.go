package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

var checkCommand = command{
	name: "check", operands: generateOperands + aboutPaths + aboutTrees,
	summary: "fails if generated files are changed, missing, orphaned or stale",
	example: "kerngen check ./...",
	setUp: func(flags *pflag.FlagSet) action {
		var j job
		j.declare(flags)
		return func(paths []string, out *strings.Builder) error {
			t, err := readTrees(paths, flags)
			if err == nil && t == nil && flags.NFlag() == 0 {
				t, err = readPackages(paths)
			}
			if err != nil {
				return err
			} else if t != nil {
				return t.check(out)
			}
			j.Paths = paths
			_, differences, err := j.check()
			if err == nil {
				err = report(differences, "generate with the same arguments", "build --ptx with the same arguments", out)
			}
			return j.hint(err, flags, out)
		}
	},
}

func (j *job) check() (*gen.Output, []gen.Difference, error) {
	output, err := gen.Generate(j.Options)
	if err != nil {
		return nil, nil, err
	}
	differences, err := output.Check()
	return output, differences, err
}

// report prints differences, and returns the error for them. That advises one of two commands.
func report(differences []gen.Difference, remedy, remedyForPTX string, out *strings.Builder) error {
	if len(differences) == 0 {
		return nil
	}
	files := make([]remark, len(differences))
	for i, d := range differences {
		if d.Problem == "stale" {
			remedy = remedyForPTX
		}
		fmt.Fprintf(out, "%s: %s\n%s", d.Path, d.Problem, d.Diff)
		files[i] = remark{d.Path, "this generated file is " + d.Problem}
	}
	return filesError{fmt.Errorf("generated files out of date: %d; run kerngen %s", len(differences), remedy), files}
}
