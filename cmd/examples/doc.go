// Package examples holds six whole programs, and their tests. Each program is a
// small main over a package with a spec of its own, so that one test binary,
// which needs no files, can try them all.
package examples
