package launch

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// describe gives a log's attributes for a variant with some values of the open sizes.
func (k *Kernel) describe(variant int, sizes []int64) []slog.Attr {
	attributes := []slog.Attr{slog.String("kernel", k.Name)}
	if t := k.Variants[variant].Type; t != "" {
		attributes = append(attributes, slog.String("type", t))
	}
	var values []string
	for i, size := range k.Sizes {
		values = append(values, fmt.Sprint(size.Name, "=", sizes[i]))
	}
	if values != nil {
		attributes = append(attributes, slog.String("sizes", strings.Join(values, " ")))
	}
	return attributes
}

func (p *plan) describe(constants []int64) []slog.Attr {
	var values []string
	for i, value := range constants {
		values = append(values, fmt.Sprint(p.locals[i].name, "=", value))
	}
	return []slog.Attr{slog.Int("plan", p.index), slog.String("passes", strings.Join(p.entries(), " ")), slog.String("constants", strings.Join(values, " "))}
}

// submit enqueues a launch, and logs it if a logger wants that.
func submit(q *core.Queue, attempt func() (*launcher, core.Chore, error)) error {
	var logger *slog.Logger
	if q != nil && !q.Defers {
		logger = q.Device.Logger(slog.LevelDebug)
	}
	var attributes []slog.Attr
	err := q.Submit(func() (core.Chore, error) {
		l, chore, err := attempt()
		if logger != nil && chore == nil && err == nil {
			attributes = l.describeLaunch()
		}
		return chore, err
	})
	if attributes != nil {
		logger.LogAttrs(context.Background(), slog.LevelDebug, "launched a kernel", attributes...)
	}
	return err
}

func (l *launcher) describeLaunch() []slog.Attr {
	attributes := l.describe(l.variant, l.values[atArgs:])
	if m := l.geometry.module; m != nil {
		return append(append(attributes, slog.Int64("items", l.values[atItems])), m.plan.describe(m.constants)...)
	}
	return attributes
}
