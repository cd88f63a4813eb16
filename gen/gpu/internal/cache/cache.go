// Package cache keeps compiled kernels on disk. It is only ever a shortcut, so
// it reports no errors: what cannot be read or written is a miss.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"
)

const (
	defaultLimit = 256 << 20
	suffix       = ".kernel"
)

// ours matches entries. Nothing else is ever removed, since the user may name any folder.
var ours = regexp.MustCompile(`^[0-9a-f]{64}\.kernel$`)

// A Cache is a folder of entries, which processes may share.
type Cache struct {
	dir   string
	limit int64
}

// Open returns the cache that KERNGEN_CACHE selects, or nil if there is none.
func Open() *Cache {
	dir := os.Getenv("KERNGEN_CACHE")
	switch dir {
	case "off":
		return nil
	case "":
		base, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(base, "kerngen")
	}
	if os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	// Entries are code, so they must not come from a folder that anyone can write.
	if info, err := os.Stat(dir); err != nil || runtime.GOOS != "windows" && info.Mode()&0o002 != 0 {
		return nil
	}
	return &Cache{dir, defaultLimit}
}

// A Key names an entry.
type Key [sha256.Size]byte

// KeyOf returns the key for everything that an entry depends on.
func KeyOf(parts ...string) Key {
	var text []byte
	for _, part := range parts {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	return sha256.Sum256(text)
}

// Load returns an entry, or nil if it is missing or damaged.
func (c *Cache) Load(key Key) []byte {
	entry, err := os.ReadFile(c.path(key))
	if err != nil || len(entry) <= sha256.Size {
		return nil
	}
	sum, data := entry[:sha256.Size], entry[sha256.Size:]
	if !bytes.Equal(sum, checksum(key, data)) {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // only steers eviction
	return data
}

// Store replaces an entry, then evicts the least recently used. One that is
// half written, or mixed with another writer's, fails its checksum.
func (c *Cache) Store(key Key, data []byte) {
	if os.WriteFile(c.path(key), append(checksum(key, data), data...), 0o600) == nil {
		c.trim()
	}
}

func (c *Cache) trim() {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if !ours.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); total > c.limit {
			_ = os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}

func (c *Cache) path(key Key) string {
	return filepath.Join(c.dir, hex.EncodeToString(key[:])+suffix)
}

func checksum(key Key, data []byte) []byte {
	sum := sha256.Sum256(slices.Concat(key[:], data))
	return sum[:]
}
