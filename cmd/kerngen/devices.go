package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen/gpu"
)

var devicesCommand = command{
	name:    "devices",
	summary: "lists the devices, the best first, and says why any cannot be used",
	example: "kerngen devices",
	setUp:   func(*pflag.FlagSet) action { return listDevices },
}

func listDevices(operands []string, out *strings.Builder) error {
	if len(operands) > 0 {
		return usagef("unexpected %q", operands[0])
	}
	for _, info := range gpu.Devices() {
		if info.Err != nil {
			fmt.Fprintf(out, "%-10sunusable: %v\n", info.ID, info.Err)
		} else {
			fmt.Fprintf(out, "%-10s%s, %s, %.1f GiB\n", info.ID, info.Name, info.Kind, float64(info.Memory)/(1<<30))
		}
	}
	return nil
}
