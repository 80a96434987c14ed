package model

import "golang.org/x/sys/unix"

// adviseLargePages has the system read the file, if it must, in large pages.
// That is faster, and so is every later start that maps them.
func adviseLargePages(data []byte) { _ = unix.Madvise(data, unix.MADV_HUGEPAGE) }
