package gpu

import (
	"context"
	"runtime"
	"time"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A Queue runs work in the order it was enqueued. It is a [*Device] or a [*Stream].
type Queue interface {
	// Sync waits for the work so far. It returns the first fault, if any, of the
	// launches that no earlier Sync has covered.
	Sync() error

	core.Handler
}

type handle = core.Handle // so that the field is not exported

// A Device is an open device, and its default queue. It also closes once it and
// all that was made on it have been garbage collected.
type Device struct {
	handle
	info DeviceInfo
}

var errNilDevice = driver.Errorf(ErrArgument, "gpu: the device is nil")

// Info describes the device. For a nil one, its Err is [ErrArgument].
func (d *Device) Info() DeviceInfo {
	if core.QueueOf(d) == nil {
		return DeviceInfo{Err: errNilDevice}
	}
	return d.info
}

// Sync waits for the default queue, not for streams. See [Queue].
func (d *Device) Sync() error {
	defer runtime.KeepAlive(d)
	return during("Sync", core.QueueOf(d).Wait(context.Background()))
}

// Close waits for all work, then frees the device's buffers and streams.
// Closing it again does nothing.
func (d *Device) Close() error { return d.call("Close", (*core.Device).Close) }

// SetScratchLimit sets the most working memory that one launch may use, which
// starts at 256 MiB. Each queue keeps its own for reuse. A kernel that cannot
// fit returns [ErrOutOfMemory].
func (d *Device) SetScratchLimit(bytes int64) error {
	return d.call("SetScratchLimit", func(dev *core.Device) error { return dev.SetScratchLimit(bytes) })
}

// ReleaseMemory gives the memory of freed buffers, which the device keeps for
// reuse, back to the driver. An allocation that does not fit does so by itself.
func (d *Device) ReleaseMemory() error { return d.call("ReleaseMemory", (*core.Device).ReleasePool) }

// NewStream returns another queue on the device.
func (d *Device) NewStream() (s *Stream, err error) {
	err = d.call("NewStream", func(dev *core.Device) error {
		q, lease, err := dev.NewStream()
		if err == nil {
			s = &Stream{core.NewHandle(q, lease)}
		}
		return err
	})
	return s, err
}

func (d *Device) call(name string, work func(*core.Device) error) error {
	defer runtime.KeepAlive(d)
	if q := core.QueueOf(d); q != nil {
		return during(name, work(q.Device))
	}
	return errNilDevice
}

// A Stream is a queue whose work may overlap that of others, where they do not
// share buffers. One that is garbage collected is closed, and its work still runs.
type Stream struct{ handle }

// Sync waits for the stream. See [Queue].
func (s *Stream) Sync() error {
	defer runtime.KeepAlive(s)
	return during("Sync", core.QueueOf(s).Wait(context.Background()))
}

// Close waits for the stream's work and releases it. Buffers made through it
// stay valid. Closing it again does nothing.
func (s *Stream) Close() error {
	defer runtime.KeepAlive(s)
	return during("Close", core.QueueOf(s).Close())
}

// Time calls work, waits for what it enqueued on q, and returns how long the
// device took from the start of that to its end. Earlier work is not counted,
// but time in which the device waits for the host is, such as a first build.
// Faults are left for Sync to report.
func Time(q Queue, work func() error) (time.Duration, error) {
	defer runtime.KeepAlive(q)
	if work == nil {
		return 0, driver.Errorf(ErrArgument, "gpu.Time: work is nil")
	}
	return core.QueueOf(q).Time(work)
}
