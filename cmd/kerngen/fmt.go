package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

var fmtCommand = command{
	name: "fmt", operands: "[PATH...] [--check]" + aboutPaths + aboutTrees,
	summary: "formats the bodies and funcs of specs as gofmt would",
	example: "kerngen fmt --check ./...",
	setUp: func(flags *pflag.FlagSet) action {
		var options gen.FormatOptions
		flags.BoolVar(&options.Check, "check", false, "write nothing, and fail if a spec would change")
		return func(paths []string, out *strings.Builder) error {
			options.Paths = paths
			if t, err := readTrees(paths, flags); err != nil {
				return err
			} else if t != nil {
				if options.Paths = t.specs(); options.Paths == nil {
					return t.errEmpty()
				}
			}
			changed, err := gen.Format(options)
			if printEach(out, "", changed); !options.Check || len(changed) == 0 {
				return err
			}
			files := make([]remark, len(changed))
			for i, path := range changed {
				files[i] = remark{path, "this spec is not formatted"}
			}
			return filesError{fmt.Errorf("specs not formatted: %d; run kerngen fmt without --check", len(changed)), files}
		}
	},
}
