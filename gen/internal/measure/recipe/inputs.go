package recipe

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Inputs are the arguments of one launch, as given or as made up.
type Inputs struct {
	Kernel  *plan.Kernel
	Variant *plan.Variant // the one that serves them

	scale    Scale
	given    map[string]values.Array
	absent   map[string]bool  // the optional arguments that are nil
	integers map[string]int64 // sizes, and the arguments that the shape uses
	grid     []int64          // the shape, or else the item count
	perItem  int64            // the most elements that an item has in one buffer, if known
	elements int64            // of each buffer with ragged rows
	shapes   map[int][]int64  // of each buffer, by slot
}

// A Request is what the user has said of a launch.
type Request struct {
	Type  string            // what T is; empty for the kernel's first
	Given map[string]string // arguments and open sizes, each a list such as 1,2,3, the path of a .npy file, or nil
	Items int64             // 0 leaves the count to the given buffers, or else to the Scale
}

// A Scale says how large to make what a Request leaves open.
type Scale struct {
	Elements int64 // about how long the longest buffer is

	awkward   bool
	mostItems int64 // if it is awkward
}

// Awkward is a scale for tests: an odd count of at most so many items, on a grid that is not square.
func Awkward(mostItems int64) Scale {
	return Scale{Elements: 1 << 18, awkward: true, mostItems: mostItems}
}

// Gather reads what is given, and settles all sizes and extents.
func Gather(k *plan.Kernel, request Request, scale Scale) (*Inputs, error) {
	in, err := newInputs(k, request.Type, scale)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(request.Given)) {
		if err := in.read(name, request.Given[name]); errors.As(err, new(values.SyntaxError)) {
			return nil, fmt.Errorf("input %s: %w; give a list such as 1,2,3, or a .npy file", name, err)
		} else if err != nil {
			return nil, fmt.Errorf("input %s: %w", name, err)
		}
	}
	return in, in.settle(request.Items)
}

func newInputs(k *plan.Kernel, elementType string, scale Scale) (*Inputs, error) {
	in := &Inputs{Kernel: k, scale: scale, given: map[string]values.Array{}, absent: map[string]bool{}, integers: map[string]int64{}, shapes: map[int][]int64{}}
	i := slices.IndexFunc(k.Variants, func(v *plan.Variant) bool { return elementType == "" || v.Type == elementType })
	if i < 0 && k.Types == nil {
		return nil, fmt.Errorf("the kernel has no T to be %s", elementType)
	} else if i < 0 {
		return nil, fmt.Errorf("the kernel's T cannot be %s%s", elementType, diag.Choices(elementType, k.Types))
	}
	in.Variant = k.Variants[i]
	return in, nil
}

// settle makes up the sizes and extents that are not given, for so many items unless that is 0.
func (in *Inputs) settle(items int64) error {
	k := in.Kernel
	in.learnExtents()
	settled := maps.Clone(in.integers)
	for _, size := range k.Sizes {
		if _, ok := in.integers[size.Name.Text]; !ok {
			in.integers[size.Name.Text] = usualValue(size)
		}
	}
	in.guessExtents()
	keepRules(k, in.integers, func(name string) bool { _, ok := settled[name]; return !ok })
	// With a size that fits no variant the first stays, and the launch says what is wrong.
	if i := slices.IndexFunc(k.Variants, in.fits); i >= 0 {
		in.Variant = k.Variants[i]
	}
	if k.Source != nil {
		return in.settleSource(items)
	}
	settleGrid := in.settleGrid
	if k.IsRagged() {
		settleGrid = in.settleRagged
	}
	if err := settleGrid(items); err != nil {
		return err
	}
	return in.checkShapes()
}

// guessExtents makes up the arguments that are extents of arrays. Several are those of matrices,
// which a test wants unlike each other, and a benchmark large.
func (in *Inputs) guessExtents() {
	const largeScale, largeSide = 1 << 20, 256
	var extents []spec.Expr
	for _, arg := range in.Kernel.Args {
		if arg.PerItem() || in.Kernel.Source == nil {
			extents = append(extents, arg.Dims...)
		}
	}
	names, wishes := plan.Product(extents).Fold(in.integers).Names(), []int64{defaultExtent}
	if len(names) > 1 && in.scale.awkward {
		wishes = []int64{13, 36, 20}
	} else if len(names) > 1 && in.scale.Elements >= largeScale {
		wishes = []int64{largeSide}
	}
	for nth, name := range names {
		in.guess(name, wishes[nth%len(wishes)])
	}
}

func usualValue(size spec.Size) int64 {
	if len(size.Values) > 0 {
		return size.Values[0]
	}
	return size.Near(defaultExtent)
}

// Items counts the items, or a hand-written kernel's threads.
func (in *Inputs) Items() int64 {
	if in.Kernel.Source == nil {
		return product(in.grid)
	}
	threads, _ := plan.Product(in.Kernel.Source.Threads).Fold(in.integers).Constant()
	return threads
}

// Elements is how long the longest buffer on the grid is.
func (in *Inputs) Elements() int64 {
	return max(product([]int64{in.Items(), max(in.perItem, 1)}), in.elements)
}

// Size is the value of one of the kernel's sizes.
func (in *Inputs) Size(name string) int64 { return in.integers[name] }

// Shape is that of the buffer in a slot. It is known once Job has succeeded.
func (in *Inputs) Shape(slot int) []int64 { return in.shapes[slot] }

// Narrowed is the kernel with only the variant for these inputs, which is less to render.
func (in *Inputs) Narrowed() *plan.Kernel {
	only := *in.Kernel
	only.Variants = []*plan.Variant{in.Variant}
	return &only
}

func (in *Inputs) fits(v *plan.Variant) bool {
	for name, value := range v.Sizes {
		if in.integers[name] != value {
			return false
		}
	}
	return v.Type == in.Variant.Type
}

func (in *Inputs) read(name, text string) error {
	t, single := ir.Int, true
	var names []string
	for _, size := range in.Kernel.OpenSizes() {
		names = append(names, size.Name.Text)
	}
	for _, arg := range in.Kernel.Args {
		if arg.Reads() || in.Kernel.Source != nil {
			names = append(names, arg.Name.Text)
		}
		if arg.Name.Text == name {
			t, single = in.Variant.Stored(arg), arg.Mode == spec.Scalar
		}
	}
	if !slices.Contains(names, name) {
		if names == nil {
			return errors.New("the kernel takes no inputs")
		}
		return fmt.Errorf("the kernel reads nothing of that name%s", diag.Choices(name, names))
	}
	if isNil(text) {
		return in.leaveOut(name)
	}
	array, err := readValues(t, text)
	if err != nil {
		return err
	}
	if single && array.Len() != 1 {
		return fmt.Errorf("want one value, not %d", array.Len())
	}
	if in.given[name] = array; single && t.IsInteger() {
		in.integers[name] = array.Int(0)
	}
	return nil
}

// isNil takes YAML's spellings too.
func isNil(text string) bool { return text == "nil" || text == "null" || text == "~" }

func (in *Inputs) leaveOut(name string) error {
	s := in.Kernel.Source
	if s == nil || !slices.ContainsFunc(s.Slots, func(slot spec.Slot) bool { return slot.Optional && slot.Name.Text == name }) {
		return errors.New("only an optional argument can be nil")
	}
	in.absent[name] = true
	return nil
}

func isNPY(text string) bool { return strings.HasSuffix(strings.ToLower(text), ".npy") }

func readValues(t *ir.Type, text string) (values.Array, error) {
	if !isNPY(text) {
		return values.Parse(t, text)
	}
	file, err := os.ReadFile(text)
	if err != nil {
		return values.Array{}, diag.AtPath(text, err)
	}
	array, err := values.DecodeNPY(t, file)
	if err != nil {
		err = fmt.Errorf("%s: %w", text, err)
	}
	return array, err
}
