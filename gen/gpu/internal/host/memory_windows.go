package host

import (
	"syscall"
	"unsafe"
)

func physicalMemory() int64 {
	var status struct { // MEMORYSTATUSEX
		length, _ uint32
		physical  uint64
		_         [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := syscall.NewLazyDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return assumedMemory
	}
	return int64(status.physical)
}
