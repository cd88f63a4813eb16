// Package random runs random kernel bodies on every device, and compares
// them with the same text as compiled by Go.
package random
