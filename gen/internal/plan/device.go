package plan

import "slices"

// A DeviceKind is what is known of a device before it is opened.
type DeviceKind struct{ CUDA, CPU int64 }

// The kinds of device.
var (
	CUDA        = DeviceKind{CUDA: 1}
	OpenCLGPU   = DeviceKind{}
	OpenCLCPU   = DeviceKind{CPU: 1}
	deviceKinds = []DeviceKind{CUDA, OpenCLGPU, OpenCLCPU}
)

// Facts are the names whose values a kind settles.
func (kind DeviceKind) Facts() map[string]int64 {
	return map[string]int64{"$cuda": kind.CUDA, "$cpu": kind.CPU}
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
	return slices.Contains(p.variant.PlansFor(OpenCLCPU), p) && slices.ContainsFunc(p.Constants, func(c Named) bool {
		threads, settled := c.Value.Fold(OpenCLCPU.Facts()).Constant()
		return c.Name == "BLOCK" && settled && threads == 1
	})
}
