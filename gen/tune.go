package gen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/measure"
	"github.com/kerngen/kerngen/gen/internal/project"
)

// TuneOptions say what [Tune] tunes, and for how long.
type TuneOptions struct {
	Workload
	// Budget is shared among the variants; the default is a minute. Each has
	// its defaults and any earlier tuning measured, however short it is.
	Budget time.Duration
	// Progress, if set, is told the share of the work that is done, from 0 to 1,
	// and the variant in hand. It is called on the goroutine that called Tune.
	Progress func(share float64, variant string)
}

// A TuneReport is what [Tune] found.
type TuneReport struct {
	Device   gpu.DeviceInfo // where it ran
	Saved    string         // the path of the tuning file, if it was written
	Outcomes []Outcome      // for each variant that was searched
	Skipped  []string       // each variant that was not, with the reason
	Dropped  []string       // each earlier tuning for this device that no longer fits the spec
}

// An Outcome is what [Tune] found for one variant.
type Outcome struct {
	Kernel     string           // its name in the spec
	Type       string           // what T is; empty if there is no T
	Sizes      map[string]int64 // the open ones
	Knobs      map[string]int64 // the best; empty if nothing beats the defaults
	Before     time.Duration    // of a launch with the defaults
	After      time.Duration    // of a launch with Knobs
	Tried      int              // how many candidates the budget allowed
	Candidates int              // how many there are, the defaults included
	Rejected   []error          // for each candidate that failed, its knobs and the reason
}

// Tune searches for the knobs that suit a device, and keeps them beside the spec
// in a file that Generate reads. It needs no Go toolchain.
//
// Each variant's result is saved as it comes. When ctx ends, Tune confirms and
// saves the best so far, and succeeds. After an error the report, unless it is
// nil, holds what was done.
func Tune(ctx context.Context, options TuneOptions) (report *TuneReport, err error) {
	deadline := time.Now().Add(cmp.Or(options.Budget, time.Minute))
	if options.Budget < 0 {
		return nil, fmt.Errorf("the budget %v is negative", options.Budget)
	}
	s, err := project.LoadUntuned(options.Spec)
	if err != nil {
		return nil, err
	}
	session, err := measure.Workload(options.Workload).Open(s)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Device.Close()) }()
	report = &TuneReport{Device: session.Device.Info()}
	if report.Dropped, err = session.DropStaleTunings(); err != nil {
		return nil, err
	}
	defer func() { report.Saved = s.SavedTunings }()
	session.Subjects = slices.DeleteFunc(session.Subjects, func(subject measure.Subject) bool {
		reason := subject.Untunable()
		if reason != "" {
			report.Skipped = append(report.Skipped, reason)
		}
		return reason != ""
	})
	count := len(session.Subjects)
	for i, subject := range session.Subjects {
		if ctx.Err() != nil {
			report.Skipped = append(report.Skipped, subject.Name()+": interrupted")
			continue
		}
		found, err := session.Tune(ctx, subject, time.Until(deadline)/time.Duration(count-i), func(share float64) {
			if options.Progress != nil {
				options.Progress((float64(i)+min(share, 1))/float64(count), subject.Name())
			}
		})
		if found != nil {
			report.Outcomes = append(report.Outcomes, Outcome{
				Kernel: subject.Kernel.Name.Text, Type: subject.Type, Sizes: subject.Sizes, Knobs: found.Knobs,
				Before: found.Before, After: found.After, Tried: found.Tried, Candidates: found.Space, Rejected: found.Rejected,
			})
		}
		if session.CanSkip(err) {
			report.Skipped = append(report.Skipped, subject.Blame(err).Error())
		} else if err != nil {
			return report, subject.Blame(err)
		}
	}
	if report.Outcomes == nil && report.Dropped == nil && ctx.Err() == nil {
		err = errors.New("nothing was tuned")
	}
	return report, err
}
