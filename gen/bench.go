package gen

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
)

// BenchOptions say what [Bench] times.
type BenchOptions struct {
	Workload
	// Sweep also times smaller item counts, each a quarter of the next.
	Sweep bool
}

// A BenchReport is what [Bench] measured.
type BenchReport struct {
	Device gpu.DeviceInfo // where it ran
	// CopyBandwidth is the bytes a second that a large copy on the device reads and writes.
	CopyBandwidth float64
	Timings       []Timing // variant by variant; in a sweep, each from the fewest items up
	Skipped       []string // each variant that the device or the item count rules out, with the reason
}

// A Timing is the speed of one variant at one item count.
type Timing struct {
	Kernel string           // its name in the spec
	Type   string           // what T is; empty if there is no T
	Sizes  map[string]int64 // the open ones
	Items  int64            // for a hand-written kernel, its threads
	Bytes  int64            // that a launch must at least read and write
	Time   time.Duration    // of one launch, the median of several samples
}

// Bench times variants as they would be generated, tunings included. It needs no Go toolchain.
//
// When ctx ends, Bench fails with its error after the sample in hand. It also fails if
// it skips every variant. After an error the report, unless it is nil, holds what was done.
func Bench(ctx context.Context, options BenchOptions) (report *BenchReport, err error) {
	s := load(options.Spec)
	if err := s.failure(); err != nil {
		return nil, err
	}
	subjects, err := options.subjects(s)
	if err != nil {
		return nil, err
	}
	dev, elements, err := options.open()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	report = &BenchReport{Device: dev.Info()}
	if report.CopyBandwidth, err = copyBandwidth(ctx, dev, int(elements)); err != nil {
		return nil, err
	}
	for _, subject := range subjects {
		timings, err := subject.bench(ctx, dev, elements, options.Sweep)
		if isSkippable(err) && len(subjects) > 1 {
			report.Skipped = append(report.Skipped, subject.blame(err).Error())
		} else if err != nil {
			return report, subject.blame(err)
		}
		report.Timings = append(report.Timings, timings...)
	}
	if report.Timings == nil {
		return report, errors.New("nothing was timed, as every variant was skipped")
	}
	return report, nil
}

const benchSamples, benchLimit = 15, time.Second / 2

func copyBandwidth(ctx context.Context, dev *gpu.Device, elements int) (bandwidth float64, err error) {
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

// bench times the subject at its full size, and in a sweep at each quarter of that. The smallest comes first.
func (s subject) bench(ctx context.Context, dev *gpu.Device, elements int64, sweep bool) (timings []Timing, err error) {
	const fewestElements = 1 << 10
	var kernel trial.Kernel
	for request := s.request; ; request.Items, elements = (request.Items+3)/4, elements/4 {
		in, err := recipe.Gather(s.kernel, request, recipe.Scale{Elements: elements})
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
		timing, err := s.measure(ctx, dev, kernel, in)
		if err != nil {
			return nil, err
		}
		timings = slices.Insert(timings, 0, timing)
		if !sweep || elements <= fewestElements {
			return timings, nil
		}
	}
}

func (s subject) measure(ctx context.Context, dev *gpu.Device, kernel trial.Kernel, in *recipe.Inputs) (timing Timing, err error) {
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
	timing = Timing{Kernel: s.kernel.Name.Text, Type: s.Type, Sizes: s.Sizes, Items: in.Items(), Bytes: job.Bytes()}
	timing.Time, err = timer.Median(ctx, benchSamples, benchLimit)
	return timing, err
}
