package core

import (
	"cmp"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Fill sets every element to the pattern.
func (q *Queue) Fill(v *View, pattern []byte) error {
	return q.Submit(func() (Chore, error) {
		if err := q.Device.CheckView("the buffer", v); err != nil || v.length == 0 {
			return nil, err
		}
		operands := []Operand{{span: v.span, Writes: true}}
		if q.Defers {
			q.Defer(func(q *Queue) error { return q.Fill(v, pattern) }, operands...)
			return nil, nil
		}
		if _, err := q.Begin(operands, nil); err != nil {
			return nil, err
		}
		return nil, q.End(operands, q.repeat(v.address(), v.hi-v.lo, pattern))
	})
}

// repeat is the driver's Fill for a pattern of any length. It writes a long one once, a word at a time, and copies that.
func (q *Queue) repeat(to driver.Address, bytes int64, pattern []byte) (err error) {
	size, word := int64(len(pattern)), int64(min(Alignment(len(pattern)), 4)) // CUDA has no 64-bit memset
	if slices.Equal(pattern[word:], pattern[:size-word]) {
		return q.Driver.Fill(to, bytes, pattern[:word])
	} else if size == 8 {
		return q.Driver.Fill(to, bytes, pattern)
	}
	for start, end := int64(0), word; err == nil && start < size; end += word {
		if end == size || !slices.Equal(pattern[start:][:word], pattern[end:][:word]) {
			err, start = q.Driver.Fill(to.Plus(start), end-start, pattern[start:][:word]), end
		}
	}
	for done := size; err == nil && done < bytes; done *= 2 {
		err = q.Driver.Copy(to.Plus(done), to, min(done, bytes-done))
	}
	return err
}

// Copy copies one view to another, with its taints.
func (q *Queue) Copy(dst, src *View) error {
	return q.Submit(func() (Chore, error) {
		switch err := cmp.Or(q.Device.CheckView("dst", dst), q.Device.CheckView("src", src)); {
		case err != nil:
			return nil, err
		case dst.length != src.length:
			return nil, driver.Errorf(driver.ErrArgument, "dst has %d elements, want %d (as src)", dst.length, src.length)
		case dst.length == 0 || dst.Same(src):
			return nil, nil
		case dst.Overlaps(src):
			return nil, driver.Errorf(driver.ErrArgument, "dst overlaps src")
		case q.Defers:
			q.Defer(func(q *Queue) error { return q.Copy(dst, src) }, Operand{span: dst.span}, Operand{span: src.span})
			return nil, nil
		}
		// The source is not an input, which would taint all of dst: its marks
		// move one by one.
		operands := []Operand{{span: dst.span, Writes: true}, {span: src.span}}
		if _, err := q.Begin(operands, nil); err != nil {
			return nil, err
		}
		if err := q.End(operands, q.Driver.Copy(dst.address(), src.address(), src.hi-src.lo)); err != nil {
			return nil, err
		}
		if q.captures {
			operations := q.recording.open().operations
			operations[len(operations)-1].after = func() { copyMarks(dst, src) }
		} else {
			copyMarks(dst, src)
		}
		return nil, nil
	})
}

func copyMarks(dst, src *View) {
	shift := dst.lo - src.lo
	for _, m := range slices.Clone(src.marks.within(src.lo, src.hi)) {
		dst.marks.set(max(m.lo, src.lo)+shift, min(m.hi, src.hi)+shift, m.taint)
	}
}
