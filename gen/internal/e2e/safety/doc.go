// Package safety gives the generator oversized and awkward specs, and cuts it off as it writes.
package safety
