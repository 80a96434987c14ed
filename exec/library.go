package exec

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/fault"
)

// buildTimeout allows for compiling the standard library into an empty cache.
const buildTimeout = 5 * time.Minute

// To a library tool this process is one run, and each call is its next step.
var (
	libraryRun  = sync.OnceValue(rand.Text)
	libraryStep atomic.Int64
)

// callLibrary follows hmm's contract: the arguments on stdin, and whatever the
// tool prints as its result.
func callLibrary(ctx context.Context, call Call) Outcome {
	var stdout Capture
	var stderr tail
	c := call.command()
	c.stdin, c.stdout, c.stderr = bytes.NewReader(call.Input), tee(&stdout, call.Stdout), tee(&stderr, call.Stderr)
	c.env = append(c.env, "HMM_RUN_ID="+libraryRun(), "HMM_CALL_ID="+rand.Text(), "HMM_STEP="+strconv.FormatInt(libraryStep.Add(1), 10))
	outcome := runProcess(ctx, c)
	if outcome.Err != nil {
		if said := strings.TrimSpace(stderr.String()); said != "" {
			outcome.Err = fmt.Errorf("%w: %s", outcome.Err, said)
		}
		return outcome
	}
	if outcome.Result = stdout.Bytes(); !json.Valid(outcome.Result) {
		outcome.Result, _ = json.Marshal(string(stdout.Bytes())) // a string cannot fail
	}
	return outcome
}

func tee(w, also io.Writer) io.Writer {
	if also == nil {
		return w
	}
	return io.MultiWriter(w, also)
}

// Build compiles a Go tool whose binary is missing, and does nothing for any other.
func Build(ctx context.Context, launch db.Launch, env []string) error {
	if launch.GoSource == "" {
		return nil
	}
	binary := launch.Argv[0]
	if _, err := os.Stat(binary); err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, buildTimeout, fault.New(fault.ToolTimeout, "timed out after %s", buildTimeout))
	defer cancel()
	// Two first calls may build at once, and neither must run half a binary.
	partial := binary + "." + rand.Text()
	defer os.Remove(partial)
	var output tail
	err := runProcess(ctx, command{
		argv:   []string{"go", "build", "-buildvcs=false", "-o", partial, filepath.Base(launch.GoSource)},
		dir:    filepath.Dir(launch.GoSource),
		env:    slices.Concat(env, []string{"GOWORK=off", "GOFLAGS=", "GOOS=", "GOARCH=", "CGO_ENABLED=0"}),
		stdout: &output, stderr: &output,
	}).Err
	if err == nil {
		err = os.Rename(partial, binary)
	}
	if err == nil || fault.Code(err) == fault.Interrupted {
		return err
	}
	return fault.New(fault.StartFailed, "go build: %w\n%s", err, strings.TrimSpace(output.String()))
}
