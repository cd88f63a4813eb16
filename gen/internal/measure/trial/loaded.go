package trial

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// A Loaded is a job whose operands are on a device, each buffer between canaries.
type Loaded struct {
	// TrustLargeInputs spares Outputs reading them back, which would be most of a tuning's time.
	TrustLargeInputs bool

	dev     *gpu.Device
	job     Job
	args    []launch.Arg
	buffers []*guarded // by operand; nil for a scalar, and for one that is left out
}

// Load uploads a job's operands.
func Load(dev *gpu.Device, job Job) (*Loaded, error) {
	l := &Loaded{dev: dev, job: job}
	for _, operand := range job.Operands {
		arg, b, err := bind(dev, operand, job)
		if l.args, l.buffers = append(l.args, arg), append(l.buffers, b); err != nil {
			return nil, errors.Join(err, l.Free())
		}
	}
	return l, nil
}

// Free releases the buffers.
func (l *Loaded) Free() (err error) {
	for _, b := range l.buffers {
		if b != nil {
			err = errors.Join(err, b.free())
		}
	}
	return err
}

// Restart takes the first contents of the written operands from another job, which is otherwise the same.
func (l *Loaded) Restart(job Job) error {
	l.job = job
	for i, operand := range job.Operands {
		if operand.Written {
			if err := l.buffers[i].startFrom(operand.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

// Launch enqueues a kernel on the operands as they are. Only the first launch of a job that Prints prints.
func (l *Loaded) Launch(kernel Kernel) error {
	if generated, ok := kernel.(*launch.Kernel); ok && !l.job.Prints {
		kernel = launch.Silent{Kernel: generated}
	}
	l.job.Prints = false
	return kernel.Launch(l.dev, l.job.Type, l.args...)
}

// Restore gives the operands that are updated their first contents, and waits for that.
func (l *Loaded) Restore() error { return errors.Join(l.restore(false), l.dev.Sync()) }

// restore gives the operands that are updated, or all that are written, their first contents.
func (l *Loaded) restore(all bool) error {
	for i, operand := range l.job.Operands {
		if operand.Written && (all || operand.Read) {
			if err := l.buffers[i].restore(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Outputs launches a kernel once, and returns what each written operand then
// holds. It fails if the kernel has written where it must not.
func (l *Loaded) Outputs(kernel Kernel) ([][]byte, error) {
	if err := l.restore(true); err != nil {
		return nil, err
	}
	if err := l.Launch(kernel); err != nil {
		return nil, err
	}
	if err := l.dev.Sync(); err != nil {
		return nil, err
	}
	outputs := make([][]byte, len(l.buffers))
	for i, operand := range l.job.Operands {
		if l.buffers[i] == nil {
			continue
		}
		var err error
		if outputs[i], err = l.inspect(operand, l.buffers[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", operand.Name, err)
		}
	}
	return outputs, nil
}

func (l *Loaded) inspect(operand Operand, b *guarded) ([]byte, error) {
	const large = 4 << 20
	if err := b.checkMargins(); err != nil || l.TrustLargeInputs && !operand.Written && len(operand.Data) > large {
		return nil, err
	}
	data, err := b.read()
	if err != nil || operand.Written {
		return data, err
	}
	if !bytes.Equal(data, operand.Data) {
		return nil, errors.New("the kernel changed it, though it is an input")
	}
	return nil, nil
}
