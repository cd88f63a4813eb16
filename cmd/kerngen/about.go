package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/gpu"
)

// printing sets up a command that has neither flags nor operands.
func printing(write func(out *strings.Builder)) func(*pflag.FlagSet) action {
	return func(*pflag.FlagSet) action {
		return func(operands []string, out *strings.Builder) error {
			if len(operands) > 0 {
				return usagef("unexpected %q", operands[0])
			}
			write(out)
			return nil
		}
	}
}

var schemaCommand = command{
	name:    "schema",
	summary: "prints a JSON Schema of specs, for completion in editors",
	example: "kerngen schema > kerngen.schema.json",
	setUp:   printing(func(out *strings.Builder) { out.Write(gen.Schema()) }),
}

var devicesCommand = command{
	name:    "devices",
	summary: "lists the devices, the best first, and says why any cannot be used",
	example: "kerngen devices",
	setUp:   printing(listDevices),
}

func listDevices(out *strings.Builder) {
	for _, info := range gpu.Devices() {
		if info.Err != nil {
			fmt.Fprintf(out, "%-10sunusable: %v", info.ID, info.Err)
		} else {
			fmt.Fprintf(out, "%-10s%s, %s, %.1f GiB", info.ID, info.Name, info.Kind, float64(info.Memory)/(1<<30))
		}
		if info.Platform != "" {
			fmt.Fprintf(out, " (%s)", info.Platform)
		}
		out.WriteString("\n")
	}
}

var versionCommand = command{
	name:    "version",
	summary: "prints its version, and that of the Go that built it",
	example: "kerngen version",
	setUp: printing(func(out *strings.Builder) {
		info, _ := debug.ReadBuildInfo()
		fmt.Fprintf(out, "kerngen %s %s %s/%s\n", version(info), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	}),
}

// version is what the go command recorded. Under a replace, the required version says nothing of the code.
func version(info *debug.BuildInfo) string {
	if info == nil {
		return "(devel)"
	}
	return cmp.Or(cmp.Or(info.Main.Replace, &info.Main).Version, "(devel)")
}
