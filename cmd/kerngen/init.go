package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
)

var initCommand = command{
	name: "init", operands: "[DIR]",
	summary: "starts a package off with a spec, a go:generate line and an example",
	example: "kerngen init kernels && go generate ./... && go mod tidy && go test ./...",
	setUp:   func(*pflag.FlagSet) action { return initPackage },
}

func initPackage(operands []string, out *strings.Builder) error {
	if len(operands) > 1 {
		return usagef("want at most one folder, not %d", len(operands))
	}
	report, err := gen.Init(gen.InitOptions{Dir: cmp.Or(operands...)})
	if err == nil {
		fmt.Fprintf(out, "wrote %s\n\nNext:\n  %s\n", strings.Join(report.Written, "\nwrote "), strings.Join(report.Next, "\n  "))
	}
	return err
}
