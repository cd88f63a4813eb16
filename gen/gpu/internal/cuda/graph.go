package cuda

import (
	"errors"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// captureRelaxed lets a capture go on from any thread, and leaves other calls such as allocations alone.
const captureRelaxed = 2

type graph struct {
	device *device
	handle uintptr // a CUgraphExec
}

func (q *queue) BeginCapture() error {
	return q.device.call(&cu.beginCapture, q.stream, captureRelaxed)
}

func (q *queue) EndCapture() (driver.Graph, error) {
	var captured uintptr
	if err := q.device.call(&cu.endCapture, q.stream, uintptr(unsafe.Pointer(&captured))); err != nil {
		return nil, err
	}
	g := &graph{device: q.device}
	err := q.device.call(&cu.graphInstantiate, uintptr(unsafe.Pointer(&g.handle)), captured, 0, 0, 0)
	if err := errors.Join(err, q.device.call(&cu.graphDestroy, captured)); err != nil {
		return nil, err
	}
	return g, nil
}

func (q *queue) LaunchGraph(g driver.Graph) error {
	return q.device.call(&cu.graphLaunch, g.(*graph).handle, q.stream)
}

// Release leaves launches that are in flight to finish.
func (g *graph) Release() error { return g.device.call(&cu.graphExecDestroy, g.handle) }
