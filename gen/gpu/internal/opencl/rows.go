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

// roomy reports whether a buffer also holds the gap after the last of some rows. NVIDIA's driver refuses a rectangle
// if it does not, so the last row then moves on its own.
func roomy(at driver.Address, pitch, rows int64) bool {
	var size int64
	err := call(clGetMemObjectInfo, at.Handle, memSize, 8, uintptr(unsafe.Pointer(&size)), 0)
	return err == nil && (at.Offset/pitch+rows)*pitch <= size
}

func lastRow(at driver.Address, pitch, rows int64) driver.Address {
	return at.Plus((rows - 1) * pitch)
}

func (d *device) ReadRows(dst []byte, src driver.Address, r driver.Rows) error {
	if !roomy(src, r.SrcPitch, r.Count) {
		if err := d.Read(dst[(r.Count-1)*r.DstPitch:][:r.Bytes], lastRow(src, r.SrcPitch, r.Count)); err != nil {
			return err
		}
		r.Count--
	}
	return d.moveRows(clEnqueueReadBufferRect, src, r.SrcPitch, dst, r.DstPitch, r)
}

func (d *device) WriteRows(dst driver.Address, src []byte, r driver.Rows) error {
	if !roomy(dst, r.DstPitch, r.Count) {
		if err := d.Write(lastRow(dst, r.DstPitch, r.Count), src[(r.Count-1)*r.SrcPitch:][:r.Bytes]); err != nil {
			return err
		}
		r.Count--
	}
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
	if !roomy(dst, r.DstPitch, r.Count) || !roomy(src, r.SrcPitch, r.Count) {
		if err := q.Copy(lastRow(dst, r.DstPitch, r.Count), lastRow(src, r.SrcPitch, r.Count), r.Bytes); err != nil {
			return err
		}
		r.Count--
	}
	return call(clEnqueueCopyBufferRect, q.handle, src.Handle, dst.Handle, uintptr(unsafe.Pointer(origin(src, r.SrcPitch))),
		uintptr(unsafe.Pointer(origin(dst, r.DstPitch))), uintptr(unsafe.Pointer(region(r))), uintptr(r.SrcPitch), 0, uintptr(r.DstPitch), 0, 0, 0, 0)
}
