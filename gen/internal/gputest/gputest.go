// Package gputest runs a test on every device.
//
// KERNGEN_TEST_DEVICES, a list such as "cuda,opencl:0,go", restricts the devices
// and makes a missing one a failure. Without it, a missing OpenCL device is a
// failure if CI is set.
package gputest

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

const asGPUVariable = "KERNGEN_OPENCL_AS_GPU"

// Each runs test as a subtest on each usable device, and once more on an OpenCL
// CPU with kernels shaped for a GPU.
//
// The devices are shared by the whole process: a test must not close them, and
// must undo any setting. A fault that it leaves for Sync is discarded.
func Each(t *testing.T, test func(t *testing.T, dev *gpu.Device)) {
	t.Helper()
	targets, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets {
		t.Run(target.name, func(t *testing.T) {
			t.Cleanup(func() {
				if err := target.dev.Sync(); err != nil && !errors.Is(err, gpu.ErrFault) {
					t.Errorf("after the test: %v", err)
				}
			})
			test(t, target.dev)
		})
	}
}

type target struct {
	name string
	dev  *gpu.Device
}

var shared = sync.OnceValues(func() (targets []target, err error) {
	for _, name := range names() {
		dev, err := gpu.Open(name)
		if err != nil {
			return nil, err
		}
		info := dev.Info()
		targets = append(targets, target{info.ID, dev})
		if strings.HasPrefix(info.ID, "opencl") && info.Kind == "CPU" {
			if dev, err = openAsGPU(info.ID); err != nil {
				return nil, err
			}
			targets = append(targets, target{info.ID + "-as-gpu", dev})
		}
	}
	return targets, nil
})

func names() (names []string) {
	if list := os.Getenv("KERNGEN_TEST_DEVICES"); list != "" {
		return strings.Fields(strings.ReplaceAll(list, ",", " "))
	}
	hasOpenCL := false
	for _, info := range gpu.Devices() {
		if info.Err == nil {
			names = append(names, info.ID)
			hasOpenCL = hasOpenCL || strings.HasPrefix(info.ID, "opencl")
		}
	}
	if !hasOpenCL && os.Getenv("CI") != "" {
		names = append(names, "opencl") // opening it says what is wrong
	}
	return names
}

func openAsGPU(id string) (*gpu.Device, error) {
	previous := os.Getenv(asGPUVariable)
	if err := os.Setenv(asGPUVariable, "1"); err != nil {
		return nil, err
	}
	dev, err := gpu.Open(id)
	return dev, cmp.Or(err, os.Setenv(asGPUVariable, previous))
}
