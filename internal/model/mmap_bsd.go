//go:build unix && !linux

package model

func adviseLargePages([]byte) {}
