package launch

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// A SourceKernel describes the function for a hand-written kernel. It must not be
// copied or changed after its first launch.
//
// Its Kernel has no Shape, Plans or Twins, and a Param's Length is the least that
// the buffer, or each page, must have. A source is compiled after lines that define
// KG_SIZE_N for each size N that the variant leaves open, and KG_DEVICE as
// $device if it uses that and it is not 0. On CUDA it must define
// KG_ENTRY as the kernel, check that one's signature, and list in the variable
// kg_alignments what each parameter's target must be aligned to. A comment
// "kg_unset KG_ENTRY name error" refuses an entry that uses that __constant__
// variable or, for the name __shared__, dynamic shared memory.
//
// On CUDA, what stands from a comment "kg_host name" to "kg_end" is left out if it does not compile: first only
// from "kg_body" on, if it has that. So is an installed header, which then defines KG_LEFT_OUT.
// One that is missing defines that and KG_NOT_FOUND.
type SourceKernel struct {
	Kernel                     Kernel
	Entry                      string   // in the OpenCL source
	Block, Threads             []string // x first; Threads is rounded up to whole blocks
	Slots                      []Slot
	Records                    map[string]Record // the Types that are not built-in scalars
	CUDAOptions, OpenCLOptions []string
	// These are for CUDA. Threads is rounded up to whole clusters, too.
	Cluster     []string
	Cooperative bool // an entry that synchronises the grid is so in any case
	Arch        int  // the least compute capability
	Specific    bool // it needs just that one
	// Kernels that share variables have the same CUDA sources, and so one module. Module
	// names its entries after the first, and its constants; Member counts from 0.
	Module []string
	Member int
	// Stateful is set if it uses variables that launches change. Those of a module are then ordered.
	Stateful bool

	once  sync.Once
	bound *sourceProgram
	err   error
}

// A Slot is an argument of a hand-written kernel. Those that are not in
// SharedSpace stand for the Kernel's Params, in order.
type Slot struct {
	Name     string
	Site     int
	Type     string // of the elements, as the spec writes it
	Space    Space
	Optional bool     // nil is passed as a null pointer
	Count    string   // the elements in SharedSpace, or the least pages of a batch
	Aliases  []string // the arguments that it may overlap
}

// A Record is an element type with a name of its own. The source holds its layout against the entry's.
type Record struct {
	Bytes  int64
	Scalar string // what it is, if it only names a scalar
}

// A Space says where a kernel finds an argument.
type Space uint8

// The spaces. OpenCL takes a parameter for each, and CUDA only for the first.
const (
	ParamSpace    Space = iota
	ConstantSpace       // on CUDA, copied to the variable of that name before the launch
	SharedSpace         // sized at the launch, and not passed by Go
)

// A sourceProgram is a SourceKernel with its formulas bound. It is immutable.
type sourceProgram struct {
	*SourceKernel
	program                 *program
	block, threads, cluster []expression
	slots                   []slot
}

type slot struct {
	Slot
	param *param // nil in SharedSpace
	arg   int
	count expression

	records map[string]Record
}

func (k *SourceKernel) prepare() (*sourceProgram, error) {
	k.once.Do(func() { k.bound, k.err = newSourceProgram(k) })
	return k.bound, k.err
}

func newSourceProgram(k *SourceKernel) (*sourceProgram, error) {
	p, err := newProgram(&k.Kernel)
	if err != nil {
		return nil, err
	}
	b := p.newBinder()
	s := &sourceProgram{SourceKernel: k, program: p, block: b.bindAll(k.Block), threads: b.bindAll(k.Threads), cluster: b.bindAll(k.Cluster)}
	next := len(p.Sizes)
	for _, declared := range k.Slots {
		bound := slot{Slot: declared, arg: next, count: b.bind(cmp.Or(declared.Count, "0")), records: k.Records}
		if declared.Space != SharedSpace {
			if next < len(p.params) {
				bound.param = &p.params[next]
			}
			next++
		}
		s.slots = append(s.slots, bound)
	}
	if next != len(p.params) || len(k.Block) != len(k.Threads) || len(k.Block) < 1 || len(k.Block) > maxAxes || len(k.Cluster) > len(k.Block) {
		return nil, fmt.Errorf("bad descriptor: %d slots, and %d and %d axes", len(k.Slots), len(k.Block), len(k.Threads))
	}
	return s, b.err
}

// ArchName is what the CUDA compiler calls a compute capability.
func ArchName(arch int, specific bool) string {
	return fmt.Sprint("sm_", arch, map[bool]string{true: "a"}[specific])
}

// Launch is as [Kernel.Launch].
func (k *SourceKernel) Launch(q gpu.Queue, elementType string, args ...Arg) error {
	defer runtime.KeepAlive(q)
	return k.launch(core.QueueOf(q), elementType, args)
}

func (k *SourceKernel) launch(q *core.Queue, elementType string, args []Arg) error {
	s, err := k.prepare()
	if err == nil {
		err = submit(q, func() (*launcher, core.Chore, error) {
			l := s.launcherOn(q.Device)
			chore, err := l.attempt(q, elementType, args)
			return l.launcher, chore, err
		})
	}
	return k.Kernel.blame(err)
}

// element is the slot's type in a variant.
func (s *slot) element(variantType string) string {
	name := s.Type
	if name == "T" {
		name = variantType
	}
	if name = cmp.Or(s.records[name].Scalar, name); name == "int" || name == "uint" {
		return name + "64"
	}
	return name
}

func (s *slot) holdsRecords(variantType string) bool {
	return s.records[s.element(variantType)].Bytes > 0
}

func (s *slot) width(variantType string) int64 {
	element := s.element(variantType)
	if record, ok := s.records[element]; ok {
		return record.Bytes
	}
	switch element {
	case "bool", "int8", "uint8":
		return 1
	case "int16", "uint16", "float16", "bfloat16":
		return 2
	case "int32", "uint32", "float32":
		return 4
	}
	return 8
}
