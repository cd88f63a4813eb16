package measure

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
)

// A Timing is the speed of a subject at one item count.
type Timing struct {
	Items, Bytes int64
	Time         time.Duration
}

const benchSamples, benchLimit = 15, time.Second / 2

// CopyBandwidth is the bytes a second that a large copy reads and writes.
func (m *Session) CopyBandwidth(ctx context.Context) (bandwidth float64, err error) {
	dev, elements := m.Device, int(m.elements)
	const copies, elementBytes = 4, 4
	both, err := gpu.Alloc[float32](dev, 2*elements)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, both.Free()) }()
	// Zeros may not be in memory at all.
	if err := gpu.Fill(dev, both, 1.2345678); err != nil {
		return 0, err
	}
	spent, err := trial.Timer(func() (time.Duration, error) {
		return gpu.Time(dev, func() (err error) {
			for range copies {
				err = errors.Join(err, gpu.Copy(dev, both.Slice(0, elements), both.Slice(elements, 2*elements)))
			}
			return err
		})
	}).Median(ctx, benchSamples, benchLimit)
	return copies * elementBytes * float64(both.Len()) / max(spent, 1).Seconds(), err
}

// Bench times a subject at its full size, and in a sweep at each quarter of that. The smallest comes first.
func (m *Session) Bench(ctx context.Context, s Subject, sweep bool) (timings []Timing, err error) {
	const fewestElements = 1 << 10
	var kernel trial.Kernel
	for request, elements := s.request, m.elements; ; request.Items, elements = (request.Items+3)/4, elements/4 {
		in, err := recipe.Gather(s.Kernel, request, recipe.Scale{Elements: elements})
		if len(timings) > 0 && (errors.As(err, new(recipe.CountError)) || err == nil && in.Items() == timings[0].Items) {
			return timings, nil // the inputs or the shape allow no fewer
		} else if err != nil {
			return nil, err
		}
		if request.Items != 0 {
			elements = in.Elements() // the count overrides the default size
		}
		if kernel == nil {
			if kernel, err = launchable(in.Narrowed()); err != nil {
				return nil, err
			}
		}
		timing, err := timeOnce(ctx, m.Device, kernel, in)
		if err != nil {
			return nil, err
		}
		timings = slices.Insert(timings, 0, timing)
		if !sweep || elements <= fewestElements {
			return timings, nil
		}
	}
}

func timeOnce(ctx context.Context, dev *gpu.Device, kernel trial.Kernel, in *recipe.Inputs) (timing Timing, err error) {
	job, err := in.Job(dev)
	if err != nil {
		return timing, err
	}
	loaded, err := trial.Load(dev, job)
	if err != nil {
		return timing, err
	}
	defer func() { err = errors.Join(err, loaded.Free()) }()
	timer, err := loaded.Timer(kernel)
	if err != nil {
		return timing, err
	}
	timing = Timing{Items: in.Items(), Bytes: job.Bytes()}
	timing.Time, err = timer.Median(ctx, benchSamples, benchLimit)
	return timing, err
}
