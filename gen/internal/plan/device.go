package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// A DeviceKind is what is known of a device before it is opened. Package device names its fields for plans.
type DeviceKind struct{ cpu, shuffles, progress, addressTables, manyRegisters, clusters bool }

// The kinds of device.
var (
	CUDA        = DeviceKind{shuffles: true, progress: true, addressTables: true, manyRegisters: true, clusters: true}
	OpenCLGPU   = DeviceKind{}
	OpenCLCPU   = DeviceKind{cpu: true}
	deviceKinds = []DeviceKind{CUDA, OpenCLGPU, OpenCLCPU}
)

// Facts are the names whose values a kind settles.
func (kind DeviceKind) Facts() map[string]int64 {
	truth := map[bool]int64{true: 1}
	facts := map[string]int64{
		device.CPU.String():           truth[kind.cpu],
		device.Shuffles.String():      truth[kind.shuffles],
		device.Progress.String():      truth[kind.progress],
		device.AddressTables.String(): truth[kind.addressTables],
		device.ManyRegisters.String(): truth[kind.manyRegisters],
	}
	if !kind.clusters { // a kind that may have them leaves the number to the device
		facts[device.MaxCluster.String()] = 0
	}
	return facts
}

// PlansFor lists the plans that a kind of device may come to use.
func (v *Variant) PlansFor(kind DeviceKind) []*Plan {
	var plans []*Plan
	for _, p := range v.Plans {
		holds, settled := p.When.Fold(kind.Facts()).Constant()
		if !settled || holds != 0 {
			plans = append(plans, p)
		}
		if settled && holds != 0 {
			break
		}
	}
	return plans
}

// AloneOnCPU reports whether a CPU may use the plan, and always with one thread in a group.
func (p *Plan) AloneOnCPU() bool {
	threads, _ := p.threads.Fold(OpenCLCPU.Facts()).Constant()
	return threads == 1 && slices.Contains(p.variant.PlansFor(OpenCLCPU), p)
}
