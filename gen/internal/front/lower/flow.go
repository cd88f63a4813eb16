package lower

import (
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Flow says how an operation's items work together.
type Flow uint8

// The flows.
const (
	Apart       Flow = iota // each item by itself
	Reducing                // one pass, whose results go to shared outputs
	ByColumn                // the same, with results for each column
	Stencilling             // the same, or Apart if there is no collective call
	Scanning                // one pass, in which each item sees those before it
	ByRow                   // any number of passes over a row
	Multiplying             // one dot
)

// reduces reports whether an item's share is all of its work.
func (f Flow) reduces() bool { return f == Reducing || f == ByColumn || f == Stencilling }

// IsSharedOutput reports whether the items that are combined write an argument together.
func (f Flow) IsSharedOutput(arg spec.Arg) bool {
	return arg.Result() || f == ByRow && arg.PerItem() && arg.Writes() && arg.Dims == nil
}
