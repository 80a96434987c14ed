// Command plugins finds the tools on this machine, routes requests to them, runs
// them and learns from every run.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/plugins/plugins/internal/fault"
)

func main() {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		received := <-signals
		signal.Stop(signals) // a second one ends the process at once
		cancel(fault.Signal{Signal: received.(syscall.Signal)})
	}()
	os.Exit(newApp(os.Stdin, os.Stdout, os.Stderr).run(ctx, os.Args[1:]))
}
