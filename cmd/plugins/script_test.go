package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	runner "github.com/plugins/plugins/exec"
)

var update = flag.Bool("update", false, "rewrite golden files and generated docs")

// programs are on the scripts' PATH. Other test files add theirs in init.
var programs = map[string]func(){"plugins": main}

// scriptCommands are the scripts' own commands, which other test files add to likewise.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": checkJSON}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// runScripts runs each script in $WORK/project, with $WORK/home as the home folder.
func runScripts(t *testing.T, dir string, setups ...func(*testscript.Env) error) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the scripts' tools are written in sh")
	}
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		Cmds:                scriptCommands,
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("PLUGINS_MODEL", "off")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Cd = filepath.Join(env.WorkDir, "project")
			err := errors.Join(os.MkdirAll(filepath.Join(env.Cd, ".plugins"), 0o777), os.MkdirAll(env.Getenv("HOME"), 0o777))
			for _, setup := range setups {
				err = errors.Join(err, setup(env))
			}
			return err
		},
		Condition: func(condition string) (bool, error) {
			if condition == "sandbox" {
				return runner.CanSandbox() == nil, nil
			}
			return false, fmt.Errorf("unknown condition %q", condition)
		},
	})
}

// exits CODE PROGRAM ARGS... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH WANT... checks values in the JSON on stdout. A path is keys and
// indexes between dots, or # for a length. A string is compared without quotes.
func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	for ; len(args) >= 2; args = args[2:] {
		value := document
		for step := range strings.SplitSeq(args[0], ".") {
			var found bool
			if value, found = descend(value, step); !found {
				ts.Fatalf("%s: there is no %q", args[0], step)
			}
		}
		got, isString := value.(string)
		if !isString {
			text, _ := json.Marshal(value)
			got = string(text)
		}
		if (got == args[1]) == negated {
			ts.Fatalf("%s is %s; compared with %s", args[0], got, args[1])
		}
	}
	if len(args) > 0 {
		ts.Fatalf("usage: json PATH WANT...")
	}
}

func descend(value any, step string) (any, bool) {
	switch value := value.(type) {
	case map[string]any:
		field, ok := value[step]
		return field, ok
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i < len(value) {
			return value[i], true
		}
		return len(value), step == "#"
	}
	return nil, false
}
