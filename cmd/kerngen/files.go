package main

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/kerngen/kerngen/internal/atomicfile"
)

func startsWith(path, prefix string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	start, err := io.ReadAll(io.LimitReader(file, int64(len(prefix))))
	return string(start) == prefix, errors.Join(err, file.Close())
}

func writeNew(path string, data []byte) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	return atomicfile.Write(atomicfile.File{Path: path, Data: data})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
