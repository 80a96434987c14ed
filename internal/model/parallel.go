package model

import (
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// parallel calls do for 0 to n-1 on up to threads goroutines, the caller's
// among them, each under [guard]. It returns the first error, after which no
// more calls start.
func parallel(n, threads int, do func(i int) error) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		left    sync.WaitGroup // of calls, not goroutines: one that starts late delays nobody
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if failure.Load() == nil {
				if err := guard(func() error { return do(i) }); err != nil {
					failure.CompareAndSwap(nil, new(err))
				}
			}
			left.Done()
		}
	}
	left.Add(n)
	for range min(n, threads) - 1 {
		go work()
	}
	work()
	left.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// guard calls do, and turns the memory fault that comes of reading a mapped
// file that has since been cut short, or whose disk fails, into an error.
func guard(do func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errors.New(weightsFile + " was cut short or became unreadable while in use")
		default:
			panic(cause)
		}
	}()
	return do()
}
