package db

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/jmoiron/sqlx"
	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// interruptOnDone stops whatever runs on conn once ctx ends. The driver does that
// only up to a query's first row, and offers no way to ask for more, so this reads
// its handle. The caller calls stop before it closes conn.
func interruptOnDone(ctx context.Context, conn *sqlx.Conn) (stop func(), err error) {
	var handle uintptr
	err = conn.Raw(func(driver any) error {
		field := reflect.ValueOf(driver).Elem().FieldByName("db")
		if field.Kind() != reflect.Uintptr {
			return errors.New("this version of the SQLite driver cannot be interrupted")
		}
		handle = uintptr(field.Uint())
		return nil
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
