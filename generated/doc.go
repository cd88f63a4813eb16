// Package generated is kerngen's standard kernel library: the committed output
// of the specs in the folder specs.
package generated

//go:generate go run ../cmd/kerngen generate ../specs
