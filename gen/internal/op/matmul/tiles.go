package matmul

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
)

// A tileShape has formulas for a group's threads, how many of them lie across, and the
// slice of the inner extent. Each thread has height by width sums.
type tileShape struct {
	block, across, step string
	height, width       int
}

// tall counts the rows that can share tiles.
func (m matmulPlanner) tall() string {
	if m.Stacked {
		return fmt.Sprintf("$items * (%s)", m.M)
	}
	return m.M.String()
}

// run is how many sums one access to shared memory moves.
func (m matmulPlanner) run() int64 { return min(4, 16/m.bytes) }

func (m matmulPlanner) leftPack() *formula.Formula {
	return kit.PackDividing(m.Variant, min(m.run(), m.pack(m.Left.Slots...)), m.Left.extents(m.M, m.K)[1])
}

// fewColumns is the condition for narrow tiles. Their threads have registers for the
// many loads of the left operand only if it is one matrix, read in full packs.
func (m matmulPlanner) fewColumns() *formula.Formula {
	return ir.Formula("%s <= 16 && %s == %d", m.N, m.leftPack(), m.run()*int64(len(m.Left.Slots)))
}

func (m matmulPlanner) planTiles() {
	tall := m.tall()
	if m.bytes <= 4 {
		// Large tiles reuse more, but only pay where they are well filled and there is one for each multiprocessor.
		// They have no registers to spare for the second sum that keeps a very long one accurate.
		m.addTiles(tileShape{"128", "16", "8", 16, 8}, false,
			"$maxBlock >= 128 && %s > 64 && %s > 64 && $items * (%s) * (%[2]s) / 16384 >= $units && %[4]s <= 1 << 15", tall, m.N, m.M, m.K)
	}
	m.addTiles(tileShape{"128", "32", "16", 4, 4}, true, "$maxBlock >= 128 && %s <= 32 && %s > 64", tall, m.N)
	// With few columns the time goes in reading the left operand, so a slice takes whole lines of the cache.
	few := m.fewColumns()
	m.addTiles(tileShape{
		fmt.Sprintf("where(%s, 64, 256)", few),
		fmt.Sprintf("where(%s, where($COLS <= 8, 2, 4), where($COLS <= 32 || $BLOCK < 256, 8, 16))", few),
		fmt.Sprintf("where(%s && $INNER > 16, 32, 16)", few), 4, 4,
	}, true, "$maxBlock >= 64")
}

// addTiles adds a plan that, if it splits, may give a tile only a part of the inner extent.
func (m matmulPlanner) addTiles(shape tileShape, splits bool, when string, args ...any) {
	p := m.add("matmul tiles", "!$cpu && "+when, args...)
	if p == nil {
		return
	}
	p.Summary = "A thread keeps a block of sums in registers. Slices of both operands pass through shared memory, " +
		"and the next is loaded while one is multiplied."
	p.Define("RUN", "%d", m.run())
	p.Define("LEFT_PACK", "%s", m.leftPack())
	p.Define("PACK", "%s", kit.PackDividing(m.Variant, min(m.run(), m.pack(m.Arrays...)), m.N, m.Right.extents(m.N, m.K)[1]))
	p.Define("BLOCK", "min(%s, $maxBlock)", shape.block)
	p.Define("ACROSS", "%s", shape.across)
	p.Define("HEIGHT", "%d", shape.height)
	p.Define("WIDTH", "%d", shape.width)
	p.Define("TALL", "$BLOCK / $ACROSS * $HEIGHT")
	p.Define("WIDE", "$ACROSS * $WIDTH")
	p.Define("STEP", "min(%s, floorpow2($maxShared / (2 * %d * ($TALL + $WIDE + 8))))", m.Knob("step", "%s", shape.step), m.bytes)
	p.Define("BAND", "8")
	m.letRows(p, m.Stacked)
	tiles := "$batches * ceildiv($rows, $TALL) * ceildiv($COLS, $WIDE)"
	if !splits {
		p.AddPass("tiles", "$BLOCK", tiles, "rows")
		return
	}
	split := m.product
	split.Split = true
	p.Data = split
	m.splitInner(p, "tiles", tiles, "128", "min(4, 512 / $BLOCK)", "rows")
}
