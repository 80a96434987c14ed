//go:build !unix

package model

import (
	"io"
	"os"
)

// mapFile reads the whole file: on Windows a mapping would keep it from being removed.
func mapFile(file *os.File) ([]byte, error) { return io.ReadAll(file) }

func unmapFile([]byte) error { return nil }
