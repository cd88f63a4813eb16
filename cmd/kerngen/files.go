package main

import (
	"errors"
	"io"
	"os"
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
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
