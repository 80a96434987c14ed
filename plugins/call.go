package plugins

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/plugins/plugins/internal/fault"
)

// CallOptions configure [Registry.Call]. They mean the same as in [ExecOptions].
type CallOptions struct {
	Timeout        time.Duration
	Route, Request string
	Sandbox        *Sandbox
	// Stderr gets the tool's diagnostics. Nil discards them.
	Stderr io.Writer
}

// Call runs a tool that takes JSON and returns its result. The input is checked
// against the tool's schema first. Unlike [Registry.Exec], it returns a tool's
// failure as an error, whose [ErrorCode] says what kind it was.
func (r *Registry) Call(ctx context.Context, name string, input json.RawMessage, options CallOptions) (json.RawMessage, error) {
	job, entries, err := r.newJob(ctx, "call", []string{name}, ExecOptions{
		Input: input, Timeout: options.Timeout, Route: options.Route, Request: options.Request, Sandbox: options.Sandbox,
		Stderr: options.Stderr,
	})
	if err != nil {
		return nil, err
	}
	e := entries[0]
	call, err := job.prepare(ctx, e)
	if err != nil {
		return nil, err
	}
	if !takesJSON(e) {
		return nil, fault.New(fault.ToolNotFound, "%s does not take JSON; use: plugins exec %s", e.Name, e.Name)
	}
	outcome := job.run(ctx, e, call)
	if outcome.Err != nil {
		return nil, fmt.Errorf("%s: %w", e.Name, outcome.Err)
	}
	return outcome.Result, nil
}
