// Package stress runs the standard library under load, and under tools that
// look for stray accesses and races.
package stress
