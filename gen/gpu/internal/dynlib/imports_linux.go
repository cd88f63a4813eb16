package dynlib

import (
	"fmt"
	"syscall"
	"unsafe"
)

// These are the parts of <link.h> and <elf.h> that lead to a library's imports. A handle points to a linkMap.
type (
	linkMap    struct{ base, _, dynamic uintptr }
	dynamicTag struct{ tag, value uintptr }
	relocation struct {
		offset    uintptr
		_, symbol uint32
		_         uintptr
	}
	symbol struct {
		name uint32
		_    [20]byte
	}
)

const dtPLTRelSize, dtStrings, dtSymbols, dtJumpRel = 2, 5, 6, 23

// Disable makes the library's own calls of a C function do nothing. Their results mean nothing either.
func (l Library) Disable(function string) error {
	loaded, tags := Pointer[linkMap](l.handle), map[uintptr]uintptr{}
	for at := loaded.dynamic; Pointer[dynamicTag](at).tag != 0; at += unsafe.Sizeof(dynamicTag{}) {
		tags[Pointer[dynamicTag](at).tag] = Pointer[dynamicTag](at).value
	}
	table := func(tag uintptr) uintptr {
		if tags[tag] < loaded.base { // not every loader makes these absolute
			return loaded.base + tags[tag]
		}
		return tags[tag]
	}
	for _, r := range unsafe.Slice(Pointer[relocation](table(dtJumpRel)), tags[dtPLTRelSize]/unsafe.Sizeof(relocation{})) {
		imported := Pointer[symbol](table(dtSymbols) + uintptr(r.symbol)*unsafe.Sizeof(symbol{}))
		if GoString(Pointer[byte](table(dtStrings)+uintptr(imported.name))) != function {
			continue
		}
		slot, page := loaded.base+r.offset, uintptr(syscall.Getpagesize())
		if err := syscall.Mprotect(unsafe.Slice(Pointer[byte](slot&^(page-1)), page), syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
			return fmt.Errorf("%s: cannot disable its calls of %s: %w", l.name, function, err)
		}
		*Pointer[uintptr](slot) = Libc("getpid").address // which takes no notice of its arguments
	}
	return nil
}
