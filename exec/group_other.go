//go:build !unix

package exec

import (
	"os"
	osexec "os/exec"
	"syscall"
)

// group is the tool's own process alone: this system has no process groups.
type group struct{ leader *os.Process }

func startGroup(cmd *osexec.Cmd, begin func() error) (*group, error) {
	if err := begin(); err != nil {
		return nil, err
	}
	return &group{cmd.Process}, nil
}

func (g *group) wait(bool) status {
	state, err := g.leader.Wait()
	if err != nil {
		return status{code: 1}
	}
	return status{code: state.ExitCode()}
}

func (g *group) signal(syscall.Signal) { g.kill() }
func (g *group) alive() bool           { return false }
func (g *group) kill()                 { _ = g.leader.Kill() }
