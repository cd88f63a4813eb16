package matmul

import (
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// A slice lies in shared memory in lines of lineBytes. A tensor map copies boxLines at once, and so many make a panel.
const lineBytes, boxLines = kit.LineBytes, 64

// A tensorProduct describes a product to the templates for tensor cores.
type tensorProduct struct {
	Factors     []factor
	Left, Right format
	Aligned     bool // whether factors that do not gather are read in whole chunks
	Padded      bool // whether the inner extent starts with zeros that make it whole chunks
	Light       bool // whether the rest of the body is short
}

// A factor is an operand as it lies in a stage of shared memory, in swizzled lines along the inner extent.
type factor struct {
	*operand
	IsLeft              bool
	Size, Origin, Limit string   // the C for the tile's extent, its start, and the product's
	Offset              string   // and what to add to the start of a stage
	AsStored            bool     // whether it has the bits of its one matrix
	Copied              bool     // whether that can be copied as it is
	Mapped              bool     // or by a tensor map, which can round it too
	Loose               *ir.Func // a stage that is enough for kg_chunk
	Panels              bool     // whether its lines run along the outer extent instead
	PerItem             bool

	Quantized *quantized // if it has that form, in the plans that use it

	// In a plan for wgmma, the producers can work a Fusable factor out, and the consumers do one that is InRegisters.
	Fusable, InRegisters bool
	// A producer has so many chunks in flight, where it loads them whole and by element.
	WholeChunks, SplitChunks int64

	// Where it is lifted, if not as fragments: on its way to shared memory, or once it has been copied there.
	liftsChunks, LiftsSlices bool
}

// Gathers reports whether neighbours in a line lie a row apart in the matrices.
func (f factor) Gathers() bool { return !f.AlongInner && !f.Panels }

// AllCopied reports whether no operand passes through registers.
func (t tensorProduct) AllCopied() bool {
	return !slices.ContainsFunc(t.Factors, func(f factor) bool { return !f.Copied })
}

// Of finds an operand's factor.
func (t tensorProduct) Of(o *operand) factor {
	return t.Factors[slices.IndexFunc(t.Factors, func(f factor) bool { return f.operand == o })]
}

// Abreast reports whether the dots are one wider product, whose right operands lie one after the other in a stage.
func (pr product) Abreast() bool {
	return len(pr.Lefts) == 1 && len(pr.Rights) == len(pr.Dots) && pr.Rights.lie(pr.Rights[0].AlongInner) &&
		!slices.ContainsFunc(pr.Dots, func(d dot) bool { return d.Right != pr.Rights[d.Level] })
}

// Held reports whether wgmma takes the left operand from registers.
func (t tensorProduct) Held() bool { return t.Factors[0].InRegisters }

// Products counts the dots.
func (pr product) Products() int { return len(pr.Dots) }

// Spanned counts those that one wgmma serves.
func (pr product) Spanned() int { return inOrder(pr.Abreast(), len(pr.Dots), 1)[0] }

// Bytes is the C for the size of a stage.
func (t tensorProduct) Bytes() string { return stageBytes(t.Factors) }

func stageBytes(factors []factor) string {
	lines := ""
	for _, f := range factors {
		lines += " + " + f.Size
	}
	if len(factors) == 1 {
		return fmt.Sprint(lines[3:], " * ", lineBytes)
	}
	return fmt.Sprint("(", lines[3:], ") * ", lineBytes)
}

// SumName is the type of a sum in PTX.
func (t tensorProduct) SumName() string {
	return map[*ir.Type]string{ir.Int32: "s32", ir.Float32: "f32", ir.Float64: "f64"}[t.Left.sum]
}

// A tensorPlanner adds the plans for tensor cores.
type tensorPlanner struct {
	planner
	tensorProduct
}

func (m planner) onTensorCores() (t tensorPlanner, ok bool) {
	left, right, ok := formatsFor(m.Variant, m.Lefts, m.Rights)
	if !ok || kit.HasRecords(m.Variant, kit.IsArray) { // these plans move whole chunks of numbers
		return t, false
	}
	program := *m.Program
	m.program = &program
	t = tensorPlanner{m, tensorProduct{Left: left, Right: right, Light: ir.Cost(m.Program.Item) <= tensorTuning.lightBody}}
	t.lifts = t.liftsOnWarps()
	for i, o := range m.Sides() {
		f, format := factor{operand: o, Size: "WIDE", Origin: "left", Limit: "COLS"}, right
		if f.IsLeft = i < len(m.Lefts); f.IsLeft {
			f.Size, f.Origin, f.Limit, format = "TALL", "top", "rows", left
		}
		if i > 0 {
			f.Offset = " + " + stageBytes(t.Factors)
		}
		f.Panels = !o.AlongInner && (format.Bytes == 2 || format.Bytes == 8) // only those can be read transposed from shared memory
		f.AsStored = format.isAsStored(m.Variant, o)
		f.Copied = f.AsStored && !f.Gathers()
		f.Mapped = f.Copied || format.roundsAsCopied(m.Variant, o) && !f.Gathers()
		if f.Loose = format.withoutRounding(o); f.Loose != o.Stage {
			program.Rights = append(slices.Clip(program.Rights), ir.Operand{Stage: f.Loose})
		}
		f.PerItem = slices.ContainsFunc(o.Stage.Params, func(param *ir.Var) bool {
			return param.Role == ir.Argument && m.Kernel.Args[param.Slot].PerItem()
		})
		t.Factors = append(t.Factors, f)
	}
	return t, true
}

func (t tensorPlanner) outer(f factor) *formula.Formula {
	if f.IsLeft {
		return t.M
	}
	return t.N
}

// chunk counts the elements of 16 bytes of a line.
func (t tensorPlanner) chunk() int64 { return kit.VectorBytes / t.Left.Bytes }

func (t tensorPlanner) stageBytes(tall, wide int64) int64 {
	return (int64(len(t.Lefts))*tall + int64(len(t.Rights))*wide) * lineBytes
}

// isAligned is the condition under which some factors' matrices can be read in whole chunks.
func (t tensorPlanner) isAligned(factors ...factor) *formula.Formula {
	return formula.All(t.hasWholeChunks(factors...), t.startsAligned(factors...))
}

func (t tensorPlanner) hasWholeChunks(factors ...factor) *formula.Formula {
	var conditions []*formula.Formula
	for _, f := range factors {
		for _, length := range (operands{f.operand}).runs(t.outer(f), t.K) {
			conditions = append(conditions, length.IsMultipleOf(t.chunk()))
		}
	}
	return formula.All(distinct(conditions)...)
}

func (t tensorPlanner) startsAligned(factors ...factor) *formula.Formula {
	var conditions []*formula.Formula
	for _, f := range factors {
		for _, x := range f.Matrices {
			conditions = append(conditions, device.Aligned(x.Slot))
		}
	}
	return formula.All(distinct(conditions)...)
}

// start adds a plan with what all templates for tensor cores need.
func (t tensorPlanner) start(template string, when ...*formula.Formula) *productPlan {
	t.Tensor = t.tensorProduct
	p := t.planner.add(template, when...)
	if p != nil {
		p.Const("CHUNK", t.chunk())
	}
	return p
}

// add starts a plan for tiles, in which a warp has so many strips of a width.
func (t tensorPlanner) add(template string, tall, wide, strips, width int64, when ...*formula.Formula) *productPlan {
	largest := t.tall().AtLeast(t.N).AtLeast(t.K) // so that a place in a line fits 32 bits, in bytes
	p := t.start(template, append(when, largest.Le(math.MaxInt32/8))...)
	if p == nil {
		return nil
	}
	p.Const("STEP", lineBytes/t.Left.Bytes)
	p.Const("TALL", tall)
	p.Const("WIDE", wide)
	p.Const("STRIPS", strips)
	p.Const("WIDTH", width)
	p.Const("SLAB", max(device.Warp, min(width, 2*device.Warp/int64(len(t.Dots)))))
	p.Const("VECTOR", min(8, t.vector(t.Own...)))
	p.Const("RUN", tensorTuning.maxRun)
	p.Const("BAND", tensorTuning.band*int64(len(t.Dots)))
	return p
}

func (t tensorPlanner) tiling(tall, wide int64, slots *formula.Formula, tollSlices int64, room *formula.Formula) tiling {
	step := lineBytes / t.Left.Bytes
	return tiling{count: t.tiles(tall, wide), slots: slots, tall: tall, wide: wide, step: step, toll: tollSlices * step, room: room}
}

// volume measures the work: the inner extent, times the tiles of a usual size that cover all products.
func (t tensorPlanner) volume() *formula.Formula {
	return t.tiles(warpTuning.tall.rows(), warpTuning.tall.cols()).Mul(t.K)
}
