package measure

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/project"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
	"github.com/kerngen/kerngen/gen/internal/render/gocode"
)

const (
	twinModule = "module github.com/kerngen/kerngen\n\ngo 1.25.0\n"
	twinMain   = "package main\n\nimport \"github.com/kerngen/kerngen/gen/internal/measure/trial\"\n\nfunc main() { trial.Serve(&%s) }\n"
)

// runTwin builds a program around a kernel's generated Go, and has it run the job.
func (r Runner) runTwin(ctx context.Context, k *plan.Kernel, job trial.Job) (result trial.Result, err error) {
	tool, err := exec.LookPath("go")
	if err != nil {
		return result, fmt.Errorf("the Go device runs a kernel as Go code, so it needs the go command: %w", err)
	}
	root, err := os.MkdirTemp("", "kerngen-run-")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	if err := r.writeTwinModule(root, k); err != nil {
		return result, err
	}
	var output, complaints bytes.Buffer
	command := exec.CommandContext(ctx, tool, "run", "-trimpath", "-buildvcs=false", "-mod=mod", "-tags=kerngen_goonly", "./gen/twin")
	command.Dir, command.Stdout, command.Stderr = root, &output, &complaints
	command.Env = append(command.Environ(), "GOWORK=off", "GOFLAGS=", "CGO_ENABLED=0", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	if err := feed(command, job); err != nil {
		return result, cmp.Or(ctx.Err(), fmt.Errorf("%s on the Go device: %w\n%s", k.Name.Text, err, bytes.TrimSpace(complaints.Bytes())))
	}
	if job.Prints {
		_, _ = complaints.WriteTo(os.Stderr) // as for println itself, a failure has no one to go to
	}
	if err := gob.NewDecoder(&output).Decode(&result); err != nil {
		return result, err
	}
	if result.Failure != "" {
		return result, errors.New(result.Failure)
	}
	return result, nil
}

// feed runs the go command with a job as its input. That passes no signal on, so
// it is the end of the input that stops a twin.
func feed(command *exec.Cmd, job trial.Job) error {
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	command.Cancel = func() error {
		if command.Process.Signal(os.Interrupt) != nil { // Windows has no such signal
			return errors.Join(input.Close(), command.Process.Kill())
		}
		return input.Close()
	}
	if err := command.Start(); err != nil {
		return err
	}
	if err = gob.NewEncoder(input).Encode(job); err != nil {
		err = errors.Join(err, input.Close())
	}
	return cmp.Or(command.Wait(), err)
}

func (r Runner) writeTwinModule(root string, k *plan.Kernel) error {
	code, err := gocode.Descriptors("main", []*plan.Kernel{k})
	if err != nil {
		return err
	}
	files, err := project.WithSources(outdir.File{Name: "kernel.go", Data: code}, []*plan.Kernel{k}, noHeader)
	if err != nil {
		return err
	}
	dir := filepath.Join(root, "gen", "twin")
	if err := errors.Join(os.CopyFS(filepath.Dir(dir), r.RunTime), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	for _, file := range append(files, outdir.File{Name: "main.go", Data: fmt.Appendf(nil, twinMain, gocode.Variable(k.Kernel))}) {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(root, "go.mod"), []byte(twinModule), 0o600)
}
