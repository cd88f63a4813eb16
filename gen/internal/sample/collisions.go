package sample

import (
	"bytes"
	"fmt"
	"go/constant"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/trial"
	"github.com/kerngen/kerngen/gen/internal/values"
)

// Mark stands in a scatter's elements whose writes collide. Every type holds it
// exactly. An element that has this value anyway passes for one of them.
func Mark(t *ir.Type) *ir.Const {
	if t == ir.Bool {
		return &ir.Const{Of: t, Value: constant.MakeBool(true)}
	}
	return ir.Integer(t, 109)
}

// A Marker runs a job with the form of its kernel that marks collisions, and returns the outputs.
type Marker func(trial.Job) ([][]byte, error)

// CompareRuns is Compare for outputs that another run gave. Of several writes to
// one element of a scatter any may stay, so if the runs differ there, it asks the
// marker for those elements and leaves them out.
func (s Signature) CompareRuns(job trial.Job, got, want [][]byte, marker Marker) error {
	mismatch := s.Compare(job, got, want)
	if mismatch == nil || !slices.ContainsFunc(s.Params, func(p Param) bool { return p.Scatter }) {
		return mismatch
	}
	again := job
	again.Operands = slices.Clone(job.Operands)
	for i, p := range s.Params {
		if p.Scatter {
			again.Operands[i].Data = want[i]
		}
	}
	marked, err := marker(again)
	if err != nil {
		return fmt.Errorf("looking for writes that collide: %w", err)
	}
	got = slices.Clone(got)
	for i, p := range s.Params {
		if p.Scatter {
			got[i] = excuse(p.stored(job.Type), got[i], want[i], marked[i])
		}
	}
	return s.Compare(job, got, want)
}

// excuse returns got with the wanted elements in the places that are marked.
func excuse(t *ir.Type, got, want, marked []byte) []byte {
	mark, _ := values.Parse(t, Mark(t.Computed()).Text()) // it fits
	got = bytes.Clone(got)
	for at, size := 0, len(mark.Data); at < len(got); at += size {
		if bytes.Equal(marked[at:at+size], mark.Data) {
			copy(got[at:], want[at:at+size])
		}
	}
	return got
}
