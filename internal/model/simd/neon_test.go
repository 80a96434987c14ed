//go:build integration && linux && amd64

package simd

import (
	"os"
	"os/exec"
	"testing"
)

// TestNEON runs this package's tests on an emulated arm64 processor.
func TestNEON(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "test", "-exec", "qemu-aarch64", ".")
	cmd.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
