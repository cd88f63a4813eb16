package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/search"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Untunable names the subject and says why it cannot be tuned. It is empty if it can.
func (s Subject) Untunable() string {
	switch {
	case len(choicesOf(s.Kernel)) == 0:
		return s.Name() + ": it has no knob to search; list each one's values under tune, as in BLOCK: [128, 64, 256]"
	case s.guessed != nil:
		return fmt.Sprintf("%s: a tuning holds for one value of a range, so give %s as input",
			strings.TrimSpace(s.Kernel.Name.Text+" "+s.Type), strings.Join(s.guessed, " and "))
	}
	return ""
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

// DropStaleTunings removes those that no longer fit the spec, if they are for this device and one of the subjects.
func (m *Session) DropStaleTunings() (dropped []string, err error) {
	return m.Spec.DropTunings(launch.Model(m.Device), func(kernel string) bool {
		return slices.ContainsFunc(m.Subjects, func(s Subject) bool { return s.Kernel.Name.Text == kernel })
	})
}

// Tune searches for a subject's best knobs, and saves them. There is a result even if only the saving fails.
func (m *Session) Tune(ctx context.Context, s Subject, budget time.Duration, progress func(float64)) (_ *search.Result, err error) {
	start := time.Now()
	progress(0)
	tuning := spec.Tuning{Device: launch.Model(m.Device), Kernel: s.Kernel.Name.Text, Type: s.Type, Sizes: s.Sizes}
	var earlier search.Knobs
	if i := slices.IndexFunc(m.Spec.Tunings, tuning.Rivals); i >= 0 {
		earlier = m.Spec.Tunings[i].Knobs
	}
	judge, err := m.newJudge(s, tuning)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, judge.free()) }()
	result, err := search.Run(ctx, search.Problem{
		Choices: choicesOf(s.Kernel), Earlier: earlier, Prepare: judge.prepare,
		Progress: func(share float64) { progress(max(share, float64(time.Since(start))/float64(max(budget, 1)))) },
	}, start.Add(budget))
	if err != nil {
		return nil, err
	}
	if tuning.Knobs = result.Knobs; result.Knobs.String() != earlier.String() {
		err = m.Spec.SaveTuning(tuning)
	}
	return &result, err
}
