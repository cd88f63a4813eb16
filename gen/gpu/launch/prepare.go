package launch

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// prepare has the plans built that the type and the sizes leave possible. It looks at no buffer.
func (l *launcher) prepare(q *core.Queue, elementType string, args []Arg) error {
	load := func(args []Arg) error {
		l.current = false
		if err := l.loadScalars(elementType, args); err != nil {
			return err
		}
		return l.chooseVariant()
	}
	if err := load(args); err != nil {
		return err
	}
	if err := l.checkSizeRules(); err != nil || l.device.Traits.API == driver.Go {
		return err
	}
	kept := slices.Clone(args)
	q.Preparing(l.preparationKey(), func() []core.Chore {
		_ = load(kept) // it has passed once
		return l.unprepared(kept)
	})
	return nil
}

func (l *launcher) preparationKey() string {
	return fmt.Sprint(l.id, l.variant, l.values[atArgs:][:len(l.Sizes)])
}

// checkSizeRules refuses sizes that no launch could have.
func (l *launcher) checkSizeRules() error {
	known := map[string]int64{}
	for i, size := range l.Sizes {
		known[size.Name] = l.values[atArgs+i]
	}
	for _, rule := range l.Rules {
		holds, _ := formula.Parse(rule.Holds) // it has been bound
		if value, settled := holds.Fold(known).Constant(); settled && value == 0 {
			return l.broken(rule)
		}
	}
	return nil
}

// An assumption is what settle takes the device to be.
type assumption struct {
	features driver.Features
	maxBlock int64
}

// unprepared lists what is still to do. Like settle, it goes on to a lesser device's plans if a module turns out not to serve.
func (l *launcher) unprepared(args []Arg) (chores []core.Chore) {
	assumptions, listed := []assumption{{l.device.Traits.Features, l.values[atMaxBlock]}}, map[*module]bool{}
	defer l.assume(assumptions[0].features, assumptions[0].maxBlock)
	for i := 0; i < len(assumptions); i++ {
		l.assume(assumptions[i].features, assumptions[i].maxBlock)
		for p, constants := range l.foreseen(l.variant, true) {
			m := l.moduleFor(p, constants)
			chore, lesser := l.nextStep(m, assumptions[i], args)
			if chore != nil && !listed[m] {
				listed[m], chores = true, append(chores, chore)
			}
			for _, a := range lesser {
				if !slices.Contains(assumptions, a) {
					assumptions = append(assumptions, a)
				}
			}
		}
	}
	return chores
}

// nextStep is a module's next chore, or else what a launch that it cannot serve would go on to assume.
func (l *launcher) nextStep(m *module, a assumption, args []Arg) (_ core.Chore, lesser []assumption) {
	switch {
	case !m.ready.Load():
		return func() error { return l.blame(m.do(m.load)) }, nil
	case m.absent != nil && a.features == (driver.Features{}):
		return func() error { return l.blame(m.absent) }, nil
	case m.absent != nil:
		return nil, []assumption{{a.features.Older(), a.maxBlock}}
	case l.device.Traits.CPU && l.device.Traits.Lazy && !m.warm.ready.Load():
		warmUp := l.warmUp(m, args)
		return func() error { return m.warm.do(warmUp) }, nil
	}
	for i, f := range m.functions {
		if l.eval(m.plan.passes[i].block) > f.MaxBlock && !f.Understated {
			lesser = append(lesser, assumption{a.features, min(a.maxBlock, floorPow2(f.MaxBlock))})
		}
	}
	return nil, lesser
}

// warmUp launches each pass that Idles so that it does nothing. It is only for PoCL: Intel's compiler moves loads ahead of the test that ends it.
func (l *launcher) warmUp(m *module, args []Arg) core.Chore {
	const groups = 1 << 16 // what it compiles for so many serves any number
	nowhere := driver.Arg{Offset: math.MinInt64 / 2}
	var common []driver.Arg
	for i := len(l.Sizes); i < len(args); i++ {
		switch l.params[i].Form {
		case Scalar:
			common = append(common, args[i].value())
		case Table:
			common = append(common, nowhere, integer(0))
		case Paged:
			common = append(common, nowhere, nowhere)
		default:
			common = append(common, nowhere)
		}
		if slices.Contains(l.Variants[l.variant].Carried, i) {
			common = append(common, nowhere, integer(0))
		}
	}
	if l.paged {
		common = append(common, nowhere)
	}
	lists := map[int][]driver.Arg{}
	for i, pass := range m.plan.passes {
		if pass.idles && l.eval(pass.block) == 1 {
			lists[i] = slices.Concat(common, slices.Repeat([]driver.Arg{integer(0)}, len(pass.args)))
			for _, has := range []bool{m.plan.scratch.present(), l.Variants[l.variant].Faults} {
				if has {
					lists[i] = append(lists[i], nowhere)
				}
			}
		}
	}
	return func() error {
		return l.blame(l.device.Main.RunAlone(func(q driver.Queue) (err error) {
			for i, list := range lists {
				err = cmp.Or(err, q.Launch(m.functions[i], groups, 1, list))
			}
			return err
		}))
	}
}

func (l *sourceLauncher) prepare(q *core.Queue, elementType string, args []Arg) error {
	if err := l.chooseSource(elementType, args); err != nil {
		return err
	}
	m := l.module()
	q.Preparing(l.preparationKey(), func() []core.Chore {
		if m.ready.Load() {
			return nil
		}
		return []core.Chore{func() error { return l.blame(m.do(m.load)) }}
	})
	return nil
}
