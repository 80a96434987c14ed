package db

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/jmoiron/sqlx"
	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// handleOf returns the sqlite3* of one of the driver's connections, for the two
// calls of SQLite's API that the driver does not offer.
func handleOf(conn any) (uintptr, error) {
	field := reflect.ValueOf(conn).Elem().FieldByName("db")
	if field.Kind() != reflect.Uintptr {
		return 0, errors.New("this version of the SQLite driver is not supported")
	}
	return uintptr(field.Uint()), nil
}

// switchOn sets one of the options of sqlite3_db_config that take a flag.
func switchOn(conn any, option int32) error {
	handle, err := handleOf(conn)
	if err != nil {
		return err
	}
	tls := libc.NewTLS()
	defer tls.Close()
	const room = 16 // for the flag, and a null pointer in place of the answer
	arguments := tls.Alloc(room)
	defer tls.Free(room)
	if code := sqlite3.Xsqlite3_db_config(tls, handle, option, libc.VaList(arguments, int32(1), uintptr(0))); code != sqlite3.SQLITE_OK {
		return fmt.Errorf("SQLite refused option %d with code %d", option, code)
	}
	return nil
}

// interruptOnDone stops whatever runs on conn once ctx ends. The driver does that
// only up to a query's first row. The caller calls stop before it closes conn.
func interruptOnDone(ctx context.Context, conn *sqlx.Conn) (stop func(), err error) {
	var handle uintptr
	err = conn.Raw(func(driver any) (err error) {
		handle, err = handleOf(driver)
		return err
	})
	if err != nil {
		return nil, err
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(stopped)
		tls := libc.NewTLS()
		defer tls.Close()
		for { // an interrupt between two statements is forgotten
			sqlite3.Xsqlite3_interrupt(tls, handle)
			select {
			case <-stopping:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	return func() {
		if close(stopping); !cancel() {
			<-stopped
		}
	}, nil
}
