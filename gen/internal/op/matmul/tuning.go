package matmul

import "github.com/kerngen/kerngen/gen/internal/plan/device"

// loopTuning is the sums that a core keeps. A GPU that has no other plan keeps one short row, as it reserves a stack for every thread.
var loopTuning = struct{ height, width, gpuWidth int64 }{height: 4, width: 32, gpuWidth: 16}

var splitTuning = struct {
	minSteps int64 // in a part of the inner extent
	// A team of up to maxJoiners threads joins the parts of an output, and does so for each of several in a tile.
	partsPerThread, maxJoiners int64
	each                       int
}{minSteps: 4, partsPerThread: 8, maxJoiners: 8, each: 4}

var thinTuning = struct {
	flatFew, narrowFew             int64 // the most rows or columns of the held operand
	tileRows                       int64 // from so many rows on, a tile is faster than a team's scattered reads of narrowFew short columns
	block, maxBlock, blocksPerUnit int64
	// The vectors that a thread has in flight, or half as many where the vector or the held operand is wider than crowdedAbove.
	flatUnroll, narrowUnroll, crowdedAbove int64
	residentThreads, leanBytes             int64 // so many fit a multiprocessor, if the sums of a line take no more than this
	loneThreads                            int64 // the same where one row streams down one matrix
	sums                                   int64 // the most that a thread keeps
	// Of more than sharedAbove lines, a team of up to sharingTeam threads takes several.
	lines, sharedAbove, sharingTeam int64
	across, varyingAcross           int64 // the threads across a strip, and where its length is an argument that no vector divides
}{
	flatFew: 8, narrowFew: 4, tileRows: 128, block: 256, maxBlock: 512, blocksPerUnit: 16,
	flatUnroll: 8, narrowUnroll: 4, crowdedAbove: 2, sums: 32, across: 32, varyingAcross: 64,
	residentThreads: 1024, leanBytes: 16, loneThreads: 1536,
	lines: 4, sharedAbove: 64, sharingTeam: 32,
}

// A tileShape has a block's threads, how many of them lie across, and the slice of
// the inner extent. Each thread has height by width sums.
type tileShape struct {
	block, across, step int64
	height, width       int64
	threads, toll       int64 // the threads on a multiprocessor, and a tiling's toll
}

var tileTuning = struct {
	// Large tiles reuse more, but only pay where they are over half filled and there is one for each multiprocessor.
	// They have no registers to spare for the second sum that keeps one over more than largeInner terms accurate.
	large      tileShape
	largeInner int64
	// Short tiles are for up to shortRows, and the usual ones for the rest.
	short, usual tileShape
	shortRows    int64
	// With few columns the time goes in reading the left operand, so a slice takes whole lines of the cache.
	narrow    tileShape
	maxBlocks int64 // on a multiprocessor
	run       int64 // the most sums that one access to shared memory moves
	band      int64 // the rows of tiles that run together, and so share operands in the cache
}{
	large: tileShape{block: 128, across: 16, step: 8, height: 16, width: 8, threads: 256, toll: 96}, largeInner: 1 << 15,
	short: tileShape{block: 128, across: 32, step: 16, height: 4, width: 4, threads: 512, toll: 128}, shortRows: 32,
	usual:     tileShape{block: 256, across: 16, step: 16, height: 4, width: 4, threads: 512, toll: 128},
	narrow:    tileShape{block: 64, across: 4, step: 32, height: 4, width: 4},
	maxBlocks: 4, run: 4, band: 8,
}

var stagedTuning = struct {
	maxSide, maxOperand int64 // the most rows or columns of the output, and elements of the right operand
	maxTeam             int64 // the most threads for one product
	slack               int64 // the bytes that align and skew each argument
	// A thread has side by side sums, or fewer where a block would stage more than threadBytes for each thread.
	side, threadBytes, block int64
	// Shared memory cannot feed so few where more than largeAbove threads would share a product. There each has up to
	// largeSide squared, in a team of largeSide by largeSide, or twice as wide if its sums would pass largeBytes.
	largeAbove, largeSide, largeBytes, largeBlock int64
	// Short elements bring more work for each byte, so they get there sooner, and take a team that is no larger than they need.
	shortAbove, shortThreadBytes int64
}{
	maxSide: 64, maxOperand: 4096, maxTeam: 256, slack: 32, side: 4, threadBytes: 256, block: 128,
	largeAbove: 64, largeSide: 8, largeBytes: 200, largeBlock: 64, shortAbove: 9, shortThreadBytes: 320,
}

// fragmentTuning counts in squares of 16 by 16 sums, of which a warp has up to so many down and across.
var fragmentTuning = struct {
	minSide, maxInner  int64    // below minSide a square is mostly padding, and plain instructions keep up with memory
	squares, wide      [2]int64 // where sums take 4 bytes, and more
	varying            [2]int64 // where extents are arguments, and so cannot be shared out evenly
	warps, stagedBytes int64    // of a block, unless one product needs more
}{minSide: 20, maxInner: 256, squares: [2]int64{3, 3}, wide: [2]int64{1, 2}, varying: [2]int64{2, 2}, warps: 4, stagedBytes: 40 << 10}

// A warpShape lays down by across warps over a tile. Each has strips of 16 rows, by width columns. A multiprocessor holds resident blocks.
type warpShape struct{ down, across, strips, width, stages, resident int64 }

var tensorTuning = struct {
	maxRun    int64 // the terms in one accumulator, which truncates as it adds
	sumBytes  int64 // the most that a thread keeps
	lightBody int64 // up to this cost, the rest of the body is compiled for each of a thread's sums
	band      int64 // for each dot: several right operands fall out of the cache unless more rows share them at once
}{maxRun: 8192, sumBytes: 512, lightBody: 40, band: 8}

var warpTuning = struct {
	// By the rows of the product. A short one streams fastest from memory with long lines and few stages.
	short, middle, tall warpShape
	narrow              warpShape // in place of short, where several right operands leave that too few stages
	// Where operands pass through registers, or sums are wide or many, more warps share a tall tile.
	crowded warpShape
	// The L2 cache cannot feed tall tiles at full speed, so a device that has room for them takes huge ones.
	huge       warpShape
	unitVolume int64 // up to so much for each multiprocessor, middle tiles spread the work better
	stagedSide int64 // from this side on, aligned products gain more from tensor cores than from being staged whole
	ringBytes  int64 // what every GPU with these instructions gives a block
	tollSlices int64 // a tiling's toll
}{
	short: warpShape{1, 4, 1, 32, 3, 2}, middle: warpShape{2, 2, 2, 32, 4, 3}, tall: warpShape{2, 2, 4, 64, 3, 2},
	narrow: warpShape{1, 2, 1, 32, 3, 4}, crowded: warpShape{2, 4, 4, 32, 3, 1}, huge: warpShape{2, 4, 4, 64, 3, 1},
	unitVolume: 1024, stagedSide: 56, ringBytes: device.LeastDynamic, tollSlices: 8,
}

var streamedTuning = struct {
	rows, minCols        int64 // the most rows, which the instruction sets, and the fewest columns
	lines                int64 // that a thread streams of each right operand: an even number
	block, blocksPerUnit int64
}{rows: 8, minCols: 32, lines: 2, block: 128, blocksPerUnit: 8}

var groupTuning = struct {
	rows      int64 // of two consumers, each a warp group
	ringBytes int64
	// The columns of a tile, over all dots. A cluster shares the right operands of all but a narrow one.
	wide, middle, narrow, cluster int64
	// A tile's time, in percent of a wide one's. A narrow one waits for its copies, and longer
	// for each operand whose lines straddle those of the cache.
	middleCost, narrowCost, straddleCost, maxCost int64
	minVolume                                     int64 // below which mma.sync is done before the ring has filled
	// A product needs more than minCols columns, and half a tile of rows or a right operand of streamedAbove elements.
	minCols, streamedAbove int64
	packChunks             int64 // that a thread packs
	tollSlices             int64 // a tiling's toll
}{
	rows: 128, ringBytes: 192 << 10, wide: 256, middle: 192, narrow: 128, cluster: 2,
	middleCost: 80, narrowCost: 64, straddleCost: 20, maxCost: 99, minVolume: 2048,
	minCols: 32, streamedAbove: 1 << 22, packChunks: 4, tollSlices: 16,
}

// A crew has so many producers beside two consumers, and the registers of a thread of each.
type crew struct{ producers, producerRegisters, consumerRegisters int64 }

var fusedTuning = struct {
	copying       crew           // where tensor maps bring all operands
	crews         map[int64]crew // otherwise, by the columns of a tile over all dots
	loadRegisters int64          // that a producer's thread has in flight
	// Each tile works its operands out again. So one is packed if more than packAbove rows or columns use it,
	// or more than slowPackAbove where it costs more than lightOperand, or is loaded an element at a time.
	packAbove, slowPackAbove, lightOperand int64
}{
	copying: crew{1, 40, 232}, crews: map[int64]crew{128: {3, 72, 128}, 256: {2, 80, 176}},
	loadRegisters: 32, packAbove: 1024, slowPackAbove: 256, lightOperand: 8,
}
