package gpu

import (
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// OpenBackend opens a device that a test supplies.
func OpenBackend(backend driver.Device) (*Device, error) {
	return candidate{connect: func() (driver.Device, error) { return backend, nil }}.open()
}
