//go:build !linux

package dynlib

// Disable has an effect only on Linux.
func (Library) Disable(string) error { return nil }
