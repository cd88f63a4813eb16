// Package examples holds seven whole programs, and their tests. Each program is a
// small main over a package, so that one test binary,
// which needs no files, can try them all.
package examples
