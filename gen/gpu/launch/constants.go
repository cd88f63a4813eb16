package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
)

// A Step is a part of the work that gives a variant's constants, or refuses its sizes.
type Step = exact.Step

// A derivation works out a variant's Steps, and remembers the result for the latest sizes.
type derivation struct {
	kernel  *Kernel
	steps   []Step
	program *exact.Program
	names   []string
	latest  atomic.Pointer[derived]
}

type derived struct {
	sizes, values []int64
	err           error
}

func (b *binder) bindSteps(steps []Step) *derivation {
	d := &derivation{kernel: b.program.Kernel, steps: steps}
	var err error
	if d.program, err = exact.NewProgram(steps); err != nil {
		b.err = cmp.Or(b.err, fmt.Errorf("bad descriptor: %w", err))
	}
	for _, step := range steps {
		if step.Name != "" {
			d.names = append(d.names, step.Name)
		}
	}
	return d
}

// at takes the list of values that formulas read.
func (d *derivation) at(values []int64) ([]int64, error) {
	if len(d.steps) == 0 {
		return nil, nil
	}
	sizes := values[atArgs:][:len(d.kernel.Sizes)]
	result := d.latest.Load()
	if result == nil || !slices.Equal(result.sizes, sizes) {
		result = d.derive(slices.Clone(sizes))
		d.latest.Store(result)
	}
	return result.values, result.err
}

func (d *derivation) derive(sizes []int64) *derived {
	byName, described := map[string]int64{}, make([]string, len(sizes))
	for i, size := range d.kernel.Sizes {
		byName[size.Name], described[i] = sizes[i], fmt.Sprintf("%s = %d", size.Name, sizes[i])
	}
	values, failure := d.program.Run(byName)
	if failure == nil {
		return &derived{sizes: sizes, values: values}
	}
	step := d.steps[failure.Step]
	return &derived{sizes: sizes, err: badArgument("%s:%d: %s %v (at %s)", d.kernel.Spec, d.kernel.line(step.Site), step.Text, failure.Cause, strings.Join(described, ", "))}
}

// locals are the named steps, as the constants that lead those of each plan.
func (d *derivation) locals() []local {
	locals := make([]local, len(d.names))
	for i, name := range d.names {
		locals[i] = local{name, expression{name, func(values []int64) (int64, error) {
			all, err := d.at(values)
			if err != nil {
				return 0, err
			}
			return all[i], nil
		}}}
	}
	return locals
}

// Constant returns the value of a step that has a name, by its number among those.
func (c *Call) Constant(i int) int { return int(c.constants[i]) }
