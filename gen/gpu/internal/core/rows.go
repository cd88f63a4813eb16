package core

import (
	"cmp"
	"math"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Rows is gpu.Rows.
type Rows struct{ Count, Length, DstPitch, SrcPitch int }

// spans checks the rows against the elements on both sides, and returns how many of those they reach over.
func (r *Rows) spans(dstLen, srcLen int) (dst, src int, err error) {
	if r.Count < 0 || r.Length < 0 {
		return 0, 0, driver.Errorf(driver.ErrArgument, "%d rows of %d elements cannot be copied", r.Count, r.Length)
	}
	span := func(name string, pitch *int, elements int) (int, error) {
		switch *pitch = cmp.Or(*pitch, r.Length); {
		case *pitch < r.Length:
			return 0, driver.Errorf(driver.ErrArgument, "the pitch of %s is %d, want at least a row's length, %d", name, *pitch, r.Length)
		case r.Count == 0 || r.Length == 0:
			return 0, nil
		case elements < r.Length || (elements-r.Length) / *pitch < r.Count-1:
			return 0, driver.Errorf(driver.ErrArgument, "%s has %d elements, too few for %d rows of %d that start %d apart", name, elements, r.Count, r.Length, *pitch)
		case r.Count == 1:
			*pitch = r.Length
		}
		return (r.Count-1)**pitch + r.Length, nil
	}
	dst, dstErr := span("dst", &r.DstPitch, dstLen)
	src, srcErr := span("src", &r.SrcPitch, srcLen)
	return dst, src, cmp.Or(dstErr, srcErr)
}

// each calls move once for all rows. Drivers take no pitch of 2 GiB, so such rows go one by one.
func (r Rows) each(width int, move func(dstOffset, srcOffset int64, rows driver.Rows) error) (err error) {
	all := driver.Rows{Count: int64(r.Count), Bytes: int64(r.Length * width), DstPitch: int64(r.DstPitch * width), SrcPitch: int64(r.SrcPitch * width)}
	if max(all.DstPitch, all.SrcPitch) <= math.MaxInt32 {
		return move(0, 0, all)
	}
	for row := range all.Count {
		for done := int64(0); err == nil && done < all.Bytes; done += math.MaxInt32 {
			bytes := min(all.Bytes-done, math.MaxInt32)
			err = move(row*all.DstPitch+done, row*all.SrcPitch+done, driver.Rows{Count: 1, Bytes: bytes, DstPitch: bytes, SrcPitch: bytes})
		}
	}
	return err
}

// ReadRows copies rows to the host, or returns a fault that has poisoned them or what lies between them.
func (v *View) ReadRows(dst []byte, r Rows) error {
	if v == nil || v.allocation == nil {
		return errNilBuffer
	}
	_, span, err := r.spans(len(dst)/v.width, v.length)
	if err != nil {
		return err
	}
	part := v.Slice(0, span)
	return part.read(span*v.width, func(from driver.Address) error {
		return r.each(v.width, func(to, at int64, rows driver.Rows) error {
			return v.device.driver.ReadRows(dst[to:], from.Plus(at), rows)
		})
	})
}

// WriteRows overwrites rows from the host. It lifts no taint, unless they leave no gaps.
func (v *View) WriteRows(src []byte, r Rows) error {
	if v == nil || v.allocation == nil {
		return errNilBuffer
	}
	span, _, err := r.spans(v.length, len(src)/v.width)
	if err != nil {
		return err
	}
	part := v.Slice(0, span)
	return part.overwrite(span*v.width, r.DstPitch == r.Length, func(to driver.Address) error {
		return r.each(v.width, func(at, from int64, rows driver.Rows) error {
			return v.device.driver.WriteRows(to.Plus(at), src[from:], rows)
		})
	})
}

// CopyRows is an operation that reads all that the rows of src reach over, and updates the same of dst.
func (q *Queue) CopyRows(dst, src *View, r Rows) error {
	return q.Submit(func() (Chore, error) {
		if err := cmp.Or(q.Device.CheckView("dst", dst), q.Device.CheckView("src", src)); err != nil {
			return nil, err
		}
		dstSpan, srcSpan, err := r.spans(dst.length, src.length)
		if err != nil || dstSpan == 0 {
			return nil, err
		}
		to, from := dst.Slice(0, dstSpan), src.Slice(0, srcSpan)
		if to.Overlaps(&from) && !r.interleave(int(to.lo-from.lo)/dst.width) {
			return nil, driver.Errorf(driver.ErrArgument, "dst overlaps src")
		}
		operands := []Operand{{span: to.span, Reads: r.DstPitch > r.Length, Writes: true}, {span: from.span, Reads: true}}
		if q.Defers {
			q.Defer(func(q *Queue) error { return q.CopyRows(dst, src, r) }, operands...)
			return nil, nil
		}
		if _, err := q.Begin(operands, nil); err != nil {
			return nil, err
		}
		switch {
		case r.DstPitch == r.Length && r.SrcPitch == r.Length:
			return nil, q.End(operands, q.Driver.Copy(to.address(), from.address(), to.hi-to.lo))
		case q.Device.Traits.API == driver.OpenCL && to.memory.Handle == from.memory.Handle && !r.areRectangles(&to, &from):
			return nil, q.End(operands, q.copyEachRow(to.address(), from.address(), r, dst.width))
		}
		return nil, q.End(operands, r.each(dst.width, func(dstAt, srcAt int64, rows driver.Rows) error {
			return q.Driver.CopyRows(to.address().Plus(dstAt), from.address().Plus(srcAt), rows)
		}))
	})
}

// areRectangles reports whether both sets of rows are blocks of one matrix that starts with their buffer object. OpenCL asks that of a copy within a buffer.
func (r Rows) areRectangles(to, from *View) bool {
	fits := func(v *View) bool {
		return int(v.address().Offset)%(r.DstPitch*v.width) <= (r.DstPitch-r.Length)*v.width
	}
	return r.DstPitch == r.SrcPitch && fits(to) && fits(from)
}

func (q *Queue) copyEachRow(to, from driver.Address, r Rows, width int) (err error) {
	q.CountCommands(r.Count - 1)
	for row := 0; err == nil && row < r.Count; row++ {
		err = q.Driver.Copy(to.Plus(int64(row*r.DstPitch*width)), from.Plus(int64(row*r.SrcPitch*width)), int64(r.Length*width))
	}
	return err
}

// interleave reports whether two sets of rows that start a distance apart lie in each other's gaps.
func (r Rows) interleave(distance int) bool {
	within := max(distance, -distance) % r.DstPitch
	return r.DstPitch == r.SrcPitch && r.Length <= within && within <= r.DstPitch-r.Length
}
