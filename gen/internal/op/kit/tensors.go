package kit

import (
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

const (
	// LineBytes is the length of the lines in which the operands of tensor cores lie in shared memory.
	LineBytes = 128
	// SwizzleBytes is the period of their swizzle, at a multiple of which a ring starts.
	SwizzleBytes = 8 * LineBytes
	// WarpGroup is the threads that run a wgmma together.
	WarpGroup = 4 * device.Warp
)

// SplitRoles gives a block that stays some warp groups that produce, and two that consume, with so many registers each.
func SplitRoles(p *plan.Plan, producers, producerRegisters, consumerRegisters, cluster int64) (block int64) {
	block = (producers + 2) * WarpGroup
	p.SetBlock(block)
	p.Const("PRODUCER_REGISTERS", producerRegisters)
	p.Const("CONSUMER_REGISTERS", consumerRegisters)
	p.Const("CLUSTER", cluster)
	return block
}
