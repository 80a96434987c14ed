//go:build integration

package main

import (
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPackagesWithPython runs packages on a real interpreter. $EXAMPLES is the example workspace.
func TestPackagesWithPython(t *testing.T) {
	// A version manager's stand-in for python3 would not work with the scripts' home folder.
	python, err := osexec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		t.Fatal(err)
	}
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, "testdata/packages", func(env *testscript.Env) error {
		env.Setenv("EXAMPLES", examples)
		env.Setenv("PATH", filepath.Dir(strings.TrimSpace(string(python)))+string(os.PathListSeparator)+env.Getenv("PATH"))
		return nil
	})
}
