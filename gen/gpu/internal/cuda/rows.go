package cuda

import (
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A copy2D is a CUDA_MEMCPY2D.
type copy2D struct {
	src, dst      side
	bytes, height int64
}

type side struct {
	_, _   int64 // x and y
	kind   uint32
	host   *byte
	device uintptr
	_      uintptr // an array
	pitch  int64
}

func onDevice(at driver.Address, pitch int64) side {
	return side{kind: memoryTypeDevice, device: pointer(at), pitch: pitch}
}

func onHost(memory []byte, pitch int64) side {
	return side{kind: memoryTypeHost, host: &memory[0], pitch: pitch}
}

func (d *device) copyRows(stream uintptr, dst, src side, r driver.Rows) error {
	described := &copy2D{src: src, dst: dst, bytes: r.Bytes, height: r.Count}
	return d.call(cuMemcpy2DAsync, uintptr(unsafe.Pointer(described)), stream)
}

func (d *device) ReadRows(dst []byte, src driver.Address, r driver.Rows) error {
	return d.transfer(dst, func(stream uintptr) error {
		return d.copyRows(stream, onHost(dst, r.DstPitch), onDevice(src, r.SrcPitch), r)
	})
}

func (d *device) WriteRows(dst driver.Address, src []byte, r driver.Rows) error {
	return d.transfer(src, func(stream uintptr) error {
		return d.copyRows(stream, onDevice(dst, r.DstPitch), onHost(src, r.SrcPitch), r)
	})
}

func (q *queue) CopyRows(dst, src driver.Address, r driver.Rows) error {
	return q.device.copyRows(q.stream, onDevice(dst, r.DstPitch), onDevice(src, r.SrcPitch), r)
}
