package core

import (
	"context"
	"log/slog"
	"time"
)

// Stats is gpu.Stats.
type Stats struct {
	InUse, Pooled, Scratch, Host  int64
	Launches, Compiles, CacheHits int64
	CompileTime                   time.Duration
}

// Stats has no memory once the device is closed.
func (d *Device) Stats() Stats {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.counts
	if d.closed {
		return s
	}
	for q := range d.queues {
		if q.scratch != nil {
			s.Scratch += q.scratch.size
		}
	}
	s.InUse, s.Pooled, s.Host = d.allocated-d.vacant-s.Scratch, d.pool.bytes+d.retired.bytes+d.vacant, d.pinned
	return s
}

// CountLaunch is for use between Begin and End. A recorded launch counts at each replay.
func (q *Queue) CountLaunch() {
	if q.captures {
		q.recording.open().launches++
	} else {
		q.Device.counts.Launches++
	}
}

// SetLogger takes nil for none.
func (d *Device) SetLogger(logger *slog.Logger) { d.logger.Store(logger) }

// Logger is nil unless one wants records of a level. A handler may use the device, so nothing logs with the mutex held.
func (d *Device) Logger(level slog.Level) *slog.Logger {
	if logger := d.logger.Load(); logger != nil && logger.Enabled(context.Background(), level) {
		return logger
	}
	return nil
}
