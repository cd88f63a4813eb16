// Package library tests the kernels of package generated, which lies where
// it cannot import gputest.
package library
