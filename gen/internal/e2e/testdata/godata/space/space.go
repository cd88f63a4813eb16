// Package space is a package of the same module that kernels reach through an import.
package space

import (
	"fmt"
	"math"
)

// Vec is a point or a direction.
type Vec struct{ X, Y, Z float32 }

// Add is v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Times is s*v.
func (v Vec) Times(s float32) Vec { return Vec{s * v.X, s * v.Y, s * v.Z} }

// Reflect turns v upwards.
func (v *Vec) Reflect() { v.Y = float32(math.Abs(float64(v.Y))) }

// String is no code for a kernel, and none reaches it.
func (v Vec) String() string { return fmt.Sprintf("(%g, %g, %g)", v.X, v.Y, v.Z) }

var signs = [...]float32{1, -1}

// Sign faults unless side is 0 or 1.
func Sign(side int) float32 { return signs[side] }
