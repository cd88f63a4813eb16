// Kerngen generates CUDA and OpenCL kernels, and typed Go functions that launch
// them, from YAML specs. Run "kerngen help" for its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A command declares its flags, and returns what to do once they are parsed.
type command struct {
	name, operands, summary, example string
	setUp                            func(*pflag.FlagSet) action
}

// An action writes to out, whose errors main looks after.
type action func(operands []string, out *strings.Builder) error

var commands = []command{
	initCommand, generateCommand, checkCommand, fmtCommand, buildCommand, runCommand, benchCommand, tuneCommand, importCommand,
	schemaCommand, devicesCommand, versionCommand,
}

// A usageError is a wrong command line, as opposed to a wrong spec.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) (status int) {
	var out strings.Builder
	err := dispatch(args, &out)
	if _, failed := io.WriteString(stdout, out.String()); err == nil {
		err = failed
	}
	if err == nil {
		return 0
	}
	text := explain(err, isTerminal(stderr) && os.Getenv("NO_COLOR") == "")
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		text += annotations(err, os.Getenv("GITHUB_WORKSPACE"))
	}
	_, _ = io.WriteString(stderr, text) // there is nowhere left to report a failure
	if errors.As(err, &usageError{}) {
		return 2
	}
	return 1
}

func dispatch(args []string, out *strings.Builder) error {
	if len(args) == 0 {
		return usagef("%s", strings.TrimSpace(overview()))
	}
	if args[0] == "help" || args[0] == "-h" || args[0] == "--help" {
		if len(args) == 1 {
			out.WriteString(overview())
			return nil
		}
		args = []string{args[1], "--help"}
	}
	if args[0] == "--version" {
		args = append([]string{"version"}, args[1:]...)
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		return usagef("kerngen: unknown command %q; \"kerngen help\" lists the commands", args[0])
	}
	c, flags := commands[i], pflag.NewFlagSet(args[0], pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	act := c.setUp(flags)
	err := flags.Parse(args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		out.WriteString(c.help(flags))
		return nil
	}
	if err == nil {
		if err = act(flags.Args(), out); !errors.As(err, &usageError{}) {
			return err
		}
	}
	return usagef("kerngen %s: %w; see \"kerngen help %[1]s\"", c.name, err)
}

func overview() string {
	text := "kerngen turns YAML specs into GPU kernels and typed Go functions.\n\nUsage: kerngen COMMAND [ARGUMENTS]\n\n"
	for _, c := range commands {
		text += fmt.Sprintf("  %-10s%s\n", c.name, c.summary)
	}
	return text + "\nRun \"kerngen help COMMAND\" for its arguments and an example.\n"
}

func (c command) help(flags *pflag.FlagSet) string {
	text := fmt.Sprintf("kerngen %s %s.\n\nUsage: %s\n", c.name, c.summary, strings.TrimSpace("kerngen "+c.name+" "+c.operands))
	if flags.HasFlags() {
		text += "\n" + flags.FlagUsages()
	}
	return text + "\nExample:\n  " + c.example + "\n"
}
