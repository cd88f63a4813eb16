// Package gen is the kerngen generator as a library. Each command of the tool is one call.
//
// [Generate] turns specs into files in memory, which an [Output] can then write,
// check or build. [Run] executes one kernel, and [Bench] and [Tune] measure many.
// [Init] starts a package off, [Import] drafts specs for kernels that exist, and
// [Schema] describes specs to editors.
//
// The calls that compile or launch take a context, and each says what its end does.
//
// An error about specs lists all their mistakes, one to a line, as
// file.yaml:line:col: message.
//
// Options and reports may gain fields, so name the fields in their literals. Text
// that is meant for people, such as a reason for skipping, may be reworded.
//
// A program that only launches generated kernels needs package
// [github.com/kerngen/kerngen/gen/gpu], and not this one.
package gen
