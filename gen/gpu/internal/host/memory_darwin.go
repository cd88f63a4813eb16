package host

import (
	"encoding/binary"
	"syscall"
)

func physicalMemory() int64 {
	value, err := syscall.Sysctl("hw.memsize")
	if err != nil {
		return assumedMemory
	}
	var bytes [8]byte // Sysctl takes the value for a string and drops a final zero
	copy(bytes[:], value)
	return int64(binary.LittleEndian.Uint64(bytes[:]))
}
