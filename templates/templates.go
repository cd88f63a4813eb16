// Package templates holds the text that kernels and their wrappers are made
// from. Only the generator uses it, and nothing in it is a stable interface.
package templates

import "embed"

// Files are the templates. Those named *.c.tmpl give device code, and those named *.go.tmpl give Go.
// An operation sees its own folder under op, with lib and one folder under target, or with go.
//
//go:embed go lib op target
var Files embed.FS
