//go:build !unix

package model

import "os"

// mapFile reads the whole file: on Windows a mapping would keep it from being replaced.
func mapFile(path string) ([]byte, error) {
	if _, err := checkFile(path, maxWeightsBytes); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func unmapFile([]byte) error { return nil }
