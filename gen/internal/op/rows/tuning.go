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
	residentThreads      int64 // where combining is dear, the compiler leaves registers for so many on a multiprocessor

	splitAbove            int64 // a wider row is too long for one accurate sum
	splitBlock, loopBlock int64
}{
	registers: 32, code: 16 * kit.HeavyBody, dearBytes: 8, dearTeam: 8,
	cpuTileCost: 1 << 16, cpuWays: 64, cpuVaryingWays: 32, cpuSteps: 8,
	block: 256, smallBlock: 128, sector: 8, minLoads: 4,
	stagedVectors: 8, threadBytes: 64, shortTeams: []int64{1, 2, 4}, shortRows: 2,
	cluster: 8, clusterTeam: 4096, residentThreads: 1024,
	splitAbove: 1 << 21, splitBlock: 512, loopBlock: 1024,
}
