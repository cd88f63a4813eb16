package rows

import "github.com/kerngen/kerngen/gen/internal/op/kit"

var tuning = struct {
	registers int64 // in which a thread holds its part of a row
	code      int64 // the most cost of all copies of the body
	// Combining is dear for 16-bit elements once a thread passes on more bytes than this. Then threads hold
	// all that they can from teams of dearTeam on.
	dearBytes, dearTeam int64

	cpuTileCost                       int64 // the work in a core's run of rows
	cpuWays, cpuVaryingWays, cpuSteps int64 // a core folds a row in up to so many lanes, each of at least so many elements

	block      int64 // a multiprocessor holds several of this size, so that some load while others work
	smallBlock int64 // for rows that take less than a block
	// A team has at least sector lanes, so that it covers a sector of memory, unless that leaves a thread fewer than minLoads.
	sector, minLoads int64
	stagedVectors    int64   // rows of up to so many vectors pass through shared memory
	threadBytes      int64   // a thread that has rows to itself stages as many as fill this
	shortTeams       []int64 // the teams for staged rows whose width is an argument
	shortRows        int64   // and the rows of a thread that is alone in one

	cluster, clusterTeam int64 // the most blocks, and threads, that share a row
	prefetchBytes        int64 // how far ahead a cluster asks for rows
	residentThreads      int64 // where combining is dear, the compiler leaves registers for so many on a multiprocessor

	splitAbove            int64 // a wider row is too long for one accurate sum
	splitBlock, loopBlock int64
}{
	registers: 32, code: 16 * kit.HeavyBody, dearBytes: 8, dearTeam: 8,
	cpuTileCost: 1 << 16, cpuWays: 64, cpuVaryingWays: 32, cpuSteps: 8,
	block: 256, smallBlock: 128, sector: 8, minLoads: 4,
	stagedVectors: 8, threadBytes: 64, shortTeams: []int64{1, 2, 4}, shortRows: 2,
	cluster: 8, clusterTeam: 4096, prefetchBytes: 8 << 20, residentThreads: 1024,
	splitAbove: 1 << 21, splitBlock: 512, loopBlock: 1024,
}

// scanTuning is for bodies with scans, order or ragged rows.
var scanTuning = struct {
	block, scanBlock, sortBlock, streamBlock int64 // the usual, and the least for tiles of one width, and a selection's
	unroll, sortUnroll, cpuUnroll            int64 // the most elements of a tile for each thread
	loneUnroll, gatherUnroll                 int64 // the same for ragged rows with one array, and with lookups
	streamUnroll                             int64 // and for a selection from one array by a short, cheap key
	alignedUnroll                            int64 // the least that leaves room to align a tile
	recordBytes                              int64 // the registers in which a thread sorts
	stateBytes                               int64 // with more, a warp's tile would not fit every device
	// Where an element takes up to residentBytes of shared memory, the compiler leaves registers for so many
	// threads, or so many blocks, on a multiprocessor.
	residentBytes, residentThreads, residentBlocks int64
	leanRecords, leanThreads                       int64 // the same for a selection in which a thread sorts so few

	slackShare      int64 // a cut moves to the start of a row that is within this share of a tile
	parts, cpuParts int64 // the most of one row, as each part combines the results of all
	accurateSpan    int64 // the longest part, if that many are enough
	blocksPerUnit   int64 // with fewer rows than this, they are cut into parts
	listedPerUnit   int64 // the blocks that take turns at the parts of ragged rows

	// Rows stream through a selection if they are wider than streamsAbove, and streamedShare times as wide as it.
	streamsAbove, streamedShare int64
	roomShare, leastRoom        int64 // it collects so many times its length, and at least so many records, before it sorts
	spanShare                   int64 // a part is at least so many times as long as the selection
	streamTiles                 int64 // a short row's block is so small that it takes up to so many tiles
	varyingKept                 int64 // stands for a length that is an argument
}{
	block: 256, scanBlock: 128, sortBlock: 64, streamBlock: 128, unroll: 15, sortUnroll: 17, cpuUnroll: 2047,
	loneUnroll: 27, gatherUnroll: 11, streamUnroll: 23, alignedUnroll: 5, recordBytes: 152, stateBytes: 300,
	residentBytes: 11, residentThreads: 768, residentBlocks: 24, leanRecords: 5, leanThreads: 1024,
	slackShare: 8, parts: 1024, cpuParts: 256, accurateSpan: 1 << 20, blocksPerUnit: 8, listedPerUnit: 16,
	streamsAbove: 256, streamedShare: 8, roomShare: 4, leastRoom: 256, spanShare: 64, streamTiles: 8, varyingKept: 256,
}
