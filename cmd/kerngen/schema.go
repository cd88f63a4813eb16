package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

var schemaCommand = command{
	name:    "schema",
	summary: "prints a JSON Schema of specs, for completion in editors",
	example: "kerngen schema > kerngen.schema.json",
	setUp: func(*pflag.FlagSet) action {
		return func(operands []string, out *strings.Builder) error {
			if len(operands) > 0 {
				return usagef("unexpected %q", operands[0])
			}
			out.Write(gen.Schema())
			return nil
		}
	},
}
