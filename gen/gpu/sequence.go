package gpu

import (
	"context"
	"runtime"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A Sequence is recorded work that can be enqueued many times. On CUDA it is a
// graph, which starts short kernels several times as fast as launching each.
// It keeps its buffers alive.
type Sequence struct{ core *core.Sequence }

// Record calls work with a queue on q's device that checks and notes launches,
// fills and copies, but runs none. Scalars and buffers are fixed as recorded, and
// the buffers' contents are read when the sequence runs. Alloc and Upload take
// effect at once. That queue cannot be waited for, and ends when work returns.
func Record(q Queue, work func(q Queue) error) (*Sequence, error) {
	defer runtime.KeepAlive(q)
	if work == nil {
		return nil, driver.Errorf(ErrArgument, "gpu.Record: work is nil")
	}
	sequence, err := core.QueueOf(q).Record(func(q *core.Queue) error { return work(&recorder{core.NewHandle(q, nil)}) })
	if err != nil {
		return nil, during("Record", err)
	}
	return &Sequence{sequence}, nil
}

type recorder struct{ handle }

func (r *recorder) Sync() error { return during("Sync", core.QueueOf(r).Wait(context.Background())) }

func (s *Sequence) sequence() *core.Sequence {
	if s == nil {
		return nil
	}
	return s.core
}

// Replay enqueues the recorded work on q, with the order and the faults that it
// would have if each part were enqueued by itself.
func (s *Sequence) Replay(q Queue) error {
	defer runtime.KeepAlive(q)
	return during("Replay", s.sequence().Replay(core.QueueOf(q)))
}

// Free releases the sequence, as garbage collection also does. Replays that are
// enqueued still run. Freeing it again does nothing.
func (s *Sequence) Free() error { return during("Free", s.sequence().Free()) }
