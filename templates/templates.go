// Package templates holds the text that kernels and their wrappers are made
// from. Only the generator uses it, and nothing in it is a stable interface.
package templates

import "embed"

// Files are the templates. Those named *.c.tmpl give both CUDA and OpenCL.
//
//go:embed *.tmpl go op signature.cuh stdint.cl
var Files embed.FS
