package gen

import (
	"context"
	"errors"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/measure"
	"github.com/kerngen/kerngen/gen/internal/project"
)

// A Workload says which variants [Bench] and [Tune] measure, where and on what.
type Workload struct {
	Spec   string // the path of the spec file
	Kernel string // by its name in the spec or in Go; the default is all
	Type   string // what T is; the default is all
	Device string // as for [gpu.Open], but not the Go device
	// Inputs is as in [RunOptions]. Each goes to the kernels that take it.
	Inputs map[string]string
	// Items is the item count. If it is 0 the inputs settle it, or else it is
	// large enough to outgrow the device's caches.
	Items int64
}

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
	s, err := project.Load(options.Spec)
	if err != nil {
		return nil, err
	}
	session, err := measure.Workload(options.Workload).Open(s)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Device.Close()) }()
	report = &BenchReport{Device: session.Device.Info()}
	if report.CopyBandwidth, err = session.CopyBandwidth(ctx); err != nil {
		return nil, err
	}
	for _, subject := range session.Subjects {
		timings, err := session.Bench(ctx, subject, options.Sweep)
		if session.CanSkip(err) {
			report.Skipped = append(report.Skipped, subject.Blame(err).Error())
		} else if err != nil {
			return report, subject.Blame(err)
		}
		for _, t := range timings {
			report.Timings = append(report.Timings, Timing{subject.Kernel.Name.Text, subject.Type, subject.Sizes, t.Items, t.Bytes, t.Time})
		}
	}
	if report.Timings == nil {
		return report, errors.New("nothing was timed, as every variant was skipped")
	}
	return report, nil
}
