// Package sources tests hand-written kernels, embedded PTX and life beside other
// CUDA code, on every device.
//
// The generated files are not committed, and the PTX needs NVRTC. TestSources
// in package e2e makes them and runs these tests; by hand, that is go generate and
// then go test. The tests read no files.
package sources

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate
//go:generate go run github.com/kerngen/kerngen/cmd/kerngen build --ptx --target cuda source.yaml prebuilt.yaml
//go:generate go run github.com/kerngen/kerngen/cmd/kerngen build --ptx --target cuda --arch 75,80,90 product.yaml
