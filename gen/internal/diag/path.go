package diag

import (
	"errors"
	"fmt"
	"io/fs"
)

// AtPath words a file system's error as "path: cause", without the system call.
func AtPath(path string, err error) error {
	var failed *fs.PathError
	if errors.As(err, &failed) {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
