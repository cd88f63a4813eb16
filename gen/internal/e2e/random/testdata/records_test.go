package plain

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func init() {
	newColumn["tiny"], newColumn["triple"], newColumn["padded"], newColumn["wide"] = fill[tiny], fill[triple], fill[padded], fill[wide]
	newColumn["complex64"], newColumn["complex128"] = fill[complex64], fill[complex128]
}

// records is a column of structs, arrays or complex numbers.
type records[T any] []T

func fill[T any](r *rand.Rand, n int) column {
	c := make(records[T], n)
	fillParts(r, gputest.Make(n, func(i int) reflect.Value { return reflect.ValueOf(&c[i]).Elem() }), reflect.TypeFor[T]())
	return c
}

// fillParts gives each scalar part of some places a column of its own.
func fillParts(r *rand.Rand, places []reflect.Value, t reflect.Type) {
	part := func(of func(reflect.Value) reflect.Value, t reflect.Type) {
		fillParts(r, gputest.Make(len(places), func(i int) reflect.Value {
			return reflect.NewAt(t, of(places[i]).Addr().UnsafePointer()).Elem() // which reaches unexported fields
		}), t)
	}
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			part(func(v reflect.Value) reflect.Value { return v.Field(i) }, t.Field(i).Type)
		}
	case reflect.Array:
		for i := range t.Len() {
			part(func(v reflect.Value) reflect.Value { return v.Index(i) }, t.Elem())
		}
	case reflect.Complex64, reflect.Complex128:
		part(func(v reflect.Value) reflect.Value { return v }, reflect.ArrayOf(2, reflect.TypeOf(where[any](t.Bits() == 64, float32(0), 0.0))))
	default:
		values := newColumn[t.Name()](r, len(places))
		for i, place := range places {
			place.Set(values.get(i))
		}
	}
}

func (c records[T]) get(i int) reflect.Value    { return reflect.ValueOf(c[i]) }
func (c records[T]) set(i int, v reflect.Value) { c[i] = v.Interface().(T) }
func (c records[T]) zeros(n int) column         { return make(records[T], n) }

func (c records[T]) window(i int, boundary string) reflect.Value {
	var w [3][3]T
	for j := range 9 {
		w[j/3][j%3] = gputest.Neighbour(c, grid, boundary, i, 0, j/3-1, j%3-1)
	}
	return reflect.ValueOf(w)
}

func (c records[T]) like(seed uint64, n int) records[T] {
	return fill[T](rand.New(rand.NewPCG(seed, 0)), n).(records[T])
}

func (c records[T]) upload(t *testing.T, q gpu.Queue, offset int) reflect.Value {
	before, after := c.like(1, 16+offset), c.like(2, 16)
	whole, err := gpu.Upload(q, slices.Concat(before, c, after))
	gputest.Must(t, err)
	t.Cleanup(func() {
		first, _ := before.differs(t, reflect.ValueOf(whole.Slice(0, len(before))))
		last, _ := after.differs(t, reflect.ValueOf(whole.Slice(len(before)+len(c), whole.Len())))
		if first >= 0 || last >= 0 {
			t.Error("memory around a view has changed")
		}
		gputest.Must(t, whole.Free())
	})
	return reflect.ValueOf(whole.Slice(len(before), len(before)+len(c)))
}

func (c records[T]) junk(t *testing.T, q gpu.Queue, offset int) reflect.Value {
	return c.like(3, len(c)).upload(t, q, offset)
}

// differs compares as text, in which all NaNs are the same and the two zeros are not.
func (c records[T]) differs(t *testing.T, buffer reflect.Value) (int, any) {
	all, err := buffer.Interface().(*gpu.Buffer[T]).Download()
	gputest.Must(t, err)
	for i, got := range all {
		if fmt.Sprint(got) != fmt.Sprint(c[i]) {
			return i, got
		}
	}
	return -1, nil
}
