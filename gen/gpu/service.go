package gpu

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"time"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Wait is q.Sync, but returns the context's error as soon as that ends. The work
// then goes on, the queue stays usable, and a fault is kept for the next Sync or Wait.
func Wait(ctx context.Context, q Queue) error {
	defer runtime.KeepAlive(q)
	if ctx == nil {
		return driver.Errorf(ErrArgument, "gpu.Wait: the context is nil")
	}
	return duringUnless(ctx, "Wait", core.QueueOf(q).Wait(ctx))
}

// Prepare calls work with a queue on q's device that runs nothing. It then compiles, side by side, every plan
// that those launches' types and sizes could come to use, whatever their lengths, extents and alignment.
// The launches may therefore pass nil for buffers. Alloc and Upload take effect, as in [Record].
//
// If the context ends, Prepare returns its error, and starts no further compile.
func Prepare(ctx context.Context, q Queue, work func(q Queue) error) error {
	defer runtime.KeepAlive(q)
	if ctx == nil || work == nil {
		return driver.Errorf(ErrArgument, "gpu.Prepare: the context or work is nil")
	}
	return duringUnless(ctx, "Prepare", core.QueueOf(q).Prepare(ctx, func(q *core.Queue) error { return work(&recorder{core.NewHandle(q, nil)}) }))
}

// duringUnless leaves a context's error as it is, since programs compare those with ==.
func duringUnless(ctx context.Context, call string, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return ctx.Err()
	}
	return during(call, err)
}

// SetLogger makes the device report each compile and each load from the cache at level Info,
// and each launch with its plan at level Debug. Nil, the default, turns that off.
func (d *Device) SetLogger(logger *slog.Logger) {
	if q := core.QueueOf(d); q != nil && logger != nil {
		q.Device.SetLogger(logger.With("device", d.info.ID))
	} else if q != nil {
		q.Device.SetLogger(nil)
	}
}

// Stats are a device's figures at one moment. Memory is in bytes, and counts start at Open.
type Stats struct {
	InUse   int64 // by buffers that have been neither freed nor collected
	Pooled  int64 // freed, but not yet given back to the driver
	Scratch int64 // kept by queues as their kernels' working memory
	Host    int64 // of host buffers

	Launches    int64 // calls of generated functions, with those of replays
	Compiles    int64
	CacheHits   int64         // kernels that were loaded instead
	CompileTime time.Duration // of all compiles together
}

// Stats waits for no work. Those of a nil device are zero.
func (d *Device) Stats() Stats {
	if q := core.QueueOf(d); q != nil {
		return Stats(q.Device.Stats())
	}
	return Stats{}
}
