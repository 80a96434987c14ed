package db

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/plugins/plugins/internal/fault"
)

// resultCode returns SQLite's primary result code for err, or 0.
func resultCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func diskFull(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		// A quota or a limit on file size, and any failure to grow the WAL's index, come as I/O errors.
		return slices.Contains([]int{sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE}, e.Code())
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func cannotWrite(err error) bool {
	code := resultCode(err)
	return code == sqlite3.SQLITE_READONLY || code == sqlite3.SQLITE_CANTOPEN || code == sqlite3.SQLITE_PERM ||
		errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOTDIR) || diskFull(err)
}

// explain gives a storage failure its code, its cause and the way out.
func (s *Store) explain(err error) error {
	switch code := resultCode(err); {
	case fault.Code(err) != fault.Failed:
		return err
	case diskFull(err):
		return fault.New(fault.DiskFull, "the disk that holds %s is full or takes no more writes (%w); free some space, or choose another place with --db", s.path, err)
	case cannotWrite(err):
		return fault.New(fault.DatabaseReadOnly, "cannot write the database %s (%w); allow it, or choose another place with --db", s.path, err)
	case code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB:
		return fault.New(fault.DatabaseDamaged, "the database %s is damaged (%w); restore a backup, or move it aside and run: plugins scan", s.path, err)
	case code == sqlite3.SQLITE_BUSY:
		return fault.New(fault.DatabaseBusy, "another program has held the database %s for 30 s; close it and try again", s.path)
	case code == sqlite3.SQLITE_IOERR:
		return fault.New(fault.Failed, "cannot use the database %s (%w); check the disk and its free space", s.path, err)
	}
	return err
}
