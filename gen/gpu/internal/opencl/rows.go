package opencl

import (
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

func origin(at driver.Address, pitch int64) *[3]int64 {
	return &[3]int64{at.Offset % pitch, at.Offset / pitch}
}

func region(r driver.Rows) *[3]int64 { return &[3]int64{r.Bytes, r.Count, 1} }

func (d *device) ReadRows(dst []byte, src driver.Address, r driver.Rows) error {
	return d.moveRows(clEnqueueReadBufferRect, src, r.SrcPitch, dst, r.DstPitch, r)
}

func (d *device) WriteRows(dst driver.Address, src []byte, r driver.Rows) error {
	return d.moveRows(clEnqueueWriteBufferRect, dst, r.DstPitch, src, r.SrcPitch, r)
}

func (d *device) moveRows(f *dynlib.Func, at driver.Address, pitch int64, host []byte, hostPitch int64, r driver.Rows) error {
	return d.transfers.With(func(queue uintptr) error {
		err := call(f, queue, at.Handle, blocking, uintptr(unsafe.Pointer(origin(at, pitch))), uintptr(unsafe.Pointer(new([3]int64))),
			uintptr(unsafe.Pointer(region(r))), uintptr(pitch), 0, uintptr(hostPitch), 0, uintptr(unsafe.Pointer(&host[0])), 0, 0, 0)
		if err != nil {
			return err
		}
		return call(clFinish, queue) // see Write
	})
}

func (q *queue) CopyRows(dst, src driver.Address, r driver.Rows) error {
	return call(clEnqueueCopyBufferRect, q.handle, src.Handle, dst.Handle, uintptr(unsafe.Pointer(origin(src, r.SrcPitch))),
		uintptr(unsafe.Pointer(origin(dst, r.DstPitch))), uintptr(unsafe.Pointer(region(r))), uintptr(r.SrcPitch), 0, uintptr(r.DstPitch), 0, 0, 0, 0)
}
