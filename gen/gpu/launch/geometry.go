package launch

import (
	"cmp"
	"math"
	"math/bits"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A geometry is a plan worked out for some arguments.
type geometry struct {
	plan    *plan
	module  *module
	scratch int64
	tile    int64      // the items in a tile, if the plan has a PageTile
	tiles   driver.Arg // the entries for the launcher's run
	grids   []grid
	args    []int64 // of all grids, one after the other
}

type grid struct {
	pass          int
	groups, block int64
	shared        int64
	maps          []tensorMap
}

// settle works out l.geometry by the first plan that holds. A kernel, once compiled, may take fewer
// threads in a block than the device does, and embedded PTX may lack the plans for its newest
// features. The kernel is then planned again, as for a lesser device.
func (l *launcher) settle(args []Arg) (core.Chore, error) {
	features := l.device.Traits.Features
	defer l.assume(features, l.values[atMaxBlock])
	for {
		p := l.choosePlan()
		if chore, err := l.resolve(p, args); chore != nil || err != nil {
			return chore, err
		}
		if m := l.geometry.module; m != nil && m.absent != nil {
			if features == (driver.Features{}) {
				return nil, m.absent
			}
			features = features.Older()
			l.assume(features, l.values[atMaxBlock])
			continue
		}
		block, limit := l.geometry.oversized()
		switch {
		case block == 0:
			return nil, nil
		case floorPow2(limit) >= l.values[atMaxBlock]:
			return nil, blockError(block, limit)
		}
		l.values[atMaxBlock] = floorPow2(limit)
	}
}

func (l *launcher) assume(f driver.Features, maxBlock int64) {
	l.values[atMaxCluster], l.values[atTensorCores], l.values[atMaxBlock] = f.MaxCluster, int64(f.TensorCores), maxBlock
	if l.values[atPairs] = 0; f.Pairs {
		l.values[atPairs] = 1
	}
}

// oversized returns the first block that its function cannot take, and that one's limit; or zeros.
func (g *geometry) oversized() (block, limit int64) {
	for _, grid := range g.grids {
		if f := &g.module.functions[grid.pass]; grid.block > f.MaxBlock && !f.Understated {
			return grid.block, f.MaxBlock
		}
	}
	return 0, 0
}

func blockError(block, limit int64) error {
	return unsupported("needs %d threads in a block, and its limit as compiled for this device is %d", block, limit)
}

func floorPow2(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

// choosePlan returns the first plan that holds, or nil.
func (l *launcher) choosePlan() *plan {
	plans := l.plans[l.variant]
	for i := range plans {
		if p := &plans[i]; l.holds(p) {
			return p
		}
	}
	return nil
}

func (l *launcher) holds(p *plan) bool {
	if !p.when.present() {
		return true
	}
	locals := l.values[atArgs+len(l.params):]
	for i, constant := range p.locals[:p.constants] {
		locals[i] = l.eval(constant.expression)
	}
	return l.eval(p.when) != 0
}

// resolve works out l.geometry and holds it against the device's limits.
func (l *launcher) resolve(p *plan, args []Arg) (core.Chore, error) {
	if p == nil {
		return nil, cmp.Or(l.err, l.noPlan())
	}
	g := &l.geometry
	*g = geometry{plan: p, grids: g.grids[:0], args: g.args[:0]}
	locals := l.values[atArgs+len(l.params):]
	for i := 0; i <= len(p.locals); i++ {
		if i == p.tilesAt && p.pageTile.present() {
			if chore, err := l.resolveTiles(args); chore != nil || err != nil {
				return chore, err
			}
		}
		if i < len(p.locals) {
			locals[i] = l.eval(p.locals[i].expression)
		}
	}
	if p.scratch.present() {
		g.scratch = l.eval(p.scratch)
	}
	for i := range p.passes {
		l.values[atRound] = 0
		for again := true; again; l.values[atRound]++ {
			before := len(g.grids)
			if err := l.resolvePass(i); err != nil {
				return nil, cmp.Or(l.err, err)
			}
			again = p.passes[i].repeats && len(g.grids) > before
		}
	}
	switch limit := l.values[atScratchLimit]; {
	case l.err != nil:
		return nil, l.err
	case g.scratch > limit:
		return nil, scratchError(g.scratch, limit)
	case len(g.grids) == 0:
		return nil, nil
	}
	m := l.moduleFor(p, locals[:p.constants])
	g.module = m
	if !m.ready.Load() {
		return func() error { return m.do(m.load) }, nil
	}
	return nil, nil
}

func (l *launcher) resolveTiles(args []Arg) (core.Chore, error) {
	g := &l.geometry
	if g.tile = l.eval(g.plan.pageTile); g.tile < 1 || g.tile > math.MaxInt32 {
		return nil, cmp.Or(l.err, unsupported("cannot cut pages into tiles of %d items", g.tile))
	}
	table, chore := args[l.lead].batch().Tiles(l.lengths[l.lead], g.tile)
	if chore == nil {
		tiles := table.Of(l.run.lo, l.run.hi)
		l.values[atTiles], g.tiles = int64(tiles.Len()), tiles.Pointer()
	}
	return chore, nil
}

func (l *launcher) resolvePass(i int) error {
	g, traits := &l.geometry, &l.device.Traits
	pass := &g.plan.passes[i]
	groups := l.eval(pass.groups)
	if groups == 0 {
		return nil
	}
	block := l.eval(pass.block)
	switch {
	case groups < 0 || groups > traits.MaxGroups:
		return unsupported("needs %d blocks, and the device's limit is %d", groups, traits.MaxGroups)
	case block < 1 || block > traits.MaxBlock:
		return unsupported("needs %d threads in a block, and the device's limit is %d", block, traits.MaxBlock)
	}
	resolved := grid{pass: i, groups: groups, block: block, maps: l.resolveMaps(pass)}
	if pass.shared.present() {
		resolved.shared = l.eval(pass.shared)
	}
	g.grids = append(g.grids, resolved)
	for _, arg := range pass.args {
		g.args = append(g.args, l.eval(arg))
	}
	return nil
}

func (l *launcher) noPlan() error {
	var conditions []string
	for _, p := range l.plans[l.variant] {
		conditions = append(conditions, p.when.text) // one without would have held
	}
	if len(conditions) == 0 {
		return unsupported("has no code for this device")
	}
	return unsupported("has no plan for %d items on this device, whose limits are %d threads and %d bytes "+
		"of shared memory in a block and %d bytes of scratch; it needs %s",
		l.values[atItems], l.values[atMaxBlock], l.values[atMaxShared], l.values[atScratchLimit],
		strings.Join(conditions, ", or "))
}
