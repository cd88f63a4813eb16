//go:build !unix

package opencl

func givePoCLACache() (restore func(), err error) { return func() {}, nil }
