// Package dialect is what the generator knows of a device language. Package target lists the languages.
package dialect

import "github.com/kerngen/kerngen/gen/internal/plan/device"

// A Dialect is one device language.
type Dialect struct {
	Name, Extension string
	Folder          string        // of its templates, under templates/target
	Devices         []device.Kind // that run it, the most usual first
	Can             Capabilities
	// Holds lists the preprocessor lines of shared templates whose conditions are true on all its devices.
	Holds []string
	// Guarded lists the math functions that it calls through a helper.
	Guarded []string
	Words
}

// Capabilities are what a shared template may ask of a language, as in {{if can.Warps}}.
type Capabilities struct {
	Warps                bool // whether every device has warps of 32 threads, which shuffle and vote
	BranchAroundBarriers bool // whether its compilers cope with a barrier under a condition that only a launch settles
	AddressTables        bool // whether a kernel can follow addresses that it reads from memory
}

// Words are the spellings in which the languages differ.
type Words struct {
	Device     string // starts a function that kernels call
	ColdDevice string // the same, for one that is not to be inlined
	// These qualifiers end in a space unless they are empty.
	Global, SharedPointer string
	Shared                string // starts the declaration of a block's shared memory
	Table                 string // starts the definition of a table
	Align16               string
	Barrier               string // also orders accesses to shared memory
	OwnBarrier            string // the same in generated kernels, which have BLOCK threads
	Thread, Group, Groups string // this thread in its block, this block, and how many blocks there are
	ZeroStruct            string
}
