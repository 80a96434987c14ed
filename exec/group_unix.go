//go:build unix

package exec

import (
	"errors"
	"fmt"
	"os"
	osexec "os/exec"
	"syscall"
)

// watchdogScript outlives this process just long enough to kill a tool's group.
// It is told the group's id, and then waits for a line that says the group is
// gone. If its input ends first, we were killed. No text of the user's reaches it.
const watchdogScript = `read -r group || exit; read -r gone || kill -s KILL -- "-$group"`

// group is a tool's process group.
type group struct {
	leader *os.Process
	id     int
	leash  *os.File // the watchdog's input
}

// startGroup starts cmd, by calling begin, as the leader of a new group.
func startGroup(cmd *osexec.Cmd, begin func() error) (*group, error) {
	leash, err := startWatchdog()
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := begin(); err != nil {
		_ = leash.Close()
		return nil, err
	}
	_, _ = fmt.Fprintln(leash, cmd.Process.Pid)
	return &group{leader: cmd.Process, id: cmd.Process.Pid, leash: leash}, nil
}

// startWatchdog uses sh because it starts in a fraction of a millisecond, and
// because a program that embeds this package cannot be made to re-run itself.
func startWatchdog() (leash *os.File, err error) {
	input, leash, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	watchdog := &osexec.Cmd{
		Path: "/bin/sh", Args: []string{"plugins-watchdog", "-c", watchdogScript}, Env: []string{}, Dir: "/", Stdin: input,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	// A system without sh still runs tools, unwatched.
	if err := watchdog.Start(); err == nil {
		go func() { _ = watchdog.Wait() }()
	}
	return leash, nil
}

// wait reaps the leader. With terminal set, it lends the group the terminal
// whenever the system stops the group for touching it.
func (g *group) wait(terminal bool) status {
	defer func() { _ = g.leader.Release() }()
	var tty lentTerminal
	defer tty.close()
	for {
		var ws syscall.WaitStatus
		_, err := syscall.Wait4(g.id, &ws, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return status{code: 1}
		case ws.Exited():
			return status{code: ws.ExitStatus(), hadTerminal: tty.lent}
		case ws.Signaled():
			return status{code: 128 + int(ws.Signal()), signal: ws.Signal(), hadTerminal: tty.lent}
		case ws.Stopped() && terminal:
			tty.resume(g.id, ws.StopSignal())
		}
	}
}

func (g *group) signal(signal syscall.Signal) {
	_ = syscall.Kill(-g.id, signal)
	_ = syscall.Kill(-g.id, syscall.SIGCONT) // a stopped process acts on nothing
}

func (g *group) alive() bool { return syscall.Kill(-g.id, 0) == nil }

// kill ends every process in the group and dismisses the watchdog.
func (g *group) kill() {
	_ = syscall.Kill(-g.id, syscall.SIGKILL)
	_, _ = fmt.Fprintln(g.leash)
	_ = g.leash.Close()
}
