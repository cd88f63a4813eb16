package cuda

import (
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// From cuda.h.
const launchProgrammaticSerialization, functionPTXVersion = 6, 5

// An earlyStarter is the State of a function that was compiled with the instructions for a programmatic dependent launch.
type earlyStarter struct{}

var startEarly = launchAttribute{launchProgrammaticSerialization, [16]uint32{1}}

// stateOf asks for the architecture of the PTX, since that of an earlier GPU also runs here, and does not wait.
func (m *module) stateOf(f driver.Function) (any, error) {
	const leastArch, leastRelease = 90, 12030 // earlier drivers cannot capture such a launch
	if !hasLaunchAttributes || m.device.release < leastRelease {
		return nil, nil
	}
	if arch, err := m.attribute(f, functionPTXVersion); err != nil || arch < leastArch {
		return nil, err
	}
	return earlyStarter{}, nil
}

// earlyCall puts the arguments of cuLaunchKernelEx in q.call.
func (q *queue) earlyCall(f driver.Function, grid *driver.Grid, params uintptr) []uintptr {
	q.config = configOf(grid, q.stream)
	q.config.attributes, q.config.count = &startEarly, 1
	return append(q.call[:0], uintptr(unsafe.Pointer(&q.config)), f.Handle, params, 0)
}
