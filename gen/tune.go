package gen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/search"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/internal/atomicfile"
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
	t := &tuner{spec: loadWith(options.Spec, false)}
	if err := t.spec.failure(); err != nil {
		return nil, err
	}
	subjects, err := options.subjects(t.spec)
	if err != nil {
		return nil, err
	}
	if t.dev, t.elements, err = options.open(); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.dev.Close()) }()
	t.report.Device = t.dev.Info()
	if err := t.dropStale(subjects); err != nil {
		return nil, err
	}
	subjects = slices.DeleteFunc(subjects, t.skipIfUntunable)
	for i, s := range subjects {
		if ctx.Err() != nil {
			t.skip(s, "interrupted")
			continue
		}
		err := t.tune(ctx, s, time.Until(deadline)/time.Duration(len(subjects)-i), func(share float64) {
			if options.Progress != nil {
				options.Progress((float64(i)+min(share, 1))/float64(len(subjects)), s.name())
			}
		})
		if isSkippable(err) && len(subjects) > 1 {
			t.report.Skipped = append(t.report.Skipped, s.blame(err).Error())
		} else if err != nil {
			return &t.report, s.blame(err)
		}
	}
	if t.report.Outcomes == nil && t.report.Dropped == nil && ctx.Err() == nil {
		err = errors.New("nothing was tuned")
	}
	return &t.report, err
}

type tuner struct {
	spec     *loadedSpec
	dev      *gpu.Device
	elements int64
	report   TuneReport
}

func (t *tuner) skip(s subject, reason string) {
	t.report.Skipped = append(t.report.Skipped, s.name()+": "+reason)
}

// skipIfUntunable reports whether it has skipped the subject.
func (t *tuner) skipIfUntunable(s subject) bool {
	switch {
	case len(choicesOf(s.kernel)) == 0:
		t.skip(s, "it has no knob to search; list each one's values under tune, as in BLOCK: [128, 64, 256]")
	case s.guessed != nil:
		t.report.Skipped = append(t.report.Skipped, fmt.Sprintf("%s: a tuning holds for one value of a range, so give %s as input",
			strings.TrimSpace(s.kernel.Name.Text+" "+s.Type), strings.Join(s.guessed, " and ")))
	default:
		return false
	}
	return true
}

// choicesOf leaves out the values that are the spec's own.
func choicesOf(k *plan.Kernel) map[string][]int64 {
	choices := plan.Choices(k.Kernel, k.Op)
	for _, knob := range k.Tune {
		name := knob.Name.Text
		choices[name] = slices.DeleteFunc(slices.Clone(choices[name]), func(n int64) bool { return n == knob.Value })
		if len(choices[name]) == 0 {
			delete(choices, name)
		}
	}
	return choices
}

// dropStale removes the tunings that no longer fit the spec, where this run can measure them again. It fails
// on one of another device or kernel, or of a kernel that is gone and may only have a new name.
func (t *tuner) dropStale(subjects []subject) error {
	var others diag.List
	names := t.spec.kernelNames()
	t.spec.tunings = slices.DeleteFunc(t.spec.tunings, func(tuning spec.Tuning) bool {
		problem, mend := "the spec has no kernel "+tuning.Kernel, renameHint(tuning.Kernel, names)
		if i := slices.Index(names, tuning.Kernel); i >= 0 {
			problem, mend = plan.Misfit(tuning, t.spec.kernels[i].Kernel, t.spec.kernels[i].Op), "; mend it here, or remove it"
		}
		switch {
		case problem == "":
			return false
		case tuning.Device != launch.Model(t.dev):
			others.Addf(tuning.Pos, "this tuning is for another device, %s, and %s%s", tuning.Device, problem, mend)
			return false
		case !slices.ContainsFunc(subjects, func(s subject) bool { return s.kernel.Name.Text == tuning.Kernel }):
			others.Addf(tuning.Pos, "%s%s", problem, mend)
			return false
		}
		t.report.Dropped = append(t.report.Dropped, tuning.Device+": "+problem)
		return true
	})
	if len(others) > 0 || t.report.Dropped == nil {
		return others.Err()
	}
	return t.save()
}

func (t *tuner) save() error {
	path := spec.TuningPath(t.spec.path)
	if err := atomicfile.Write(atomicfile.File{Path: path, Data: spec.FormatTunings(t.spec.tunings)}); err != nil {
		return err
	}
	t.report.Saved = path
	return nil
}

func (t *tuner) tune(ctx context.Context, s subject, budget time.Duration, progress func(float64)) (err error) {
	start := time.Now()
	progress(0)
	tuning := spec.Tuning{Device: launch.Model(t.dev), Kernel: s.kernel.Name.Text, Type: s.Type, Sizes: s.Sizes}
	var earlier search.Knobs
	if i := slices.IndexFunc(t.spec.tunings, tuning.Rivals); i >= 0 {
		earlier = t.spec.tunings[i].Knobs
	}
	judge, err := t.newJudge(s, tuning)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, judge.free()) }()
	result, err := search.Run(ctx, search.Problem{
		Choices: choicesOf(s.kernel), Earlier: earlier, Prepare: judge.prepare,
		Progress: func(share float64) { progress(max(share, float64(time.Since(start))/float64(max(budget, 1)))) },
	}, start.Add(budget))
	if err != nil {
		return err
	}
	t.report.Outcomes = append(t.report.Outcomes, Outcome{
		Kernel: tuning.Kernel, Type: tuning.Type, Sizes: tuning.Sizes, Knobs: result.Knobs,
		Before: result.Before, After: result.After, Tried: result.Tried, Candidates: result.Space, Rejected: result.Rejected,
	})
	if result.Knobs.String() == earlier.String() {
		return nil
	}
	tuning.Knobs = result.Knobs
	return t.replace(tuning)
}

// replace saves a tuning in place of its rival. One without knobs only removes that.
func (t *tuner) replace(tuning spec.Tuning) error {
	// Another run, for another device, may have saved in the meantime, and must not do so now.
	unlock, err := lockedfile.MutexAt(filepath.Join(os.TempDir(), fmt.Sprintf("kerngen-tune-%d.lock", os.Getuid()))).Lock()
	if err == nil { // a temporary folder that cannot be written must not cost the result
		defer unlock()
	}
	if !t.spec.readTunings() {
		if err := t.spec.failure(); err != nil {
			return err
		}
	}
	t.spec.tunings = slices.DeleteFunc(t.spec.tunings, tuning.Rivals)
	if len(tuning.Knobs) > 0 {
		t.spec.tunings = append(t.spec.tunings, tuning)
	}
	return t.save()
}
