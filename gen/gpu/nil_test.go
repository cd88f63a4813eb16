package gpu_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

func TestMethodsOfNilAndZeroValues(t *testing.T) {
	for _, zero := range []any{
		new(gpu.Device), new(gpu.Stream), new(gpu.Buffer[int8]), new(gpu.Batch[int8]), new(gpu.Sequence), new(gpu.HostBuffer[int8]),
	} {
		for _, receiver := range []reflect.Value{reflect.ValueOf(zero), reflect.Zero(reflect.TypeOf(zero))} {
			for i := range receiver.NumMethod() {
				method, name := receiver.Method(i), receiver.Type().Method(i).Name
				var args []reflect.Value
				for j := range method.Type().NumIn() {
					if args = append(args, reflect.New(method.Type().In(j)).Elem()); args[j].CanInt() {
						args[j].SetInt(int64(j))
					}
				}
				results := method.Call(args)
				if name == "SetLogger" {
					continue
				}
				last := results[len(results)-1]
				err, _ := last.Interface().(error)
				if info, isInfo := last.Interface().(gpu.DeviceInfo); isInfo {
					err = info.Err
				}
				if name == "Len" || name == "Slice" || name == "Stats" {
					if !last.IsZero() {
						t.Errorf("%T.%s gave %v", zero, name, last)
					}
				} else if !errors.Is(err, gpu.ErrArgument) {
					t.Errorf("%T.%s gave %v, want ErrArgument", zero, name, err)
				}
			}
		}
	}
}

func TestNilAndZeroArguments(t *testing.T) {
	dev := newFake().open(t)
	x, h := zeros(dev, 1), must(gpu.AllocHost[int32](dev, 1))
	pages, steps := batch(dev, x), recordAdding(dev, 1, x, x)
	var errs []error
	for _, q := range []gpu.Queue{nil, (*gpu.Device)(nil), (*gpu.Stream)(nil), new(gpu.Device), new(gpu.Stream)} {
		errs = append(errs,
			second(gpu.Alloc[int8](q, 1)), second(gpu.Upload(q, []int8{1})), second(gpu.AllocHost[int8](q, 1)), second(gpu.NewBatch(q, x)),
			gpu.Fill(q, x, 1), gpu.Copy(q, x, x), gpu.CopyToDevice(q, x, h), gpu.CopyToHost(q, h, x), steps.Replay(q),
			second(gpu.Time(q, func() error { return nil })), second(gpu.Record(q, func(gpu.Queue) error { return nil })),
			gpu.WithCUDA(q, func(uintptr) error { return nil }), second(gpu.WrapCUDA[int8](q, 256, 1)),
			gpu.Wait(t.Context(), q), gpu.Prepare(t.Context(), q, func(gpu.Queue) error { return nil }), gpu.CopyRows(q, x, x, gpu.Rows{}),
			axpy(q, 1, x, x), divide(q, pages, pages))
		if model := launch.Model(q); model != "" {
			t.Errorf("the model is %q", model)
		}
	}
	for _, b := range []buffer{nil, new(gpu.Buffer[int32])} {
		errs = append(errs, gpu.Fill(dev, b, 1), gpu.Copy(dev, b, x), gpu.Copy(dev, x, b), gpu.CopyToDevice(dev, b, h),
			gpu.CopyToHost(dev, h, b), second(gpu.NewBatch(dev, x, b)), axpy(dev, 1, b, x), gather(dev, b, x, x))
	}
	for _, h := range []*gpu.HostBuffer[int32]{nil, new(gpu.HostBuffer[int32])} {
		errs = append(errs, gpu.CopyToDevice(dev, x, h), gpu.CopyToHost(dev, h, x))
	}
	for _, b := range []*gpu.Batch[int32]{nil, new(gpu.Batch[int32])} {
		errs = append(errs, divide(dev, b, pages), divide(dev, pages, b))
	}
	errs = append(errs, (*gpu.Sequence)(nil).Replay(dev), new(gpu.Sequence).Replay(dev), second(gpu.Time(dev, nil)),
		second(gpu.Record(dev, nil)), second(axpyKernel.Build(launch.Target{OpenCL: new(gpu.Device)}, 0, nil)))
	for _, err := range errs {
		fails(t, err, gpu.ErrArgument, "nil")
	}
}
