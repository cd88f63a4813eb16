//go:build 386 || arm || mips || mipsle

package driver

// Lengths, offsets and device pointers are all held in 64-bit words.
var _ = kerngen_needs_a_64_bit_platform
