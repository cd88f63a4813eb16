package launch

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

func (a *Arg) absent() bool { return a.view == nil && a.batch() == nil }

func (l *sourceLauncher) chooseSource(elementType string, args []Arg) error {
	if err := l.loadScalars(elementType, args); err != nil {
		return err
	}
	if err := l.chooseVariant(); err != nil {
		return err
	}
	s, traits := l.source, &l.device.Traits
	if traits.API == driver.CUDA && (traits.Arch < s.Arch || s.Specific && traits.Arch != s.Arch) {
		return unsupported("needs %s, and the device is %s", ArchName(s.Arch, s.Specific), ArchName(traits.Arch, false))
	}
	_, err := l.code(l.variant, traits.API)
	return err
}

// check holds the arguments against the spec, and works out the grid.
func (l *sourceLauncher) check(elementType string, args []Arg) error {
	if err := l.chooseSource(elementType, args); err != nil {
		return err
	}
	l.buffers = l.buffers[:0]
	for i := range l.source.slots {
		s := &l.source.slots[i]
		if s.param == nil || s.param.Form == Scalar || s.Optional && args[s.arg].absent() {
			continue
		}
		if err := l.checkBuffer(s, &args[s.arg]); err != nil {
			return err
		}
		l.buffers = append(l.buffers, s)
	}
	if err := l.checkAliases(args); err != nil {
		return err
	}
	return l.shapeGrid()
}

// count works out a number that must not be negative.
func (l *sourceLauncher) count(e expression, what string) int64 {
	n := l.eval(e)
	if n < 0 && l.err == nil {
		l.err = badArgument("%s of %s is %d, want at least 0", e.text, what, n)
	}
	return max(n, 0)
}

func (l *sourceLauncher) checkBuffer(s *slot, a *Arg) error {
	least := l.count(s.param.length, s.Name)
	tooShort := func(what string, length int) error {
		return badArgument("%s has %d elements, want at least %d (%s)", what, length, least, s.param.length.text)
	}
	if s.param.Form != Paged {
		err := cmp.Or(l.err, l.device.CheckView(s.Name, a.view))
		if err == nil && int64(a.view.Len()) < least {
			return tooShort(s.Name, a.view.Len())
		}
		return err
	}
	pages := l.count(s.count, s.Name)
	if err := cmp.Or(l.err, l.device.CheckBatch(s.Name, a.batch())); err != nil {
		return err
	}
	if int64(a.batch().Len()) < pages {
		return badArgument("%s has %d pages, want at least %d (%s)", s.Name, a.batch().Len(), pages, s.count.text)
	}
	distinct := a.batch().Len()
	if a.batch().Uniform || least == 0 {
		distinct = min(distinct, 1)
	}
	for page := range distinct {
		if length := a.batch().Pages[page].Len(); int64(length) < least {
			return tooShort(fmt.Sprintf("page %d of %s", page, s.Name), length)
		}
	}
	return nil
}

func (l *sourceLauncher) checkAliases(args []Arg) error {
	for _, written := range l.buffers {
		if written.param.Access == Read {
			continue
		}
		w := &args[written.arg]
		if w.batch() != nil && w.batch().SelfOverlap && !slices.Contains(written.Aliases, written.Name) {
			return badArgument("pages of %s overlap each other", written.Name)
		}
		for _, other := range l.buffers {
			if other == written {
				continue
			}
			switch overlap, _ := relate(w, &args[other.arg]); {
			case !overlap:
			case !slices.Contains(written.Aliases, other.Name) && !slices.Contains(other.Aliases, written.Name):
				return badArgument("%s overlaps %s, want separate memory or an alias in the spec", written.Name, other.Name)
			case l.device.Traits.API == driver.OpenCL && w.view.Pointer() != args[other.arg].view.Pointer():
				return unsupported("%s overlaps %s, and on OpenCL they must then start at the same element", written.Name, other.Name)
			}
		}
	}
	return nil
}

func (l *sourceLauncher) shapeGrid() error {
	g := &l.grid
	*g = driver.Grid{Axes: len(l.source.block), Groups: [3]int64{1, 1, 1}, Block: [3]int64{1, 1, 1}}
	for axis, e := range l.source.block {
		threads := l.count(l.source.threads[axis], "threads")
		switch g.Block[axis] = l.count(e, "block"); {
		case threads == 0:
			g.Groups[axis] = 0
		case g.Block[axis] == 0:
			return cmp.Or(l.err, badArgument("%s of block is 0, want at least 1", e.text))
		default:
			g.Groups[axis] = (threads-1)/g.Block[axis] + 1
		}
	}
	if l.device.Traits.API != driver.CUDA {
		return l.err
	}
	g.Cooperative = l.source.Cooperative
	for axis, e := range l.source.cluster {
		if g.Cluster[axis] = l.count(e, "cluster"); g.Cluster[axis] < 1 || g.Cluster[axis] > maxCluster {
			return cmp.Or(l.err, badArgument("%s of cluster is %d, want 1 to %d", e.text, g.Cluster[axis], maxCluster))
		}
		if over := g.Groups[axis] % g.Cluster[axis]; over > 0 && g.Groups[axis] < math.MaxInt32 {
			g.Groups[axis] += g.Cluster[axis] - over
		}
	}
	return l.err
}

// maxCluster is the most blocks that any GPU has in one.
const maxCluster = 16

// checkLimits holds the grid against what the device allows this kernel.
func (l *sourceLauncher) checkLimits(e *driver.Entry) error {
	g := &l.grid
	for axis, name := range "xyz" {
		if g.Block[axis] > e.MaxBlocks[axis] {
			return unsupported("needs %d threads in a block along %c, and the device's limit is %d", g.Block[axis], name, e.MaxBlocks[axis])
		}
		if g.Groups[axis] > e.MaxGrids[axis] {
			return unsupported("needs %d blocks along %c, and the device's limit is %d", g.Groups[axis], name, e.MaxGrids[axis])
		}
	}
	if threads, _ := product(g.Block[:]...); threads > l.device.Traits.MaxBlock {
		return unsupported("needs %d threads in a block, and the device's limit is %d", threads, l.device.Traits.MaxBlock)
	}
	if g.Shared > e.MaxDynamicShared {
		return unsupported("needs %d bytes of dynamic shared memory, and the device leaves it %d", g.Shared, e.MaxDynamicShared)
	}
	return nil
}

// checkAlignment keeps a vector access from ending the CUDA context.
func checkAlignment(s *slot, a *Arg, align int64) error {
	misplaced := func(p driver.Arg) bool { return (int64(p.Bits)+p.Offset)%align != 0 }
	name := ""
	if a.view != nil && misplaced(a.view.Pointer()) {
		name = s.Name
	}
	for page := 0; name == "" && a.batch() != nil && page < a.batch().Len(); page++ {
		if misplaced(a.batch().Pages[page].Pointer()) {
			name = fmt.Sprintf("page %d of %s", page, s.Name)
		}
	}
	if name != "" {
		return badArgument("%s does not start at a multiple of %d bytes, as the entry's type for it must", name, align)
	}
	return nil
}
