package launch

import (
	"cmp"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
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
	if err := load(args); err != nil || l.device.Traits.API == driver.Go {
		return err
	}
	kept := slices.Clone(args)
	q.Preparing(func() []core.Chore {
		_ = load(kept) // it has passed once
		return l.unprepared(kept)
	})
	return nil
}

// unprepared lists what is still to do. Like settle, it goes on to a lesser device's plans if a module turns out not to serve.
func (l *launcher) unprepared(args []Arg) (chores []core.Chore) {
	features := l.device.Traits.Features
	defer l.assume(features, l.values[atMaxBlock])
	for {
		lesser, maxBlock := features, l.values[atMaxBlock]
		for p, constants := range l.foreseen(l.variant, true) {
			switch m := l.moduleFor(p, constants); {
			case !m.ready.Load():
				chores = append(chores, func() error { return l.blame(m.do(m.load)) })
			case m.absent != nil && features == (driver.Features{}):
				chores = append(chores, func() error { return l.blame(m.absent) })
			case m.absent != nil:
				lesser = features.Older()
			case l.device.Traits.CPU && !m.warm:
				m.warm, chores = true, append(chores, l.warmUp(m, args))
			default:
				for i, f := range m.functions {
					if l.eval(p.passes[i].block) > f.MaxBlock && !f.Understated {
						maxBlock = min(maxBlock, floorPow2(f.MaxBlock))
					}
				}
			}
		}
		if len(chores) > 0 || lesser == features && maxBlock == l.values[atMaxBlock] {
			return chores
		}
		features = lesser
		l.assume(features, maxBlock)
	}
}

// warmUp launches each pass that Idles so that it does nothing, since PoCL compiles most of a kernel only at its first launch.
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
		default:
			common = append(common, nowhere)
		}
		if slices.Contains(l.Variants[l.variant].Carried, i) {
			common = append(common, nowhere, integer(0))
		}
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
	q.Preparing(func() []core.Chore {
		if m.ready.Load() {
			return nil
		}
		return []core.Chore{func() error { return l.blame(m.do(m.load)) }}
	})
	return nil
}
