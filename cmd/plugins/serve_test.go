//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plugins/plugins/internal/mcptest"
	"github.com/plugins/plugins/internal/scratch"
)

// host is a box for tests that talk to a running server.
type host struct {
	testing.TB
	*scratch.Box
}

// newHost gives the user the servers, each a command line, and probes them.
func newHost(tb testing.TB, servers map[string][]string) *host {
	tb.Helper()
	h := &host{tb, scratch.New(tb)}
	definitions := make(map[string]any)
	for name, argv := range servers {
		definitions[name] = map[string]any{"command": argv[0], "args": argv[1:], "start_timeout": 120_000}
	}
	text, err := json.Marshal(map[string]any{"mcpServers": definitions})
	h.Check(err)
	h.configure("mcp.json", string(text))
	h.Run("scan", "--probe")
	return h
}

func (h *host) configure(file, text string) {
	dir := filepath.Join(h.Home, ".config", "plugins")
	h.Check(errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600)))
}

// start starts a server that ends with the test.
func (h *host) start(cmd *exec.Cmd) {
	h.Check(cmd.Start())
	h.Cleanup(func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() })
}

// peer is a server on stdio, with the least client that can talk to it.
type peer struct {
	*host
	cmd  *exec.Cmd
	in   io.WriteCloser
	out  *bufio.Reader
	sent int
}

func (h *host) dial(cmd *exec.Cmd) *peer {
	p := &peer{host: h, cmd: cmd}
	out, err := p.cmd.StdoutPipe()
	h.Check(err)
	p.out = bufio.NewReader(out)
	p.in, err = p.cmd.StdinPipe()
	h.Check(err)
	h.start(cmd)
	p.request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	_, err = io.WriteString(p.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n")
	h.Check(err)
	return p
}

// request returns the next line that is no notification.
func (p *peer) request(method, params string) string {
	p.sent++
	_, err := fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", p.sent, method, params)
	for err == nil {
		var line string
		if line, err = p.out.ReadString('\n'); err == nil && !strings.Contains(line, `"method":`) {
			return line
		}
	}
	p.Fatal(err)
	return ""
}

func TestServeLeavesNoProcess(t *testing.T) {
	for name, end := range map[string]func(*peer) error{
		"input ends": func(p *peer) error { return p.in.Close() },
		"terminated": func(p *peer) error { return p.cmd.Process.Signal(syscall.SIGTERM) },
		"killed":     func(p *peer) error { return p.cmd.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t, map[string][]string{"mock": {mcptest.Role, "-stubborn"}})
			p := h.dial(h.Command("serve"))
			answer := p.request("tools/call", `{"name":"call","arguments":{"name":"mock.pid"}}`)
			found := regexp.MustCompile(`"text":"(\d+)"`).FindStringSubmatch(answer)
			if found == nil {
				t.Fatal(answer)
			}
			// One call is still in flight. The answer to the ping shows that it has arrived.
			_, err := io.WriteString(p.in, `{"jsonrpc":"2.0","id":"nap","method":"tools/call","params":{"name":"call","arguments":{"name":"mock.sleep","arguments":{"ms":600000}}}}`+"\n")
			p.Check(err)
			p.request("ping", "{}")
			p.Check(end(p))
			if err := p.cmd.Wait(); err != nil && name != "killed" {
				t.Errorf("serve ended with %v", err)
			}
			pid, _ := strconv.Atoi(found[1])
			for deadline := time.Now().Add(30 * time.Second); running(pid); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("process %d is left", pid)
				}
			}
			if runs := h.SQL("SELECT plugin FROM runs"); runs != "mock.pid" {
				t.Errorf("the runs are %q", runs)
			}
		})
	}
}

// running is false for a zombie, which a container without an init never reaps.
func running(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

// serveHTTP starts a server on a free port, and returns its address and what it said before.
func (h *host) serveHTTP(env ...string) (address, said string) {
	cmd := h.Command("serve", "--http", "0")
	cmd.Env = slices.Concat(cmd.Env, env)
	stderr, err := cmd.StderrPipe()
	h.Check(err)
	h.start(cmd)
	for lines := bufio.NewScanner(stderr); lines.Scan(); said += lines.Text() + "\n" {
		if address, ok := strings.CutPrefix(lines.Text(), "Serving MCP at "); ok {
			return address, said
		}
	}
	h.Fatalf("serve ended: %s", said)
	return "", ""
}

func TestServeShowsOnlyATokenThatItMadeUp(t *testing.T) {
	h := newHost(t, nil)
	if address, said := h.serveHTTP(); !strings.HasPrefix(address, "http://127.0.0.1:") || !regexp.MustCompile(`^Bearer token: \w{26} `).MatchString(said) {
		t.Errorf("at %s it said %q", address, said)
	}
	if _, said := h.serveHTTP(tokenVariable + "=chosen"); said != "" {
		t.Errorf("it said %q", said)
	}
}
