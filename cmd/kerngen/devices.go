package main

import (
	"fmt"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu"
)

var devicesCommand = command{
	name:    "devices",
	summary: "lists the devices, the best first, and says why any cannot be used",
	example: "kerngen devices",
	setUp:   printing(listDevices),
}

func listDevices(out *strings.Builder) {
	for _, info := range gpu.Devices() {
		if info.Err != nil {
			fmt.Fprintf(out, "%-10sunusable: %v\n", info.ID, info.Err)
		} else {
			fmt.Fprintf(out, "%-10s%s, %s, %.1f GiB\n", info.ID, info.Name, info.Kind, float64(info.Memory)/(1<<30))
		}
	}
}
