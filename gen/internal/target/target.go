// Package target lists the device languages. Each has a folder here and a folder of templates.
package target

import (
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
	"github.com/kerngen/kerngen/gen/internal/target/opencl"
)

// Dialects is the list.
var Dialects = []*dialect.Dialect{cuda.Dialect, opencl.Dialect}

// Devices lists the kinds of device of them all.
func Devices() (kinds []device.Kind) {
	for _, d := range Dialects {
		kinds = append(kinds, d.Devices...)
	}
	return kinds
}
