package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/cuda"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/host"
	"github.com/kerngen/kerngen/gen/gpu/internal/opencl"
)

// DeviceInfo describes a device, or a backend that has none.
type DeviceInfo struct {
	ID     string // for Open: "cuda:0", "opencl:1", "go"; just "cuda" or "opencl" for such a backend
	Name   string
	Kind   string // "GPU", "CPU" or "accelerator"
	Memory int64  // in bytes
	Err    error  // why it is unusable, or nil

	Platform string // the OpenCL driver's name for itself, such as "NVIDIA CUDA"; empty for other devices
}

type backend struct {
	name string
	list func() ([]driver.Listing, error)
}

// backends are in order of preference. Each is loaded only when it is listed.
var backends = []backend{{"cuda", cuda.List}, {"opencl", opencl.List}, {"go", host.List}}

type candidate struct {
	DeviceInfo
	connect func() (driver.Device, error)
}

// candidates returns at least one entry.
func (b backend) candidates() []candidate {
	listings, err := b.list()
	if err != nil {
		return []candidate{{DeviceInfo: DeviceInfo{ID: b.name, Err: err}}}
	}
	found := make([]candidate, len(listings))
	for i, l := range listings {
		id := b.name
		if id != "go" {
			id = fmt.Sprintf("%s:%d", id, i)
		}
		found[i] = candidate{DeviceInfo{ID: id, Name: l.Name, Kind: l.Kind, Memory: l.Memory, Err: l.Err, Platform: l.Platform}, l.Open}
	}
	return found
}

// Devices lists the usable devices, best first, and then the unusable ones.
func Devices() []DeviceInfo {
	var usable, unusable []DeviceInfo
	for _, b := range backends {
		for _, c := range b.candidates() {
			if c.Err == nil {
				usable = append(usable, c.DeviceInfo)
			} else {
				unusable = append(unusable, c.DeviceInfo)
			}
		}
	}
	return append(usable, unusable...)
}

// Open opens a device by its ID, or the best one of "cuda" or "opencl". That
// device opens or the error, an [ErrNoDevice], says why; there is no fallback.
//
// The empty name stands for the variable KERNGEN_DEVICE or, without that, the
// best usable device: CUDA, an OpenCL GPU, an OpenCL CPU, Go.
func Open(name string) (*Device, error) {
	origin := ""
	if name == "" {
		name, origin = os.Getenv("KERNGEN_DEVICE"), " (from KERNGEN_DEVICE)"
	}
	dev, err := open(name)
	if err != nil {
		return nil, driver.Errorf(ErrNoDevice, "gpu.Open: %q%s: %w", name, origin, err)
	}
	return dev, nil
}

func open(name string) (*Device, error) {
	family, _, numbered := strings.Cut(name, ":")
	var reason, misconfigured error
	for _, b := range backends {
		if name != "" && family != b.name {
			continue
		}
		if b.name == "go" && misconfigured != nil {
			return nil, fmt.Errorf("%w, or KERNGEN_DEVICE to go", misconfigured)
		}
		candidates := b.candidates()
		if numbered && (b.name == "go" || candidates[0].ID != b.name) {
			i := slices.IndexFunc(candidates, func(c candidate) bool { return c.ID == name })
			if i < 0 {
				return nil, fmt.Errorf("no such device; the last is %q", candidates[len(candidates)-1].ID)
			}
			candidates = candidates[i : i+1]
		}
		for _, c := range candidates {
			dev, err := c.open()
			if err == nil {
				return dev, nil
			}
			if reason = cmp.Or(reason, err); errors.Is(err, driver.ErrMisconfigured) {
				misconfigured = err
			}
		}
	}
	return nil, cmp.Or(reason, errors.New(`want "cuda", "cuda:N", "opencl", "opencl:N" or "go"`))
}

func (c candidate) open() (*Device, error) {
	if c.Err != nil {
		return nil, c.Err
	}
	backend, err := c.connect()
	if err != nil {
		return nil, err
	}
	dev, err := core.NewDevice(backend)
	if err != nil {
		return nil, err
	}
	family, _, _ := strings.Cut(c.ID, ":")
	dev.Model = family + "/" + c.Name
	return &Device{core.NewHandle(dev.Main, dev.Lease()), c.DeviceInfo}, nil
}
