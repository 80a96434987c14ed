//go:build integration

package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestRealServers(t *testing.T) {
	tools := os.Getenv("PLUGINS_TEST_MCP")
	if tools == "" {
		t.Fatal("PLUGINS_TEST_MCP is not set; see .ci/setup.d/mcp.sh")
	}
	nodeBin := filepath.Join(tools, "node", "node_modules", ".bin")
	addresses := make(map[string]string)
	for _, transport := range []string{"streamableHttp", "sse"} {
		addresses[transport] = listenWith(t, filepath.Join(nodeBin, "mcp-server-everything"), transport)
	}
	runScripts(t, "testdata/servers", func(env *testscript.Env) error {
		env.Setenv("PATH", strings.Join([]string{env.Getenv("PATH"), nodeBin, filepath.Join(tools, "venv", "bin")}, string(os.PathListSeparator)))
		for transport, address := range addresses {
			env.Setenv("EVERYTHING_"+transport, "http://"+address)
		}
		return nil
	})
}

// listenWith starts a server on a free $PORT, and returns its address on loopback.
func listenWith(t *testing.T, argv ...string) string {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	_ = free.Close()
	server := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "PORT=" + port}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			_ = conn.Close()
			return address
		} else if time.Now().After(deadline) {
			t.Fatalf("%s never listened: %v", argv, err)
		}
	}
}
