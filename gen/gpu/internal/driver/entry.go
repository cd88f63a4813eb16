package driver

import "fmt"

// A Program is what a compiler is given.
type Program struct {
	Text string
	// Specific says that it uses what only this very architecture has. The text settles that.
	Specific bool
	// Resident threads, if not 0, are to fit the registers of a multiprocessor. The text settles that too.
	Resident int64
	// The rest is for hand-written code, whose entry takes plain pointers.
	Options []string
	Entry   string   // on CUDA, a C++ expression
	Symbols []string // CUDA variables and further entries, likewise
}

// HandWritten reports whether the module will be an EntryModule.
func (p Program) HandWritten() bool { return p.Entry != "" }

// Parts lists all of the program, for a key.
func (p Program) Parts() []string {
	parts := append([]string{p.Text, p.Entry}, p.Symbols...)
	return append(append(parts, ""), p.Options...)
}

// AlignmentTable names the CUDA variable in which a hand-written program lists
// what each parameter's target must be aligned to, as uint32.
const AlignmentTable = "kg_alignments"

// CooperativeNote follows a CUDA program's mangled names for each entry that synchronises the grid.
func CooperativeNote(entry int) string { return fmt.Sprint("cooperative:", entry) }

// An EntryModule is a module built from a hand-written program.
type EntryModule interface {
	// Entry takes indexes that count the program's Entry, and then its Symbols. OpenCL has no use for them.
	Entry(entry int, symbols []int, alignmentTable string) (*Entry, error)
}

// An OpenCLModule can tell more of its functions.
type OpenCLModule interface {
	Usage(Function) (Usage, error)
	// RequiredBlock is the only shape of block that the entry takes, or all 0 if it takes any.
	RequiredBlock(Function) ([3]int64, error)
}

// An Entry is a hand-written kernel, and the limits on its launches.
type Entry struct {
	Function
	Params              []Param
	Symbols             []Symbol
	MaxBlocks, MaxGrids [3]int64 // threads in a block and blocks, by axis
	MaxDynamicShared    int64
	Cooperative         bool // it synchronises the grid
}

// A Param is what a compiler says of a parameter. CUDA gives only Align, since
// its signatures are checked while they are compiled.
type Param struct {
	Name     string
	Declared string // the type as written
	Space    string // "global", "constant" or "local" for a pointer
	Const    bool
	// These describe the value, or what a pointer points to.
	Element string // as a spec writes it; "void"; "enum"; or "struct" for any other
	Bytes   int64
	Align   int64
}

// A Symbol is a module's variable.
type Symbol struct {
	Memory
	Bytes int64
}

// A Grid is the geometry of a launch, x first.
type Grid struct {
	Axes          int
	Groups, Block [3]int64
	Shared        int64 // bytes of dynamic shared memory
	// These are for CUDA.
	Cluster     [3]int64 // blocks; 0 for an axis that has none
	Cooperative bool
}

// An EntryArg is a parameter of an Entry. A pointer whose Bytes is 0 is null.
type EntryArg struct {
	Arg
	Bytes                 int64 // of the range, or of the local memory
	Whole, Written, Local bool
}

// An EntryQueue can launch hand-written kernels.
type EntryQueue interface {
	LaunchEntry(f Function, grid *Grid, args []EntryArg) error
}

// Usage is what a compiled function takes: registers a thread, and else bytes.
// A figure that the compiler does not give is -1.
type Usage struct{ Registers, Shared, Stack, Spills int64 }

// A Limit is a setting of a CUDA context.
type Limit uint8

// The limits.
const (
	StackLimit Limit = iota
	HeapLimit
)

// A CUDADevice shares its context with other code.
type CUDADevice interface {
	SetLimit(which Limit, bytes int64) error
	// CheckRange returns an error unless the range is memory of this device.
	CheckRange(pointer uintptr, bytes int64) error
	// WithStream calls work with the context current on a locked thread.
	WithStream(q Queue, work func(stream uintptr) error) error

	// AfterDefaultStream puts the queue's later work after that of CUDA's default
	// streams so far, and BeforeDefaultStream puts their later work after the queue's.
	AfterDefaultStream(Queue) error
	BeforeDefaultStream(Queue) error
	// WaitForDefaultStream blocks until their work so far is done.
	WaitForDefaultStream() error
}
