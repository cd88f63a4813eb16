package core

import (
	"context"
	"log/slog"
	"time"

	"github.com/kerngen/kerngen/gen/gpu/internal/cache"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Build compiles a source or finds it in the cache, and logs that with some attributes. It is for use in a Chore.
// The module lasts until Close.
func (d *Device) Build(source driver.Program, about ...slog.Attr) (driver.Module, error) {
	start := time.Now()
	module, cached, err := d.loadOrCompile(source)
	if err != nil {
		return nil, err
	}
	elapsed, message := time.Since(start), "compiled a kernel"
	d.mu.Lock()
	d.modules = append(d.modules, module)
	if d.prints = d.prints || source.HandWritten(); cached {
		d.counts.CacheHits, message = d.counts.CacheHits+1, "loaded a kernel from the cache"
	} else {
		d.counts.Compiles, d.counts.CompileTime = d.counts.Compiles+1, d.counts.CompileTime+elapsed
	}
	d.mu.Unlock()
	if logger := d.Logger(slog.LevelInfo); logger != nil {
		logger.LogAttrs(context.Background(), slog.LevelInfo, message, append(about, slog.Duration("took", elapsed))...)
	}
	return module, nil
}

// loadOrCompile runs without the mutex.
func (d *Device) loadOrCompile(source driver.Program) (_ driver.Module, cached bool, _ error) {
	disk, key := d.cache(), cache.KeyOf(append(source.Parts(), d.Traits.Toolchain)...)
	if disk != nil {
		if binary := disk.Load(key); binary != nil {
			if module, err := d.driver.Load(source, binary); err == nil {
				return module, true, nil
			}
		}
	}
	module, err := d.driver.Compile(source)
	if err != nil || disk == nil {
		return module, false, err
	}
	if binary, err := module.Binary(); err == nil && len(binary) > 0 {
		disk.Store(key, binary)
	}
	return module, false, nil
}
