// Package suite tests that generated kernels mean what their Go means, on every
// device. Expected values come from plain Go, never from a kernel's twin.
//
// The generated files are not committed. TestSuite in package e2e makes them and
// runs these tests; by hand, that is go generate and then go test. The tests read
// no files, so their binary can be carried to a machine with a GPU.
package suite

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate
//go:generate go run ./plain/extract scalars.yaml flow.yaml values.yaml
