package launch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// unknownExtent stands for an axis of a block that depends on an argument.
const unknownExtent = -1

// blockMisfit says how a block differs from the one that the entry requires, or is empty.
// It asks the driver, so a launch calls it only after a failure.
func (m *sourceModule) blockMisfit(block []int64) string {
	module, ok := m.shared.built.(driver.OpenCLModule)
	if !ok {
		return ""
	}
	required, err := module.RequiredBlock(m.entry.Function)
	if err != nil || required[0] == 0 { // a driver that cannot tell still checks the launch
		return ""
	}
	got, words := [maxAxes]int64{1, 1, 1}, slices.Clone(m.source.Block)
	for axis, n := range block {
		if got[axis] = required[axis]; n != unknownExtent {
			got[axis], words[axis] = n, fmt.Sprint(n)
		}
	}
	if got == required {
		return ""
	}
	return fmt.Sprintf("block is [%s], and %s has reqd_work_group_size(%d, %d, %d); make them agree",
		strings.Join(words, ", "), m.source.Entry, required[0], required[1], required[2])
}

// foreseeBlock refuses a block that the entry cannot take, whatever the arguments.
func (m *sourceModule) foreseeBlock() error {
	s := m.source
	known := map[string]int64{builtinNames[atDevice]: s.Kernel.deviceNumber(m.device), builtinNames[atVariant]: int64(m.variant)}
	for i, size := range s.Kernel.Sizes {
		known[size.Name] = m.sizes[i]
	}
	block := slices.Repeat([]int64{unknownExtent}, len(s.Block))
	for axis, text := range s.Block {
		extent, _ := formula.Parse(text) // it has been bound
		if n, settled := extent.Fold(known).Constant(); settled {
			block[axis] = n
		}
	}
	if misfit := m.blockMisfit(block); misfit != "" {
		return s.refuse(0, "%s", misfit)
	}
	return nil
}
