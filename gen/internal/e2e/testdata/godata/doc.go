// Package godata tests kernels that use Go files, structs, complex numbers and the packages of math, on every
// device. Expected values come from the same Go run on the host, or from the standard library.
//
// The generated files are not committed. TestGoData in package e2e makes them and runs these tests; by hand,
// that is go generate and then go test. The tests read no files, so their binary can be carried to a machine with a GPU.
package godata

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate
