// Package launch is what generated code calls. Programs use package gpu and
// their generated functions instead.
//
// A generated file describes each kernel as data: its parameters, its variants
// and how to launch them. Every string that stands for a number is a formula
// (see package formula). Formulas name open sizes and integer arguments as the
// spec does, and these with a dollar sign:
//
//	$cpu           1 on a device that is a CPU, else 0
//	$shuffles      1 where the 32 threads of a warp can shuffle and vote
//	$progress      1 where a block may wait for one that started before it
//	$manyRegisters 1 where a thread can keep over a hundred words in registers
//	$units         the device's multiprocessors or cores
//	$maxBlock      its most threads in a block, rounded down to a power of two;
//	               less for a kernel that, as compiled, cannot have so many
//	$maxShared     its most bytes of statically declared shared memory in a block
//	$maxCluster    its most blocks in a CUDA cluster, or 0; for conditions only
//	$tensorCores   1 with mma.sync, 2 with wgmma too, else 0; for conditions only
//	$pairedMin     1 where one instruction compares two pairs of 16-bit integers; for conditions only
//	$maxDynamic    its most bytes of dynamic shared memory in a block; for conditions only
//	$aligned       has bit i set if Params[i] is a buffer at a multiple of 16 bytes, for i below 62
//	$scratchLimit  the most bytes of scratch that a launch may use
//	$device        its place in the kernel's Devices, from 1, or else 0
//	$variant       the index of the variant
//	$items         the item count; with batches, of all pages
//	$elements      the length of the shortest Flat buffer
//	$extent0…2     the extents of the shape; 1 for an axis that it lacks
//	$round         how often a pass that Repeats has been launched
//	$tiles         the entries in the tile table that a launch is passed, where a plan has a PageTile
//	$NAME          a plan's earlier constant or value
package launch

import "sync"

// RunKerngenGenerateIfUndefined2 is named by generated code. Its number goes up with
// each change that breaks such code, which then fails to compile on this name.
const RunKerngenGenerateIfUndefined2 = true

// SupportsVersion1 is no constant, so code that is too old for this run time
// fails to compile, with a message that shows this type.
var SupportsVersion1 *thisFileIsOutOfDateRunKerngenGenerate

type thisFileIsOutOfDateRunKerngenGenerate struct{}

// A Kernel describes one generated function. It must not be copied or changed
// after its first launch.
type Kernel struct {
	Name    string         // as in the spec
	Spec    string         // the spec file's base name
	Lines   []int          // in it, of each numbered site; site 0 is where the kernel starts
	Places  map[int]string // the file, line and column of each site that is in a Go file
	Sizes   []Size         // the open sizes, which lead the arguments
	Params  []Param        // the other arguments
	Shape   []string       // without one, the Offsets or else the first PerItem or Paged buffer gives the item count
	Rules   []Rule         // that the sizes and integer arguments must keep
	Devices []string       // the models that it is tuned for; see [Model]
	Orders  bool           // whether it sorts, for which only a scratch limit that the program has set counts
	Panics  []string       // the texts of its calls of panic
	// Prints are its calls of println. With any, its code has one more Table after the Params, which LogWords describes.
	Prints   []Print
	CUDA     string // the source of all variants
	OpenCL   string // the same
	Variants []Variant
	Plans    []Plan // that variants share; they follow a variant's own

	once  sync.Once
	bound *program
	err   error
}

// A Size is a compile-time integer that the caller chooses: one of Values or,
// if there are none, any from Min to Max.
type Size struct {
	Name     string
	Values   []int
	Min, Max int
	Pow2     bool // whether it must be a power of two
}

// A Rule is a condition, with the words for a launch that breaks it.
type Rule struct{ Holds, Says string }

// A Param describes one argument.
type Param struct {
	Name   string
	Form   Form
	Access Access
	// Length counts elements: of one item for PerItem and Paged, of the buffer
	// for Fixed, and of one entry for Table. Empty means 1.
	Length string
	// Scattered says that items touch places other than their own. A written
	// buffer may overlap another only if both are PerItem, Paged or Flat alike, neither
	// is Scattered, the other is only read, and they are the very same range.
	Scattered bool
	// Offsets says that a Table tells where each item starts in the Flat buffers, and where the last one ends.
	Offsets bool
}

// A Form says what Go passes for an argument, and what length it must have.
type Form uint8

// The forms of an argument.
const (
	Scalar  Form = iota // a value
	PerItem             // a buffer with Length elements for each item
	Fixed               // a buffer of just Length elements
	Table               // a buffer of any number of entries
	Paged               // a batch whose pages are each as PerItem
	Flat                // a buffer of any length, which holds ragged rows
)

// Access says what a kernel does to a buffer.
type Access uint8

// The kinds of access.
const (
	Read   Access = iota
	Write         // overwrites all of it without reading it
	Update        // reads and writes it, or writes only a part
)

// A Variant is a kernel specialised for one element type and set of sizes.
type Variant struct {
	Type   string // what T is bound to, as the spec writes it; empty if there is no T
	Sizes  []int  // a value for each open size, or 0 for any; the first variant that fits is used
	CUDA   string // a source of its own, as those of a SourceKernel have
	OpenCL string // the same
	Faults bool   // whether the device code has fault checks; a twin may always have them
	Plans  []Plan // the first whose When holds is used
	Twin   func(*Call)
	// Reserves says that the Twin calls Reserve before it does anything else, and so lets a launch see whether it fits.
	Reserves bool
	// Steps refuse the sizes at which Go would refuse the body. Each that has a Name is
	// a constant of every plan, which formulas know by that name, with no dollar sign.
	Steps []Step
	// Carried lists, by their place among Launch's arguments, the float32 bins that get a table of carries.
	Carried []int
}

// A Plan is one way to run a variant. Its source is compiled after lines that
// define KG_VARIANT and KG_PLAN as the two indexes, and each of its constants.
type Plan struct {
	// Variants are the indexes of those that share it; empty means all. A list in one of
	// its formulas, such as {4; 2; 4}, has an entry for each of them.
	Variants []int

	When string // empty means always; worked out at each launch, and may use the Constants
	// Constants read "NAME = formula", over open sizes and what is fixed about
	// the device.
	Constants []string
	// Values read the same, are worked out at each launch and are not compiled in.
	Values []string
	// Scratch is how many bytes of device memory the passes work in, if any. It
	// is aligned to 256 bytes and starts with unknown contents.
	Scratch string
	// PageTile is set in the plans of a kernel with batches. Each page is cut into tiles
	// of this many items, and a tile table is passed: for each tile, its first item
	// in its page (int64), its page (int32) and its item count (int32). A Paged argument is a
	// table of page addresses. On OpenCL it is a table of offsets in bytes (int64) and then the
	// memory that they count from, and a launch is passed the tiles of the pages that lie there.
	PageTile string
	// Overlaps says that from sm_90 on, each entry first waits for the pass before it, and so may start before that ends.
	Overlaps bool
	Passes   []Pass
}

// A Pass is one launch of a one-dimensional grid.
//
// The entry's parameters are, in order:
//   - each of the kernel's Params; a 16-bit float scalar is a float, a bool is
//     a byte, a struct or an array has Go's layout, and a Table is followed by its count of entries (int64);
//     one that is Carried then has its zeroed uint32 table, whose length is a
//     power of two, and that length less one (int64);
//   - the tile table, if the plan has a PageTile;
//   - each of Args (int64);
//   - the scratch, if the plan has any;
//   - a slot to store a fault in (see driver.Fault), if the variant has Faults;
//   - each of Maps.
//
// On OpenCL each pointer is two parameters: a buffer, and an offset into it in
// bytes (int64).
type Pass struct {
	Entry  string
	Block  string // threads in a block
	Groups string // the pass is left out if this is 0
	Args   []string
	// Repeats launches it again and again, until Groups is 0.
	Repeats bool
	// Idles says that on OpenCL, with one thread in a block, it does nothing if its pointers' offsets are far below 0.
	Idles bool
	// The rest needs $tensorCores.
	Shared string // bytes of dynamic shared memory
	// Maps are CUDA tensor maps, for boxes of 64 rows by 128 bytes. Each lists where its matrices start (the index of
	// one of Params, or -1 less an offset into the scratch), the bytes of a row, the rows, the matrices, the pitch,
	// and 1 if the map counts float32 elements and rounds them to TF32, or 0 if it counts bytes.
	Maps [][6]string
}
