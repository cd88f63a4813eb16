package measure

import (
	"errors"
	"fmt"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/measure/search"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/project"
)

// A judge builds one variant's candidates, and holds them against the worked
// examples and against what the default knobs give, which takes no twin.
type judge struct {
	Subject
	spec      *project.Spec
	dev       *gpu.Device
	tuning    spec.Tuning
	signature sample.Signature
	examples  []sample.Case
	probes    []*probe // the last is the one to time
}

// A probe is one set of inputs on the device, with the outputs that the default knobs gave.
type probe struct {
	job    trial.Job
	loaded *trial.Loaded
	want   [][]byte
	marker trial.Executor
}

func (m *Session) newJudge(s Subject, tuning spec.Tuning) (*judge, error) {
	j := &judge{Subject: s, spec: m.Spec, dev: m.Device, tuning: tuning, signature: recipe.Signature(s.Kernel)}
	j.examples = recipe.Examples(s.Kernel, s.Type)
	var err error
	if s.Kernel.Source == nil { // hand-written code need not take any length or offset
		ragged := s.request
		ragged.Items = 0
		err = j.addProbe(ragged, recipe.Awkward(70001), 1)
	}
	if err == nil {
		err = j.addProbe(s.request, recipe.Scale{Elements: m.elements}, 0)
	}
	if err != nil {
		return nil, errors.Join(err, j.free())
	}
	return j, nil
}

func (j *judge) addProbe(request recipe.Request, scale recipe.Scale, offset int) error {
	in, err := recipe.Gather(j.Kernel, request, scale)
	if err != nil {
		return err
	}
	job, err := in.Job(j.dev)
	if err != nil {
		return err
	}
	job.Offset = offset
	loaded, err := trial.Load(j.dev, job)
	if err == nil {
		loaded.TrustLargeInputs = true
		j.probes = append(j.probes, &probe{job: job, loaded: loaded, marker: deviceMarker(j.spec, j.dev, j.Kernel)})
	}
	return err
}

func (j *judge) free() (err error) {
	for _, p := range j.probes {
		err = errors.Join(err, p.loaded.Free())
	}
	return err
}

// build plans the kernel just as generate would with these knobs in the tuning file.
func (j *judge) build(knobs search.Knobs) (trial.Kernel, error) {
	tuned, tuning := *j.Kernel.Kernel, j.tuning
	if tuning.Knobs = knobs; len(knobs) > 0 {
		tuned.Tunings = []spec.Tuning{tuning}
	}
	if j.Type != "" {
		tuned.Types = []string{j.Type}
	}
	k, errs := j.spec.Plan(&tuned)
	if k == nil {
		return nil, errs.Err()
	}
	return launchable(k)
}

// prepare must be given the default knobs first.
func (j *judge) prepare(knobs search.Knobs) (trial.Timer, error) {
	kernel, err := j.build(knobs)
	if err != nil {
		return nil, err
	}
	for _, example := range j.examples {
		if err := j.signature.CheckExample(example, trial.On(j.dev, kernel)); err != nil {
			return nil, fmt.Errorf("%s: %w", recipe.InProse(example), err)
		}
	}
	for _, p := range j.probes {
		got, err := p.loaded.Outputs(kernel)
		if err != nil {
			return nil, err
		}
		if p.want == nil {
			p.want = got
			if err := p.loaded.Restart(j.signature.Against(p.job, got)); err != nil {
				return nil, err
			}
		} else if err := j.signature.Compare(p.job, got, p.want, p.marker); err != nil {
			return nil, fmt.Errorf("it differs from the defaults: %w", err)
		}
	}
	return j.probes[len(j.probes)-1].loaded.Timer(kernel)
}

func deviceMarker(s *project.Spec, dev *gpu.Device, original *plan.Kernel) trial.Executor {
	build := sync.OnceValues(func() (trial.Kernel, error) {
		k, err := s.Marking(original)
		if err != nil {
			return nil, err
		}
		return launchable(k)
	})
	return func(job trial.Job) ([][]byte, error) {
		kernel, err := build()
		if err != nil {
			return nil, err
		}
		return trial.On(dev, kernel)(job)
	}
}
