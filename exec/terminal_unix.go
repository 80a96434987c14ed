//go:build unix

package exec

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// lentTerminal does a shell's job control for one tool. The tool gets the
// terminal only once it asks for it: until then Ctrl-C comes to us, and a pager
// further down the pipeline keeps its keyboard.
type lentTerminal struct {
	tty  *os.File
	lent bool
}

// resume continues a group that the given signal has stopped.
func (t *lentTerminal) resume(group int, stop syscall.Signal) {
	switch stop {
	case syscall.SIGTTIN, syscall.SIGTTOU:
		if t.tty == nil {
			var err error
			if t.tty, err = os.OpenFile("/dev/tty", os.O_RDWR, 0); err != nil {
				return
			}
		}
		if !t.lend(group) {
			suspend(syscall.SIGTTIN) // we run in the background ourselves
		}
	case syscall.SIGTSTP:
		if t.lent {
			t.takeBack()
			suspend(syscall.SIGTSTP)
		}
	default:
		return
	}
	_ = syscall.Kill(-group, syscall.SIGCONT)
}

func (t *lentTerminal) lend(group int) bool {
	foreground, err := unix.IoctlGetInt(int(t.tty.Fd()), unix.TIOCGPGRP)
	t.lent = err == nil && (foreground == group ||
		foreground == syscall.Getpgrp() && unix.IoctlSetPointerInt(int(t.tty.Fd()), unix.TIOCSPGRP, group) == nil)
	return t.lent
}

func (t *lentTerminal) takeBack() {
	// A background process that claims the terminal is stopped unless it ignores this.
	signal.Ignore(syscall.SIGTTOU)
	_ = unix.IoctlSetPointerInt(int(t.tty.Fd()), unix.TIOCSPGRP, syscall.Getpgrp())
	t.lent = false
}

// suspend stops our own job until the user's shell continues it.
func suspend(stop syscall.Signal) {
	_ = syscall.Kill(0, stop)
	time.Sleep(50 * time.Millisecond) // the signal may reach another thread first
}

func (t *lentTerminal) close() {
	if t.lent {
		t.takeBack()
	}
	if t.tty != nil {
		_ = t.tty.Close()
	}
}
