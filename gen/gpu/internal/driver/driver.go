// Package driver is the contract between the run time and its backends.
//
// A backend only translates calls. Ordering, lifetimes and argument checks are
// package core's job, which never passes an empty range or a released object.
package driver

import "time"

// An API is a way to reach devices.
type API uint8

// The APIs.
const (
	Go API = iota
	CUDA
	OpenCL
)

// The kinds of device.
const (
	GPU         = "GPU"
	Accelerator = "accelerator"
	CPU         = "CPU"
)

// A Listing is a device that has been found but not opened.
type Listing struct {
	Name     string
	Platform string // of OpenCL
	Kind     string
	Memory   int64
	Err      error // why it cannot be opened
	Open     func() (Device, error)
}

// Traits are what is fixed about an open device.
type Traits struct {
	API       API
	Arch      int  // on CUDA, the compute capability, such as 90
	CPU       bool // kernels should take the shape that suits a CPU
	Lazy      bool // most of a kernel is compiled only at its first launch
	NoClock   bool // the times of its events cannot be trusted
	Memory    int64
	Units     int64
	MaxBlock  int64
	MaxShared int64
	MaxGroups int64
	Features
	MaxDynamic int64  // the most shared memory of a block that asks for it
	Preamble   string // goes before every source
	Toolchain  string // all but the source that a binary depends on
}

// Features are the instructions that only some GPUs have.
type Features struct {
	MaxCluster  int64 // blocks that can reach each other's shared memory; 0 without clusters
	TensorCores TensorCores
	Pairs       bool // one instruction takes the lesser or greater halves of two words
}

// Older are those of the generation before.
func (f Features) Older() Features {
	if f.MaxCluster > 0 || f.Pairs {
		return Features{TensorCores: min(f.TensorCores, MMA)}
	}
	return Features{}
}

// TensorCores are the instructions for matrix products that generated code can use.
type TensorCores int64

// Each includes those before it.
const (
	NoTensorCores TensorCores = iota
	MMA                       // mma.sync, with cp.async and 99 KiB of shared memory in a block
	WGMMA                     // wgmma, with tensor maps, clusters and 227 KiB
)

// A Device is safe for concurrent use, except for Close.
type Device interface {
	Traits() Traits
	Alloc(bytes int64) (Memory, error)
	Free(Memory) error
	// Read and Write are ordered with no queue, and return when the copy is done.
	Read(dst []byte, src Address) error
	Write(dst Address, src []byte) error
	// ReadRows and WriteRows are the same for rows, whose pitches fit 31 bits.
	ReadRows(dst []byte, src Address, r Rows) error
	WriteRows(dst Address, src []byte, r Rows) error
	// NewQueue makes a queue with this many fault slots.
	NewQueue(slots int) (Queue, error)
	// Compile returns a *CompileError if the source is at fault.
	Compile(Program) (Module, error)
	// Load accepts what Module.Binary returned under the same Toolchain.
	Load(p Program, binary []byte) (Module, error)
	Close() error
}

// A Queue runs work in order. Calls on all of a device's queues are serialised.
type Queue interface {
	// Fill repeats a pattern of 1, 2, 4 or 8 bytes, to which dst is aligned.
	Fill(dst Address, bytes int64, pattern []byte) error
	Copy(dst, src Address, bytes int64) error
	CopyRows(dst, src Address, r Rows) error
	Launch(f Function, groups, block int64, args []Arg) error
	// Flush makes sure that the work so far starts without another call.
	Flush() error
	// Record returns an event that completes after the work so far.
	Record(timed bool) (Event, error)
	// Await holds later work back until the event completes.
	Await(Event) error

	// Slot zeroes a fault slot that no pending work uses, and returns its address.
	Slot(i int) (Arg, error)
	// Fetch enqueues whatever brings slots lo to hi-1 into Faults.
	Fetch(lo, hi int) error
	// Faults is the host's view of the fault slots.
	Faults() []Fault

	Release() error
}

// A Fault is a slot as kernels write it. The thread that changes Code from zero writes the rest.
type Fault struct {
	Code                uint32
	Page                int32
	Item, Index, Length int64
}

// FaultBytes is the size of a slot.
const FaultBytes = 32

// Rows are Count runs of Bytes each, whose starts lie a pitch apart.
type Rows struct{ Count, Bytes, DstPitch, SrcPitch int64 }

// A Runner is a Queue whose work is Go code.
type Runner interface {
	Run(work func())
	// Here is an event for the work so far, with no time, that needs no release.
	Here() Event
}

// An Event is a point in a queue. Wait and Since are safe for concurrent use.
type Event interface {
	Wait() error
	// Since needs both events to be timed and complete.
	Since(start Event) (time.Duration, error)
	Release() error
}

// A Module is a compiled source. Releasing it releases its functions.
type Module interface {
	Function(name string) (Function, error)
	Binary() ([]byte, error)
	Release() error
}

// A Function is an entry of a module.
type Function struct {
	Handle   uintptr
	MaxBlock int64 // its most threads in a block, as compiled
	// Understated says that MaxBlock explains a failed launch but does not predict
	// one. NVIDIA's OpenCL gives 256 for every kernel.
	Understated bool
	State       any // the backend's own
	// Early lets a launch start before the one before it ends, where it was compiled for sm_90 or later.
	Early bool

	// A launch on a device with TensorCores may set these.
	Shared int64       // bytes of dynamic shared memory
	Maps   []TensorMap // passed after the arguments
}

// A TensorMap lets a kernel copy boxes of 64 rows by 128 bytes out of some matrices, swizzled, with zeros past their edges.
type TensorMap struct {
	Start                         Arg
	RowBytes, Rows, Planes, Pitch int64
	TF32                          bool // whether it counts float32 elements, not bytes, and rounds them to nearest even
}

// A SharingModule is a Module whose functions can have more than 48 KiB of shared memory.
type SharingModule interface {
	// AllowShared returns how much dynamic shared memory a function may now have.
	AllowShared(Function) (int64, error)
}

// Memory is one allocation. The zero value is the null pointer.
type Memory struct {
	Handle uintptr // a CUdeviceptr or a cl_mem
	Host   []byte  // on the Go device, and for a host buffer
}

// An Address is a byte in an allocation.
type Address struct {
	Memory
	Offset int64
}

// Plus is the address so many bytes further on.
func (a Address) Plus(bytes int64) Address {
	a.Offset += bytes
	return a
}

// An Arg is a kernel parameter: the low Size bytes of Bits or, if Size is 0, a
// pointer Offset bytes into the memory whose handle is Bits. A value of more than 8 bytes is at Wide instead.
type Arg struct {
	Bits   uint64
	Offset int64
	Size   int
	Wide   *uint64
}

// A Pinner is a Device whose copies need host memory to be pinned first. In a
// queue's Copy, an Address with no Handle is in Host.
type Pinner interface {
	Pin(memory []byte) error
	Unpin(memory []byte) error
}

// A Capturer is a Queue that can record its work instead of running it.
type Capturer interface {
	BeginCapture() error
	EndCapture() (Graph, error)
	LaunchGraph(Graph) error
}

// A Graph is captured work. It is comparable.
type Graph interface{ Release() error }
