package main

import (
	"io/fs"
	"os"

	"github.com/kerngen/kerngen/internal/atomicfile"
)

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
