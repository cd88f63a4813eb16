package trial

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
)

// Time returns the mean time of several launches in a row, from the first contents.
func (l *Loaded) Time(kernel Kernel, launches int) (time.Duration, error) {
	if err := l.restore(false); err != nil {
		return 0, err
	}
	spent, err := gpu.Time(l.dev, func() (err error) {
		for i := 0; i < launches && err == nil; i++ {
			err = l.Launch(kernel)
		}
		return err
	})
	return max(spent/time.Duration(launches), 1), errors.Join(err, l.dev.Sync())
}

// A Timer takes one sample of the time of a launch.
type Timer func() (time.Duration, error)

// Timer builds and warms up a kernel. Each sample then has enough launches to
// hide the clock's steps, unless running on its own outputs makes it fault or do other work.
func (l *Loaded) Timer(kernel Kernel) (Timer, error) {
	const sampleTime, mostLaunches = 2 * time.Millisecond, 200
	if _, err := l.Time(kernel, 1); err != nil {
		return nil, err
	}
	once, err := l.Time(kernel, 1)
	if err != nil {
		return nil, err
	}
	launches := int(min(sampleTime/once+1, mostLaunches))
	if l.job.Restored {
		launches = 1
	}
	return func() (time.Duration, error) {
		spent, err := l.Time(kernel, launches)
		if errors.Is(err, gpu.ErrFault) && launches > 1 {
			launches = 1
			return l.Time(kernel, 1)
		}
		return spent, err
	}, nil
}

// Median takes up to so many samples, and fewer once they have taken longer than the limit.
func (t Timer) Median(ctx context.Context, samples int, limit time.Duration) (time.Duration, error) {
	var times []time.Duration
	for start := time.Now(); len(times) == 0 || len(times) < samples && time.Since(start) < limit; {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		spent, err := t()
		if err != nil {
			return 0, err
		}
		times = append(times, spent)
	}
	return Median(times), nil
}

// Median is the middle one of some times.
func Median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
