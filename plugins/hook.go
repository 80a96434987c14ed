package plugins

import (
	"cmp"
	"context"

	"github.com/plugins/plugins/internal/hook"
)

// HookReply is the answer to a client's event.
type HookReply struct {
	// Text is for the client, in the form that it reads. It is often empty.
	Text string
	// ScanDue is true if the model has yet to read the catalog, which a hook does
	// not wait for. [Registry.Scan] has it do so.
	ScanDue bool
}

// Hook answers one event from the hooks of a client: claude, codex, cursor,
// gemini or vscode. For a prompt it hints at the tools that fit with confidence.
// After a call of a known tool it records the outcome.
//
// Unless options name the workspace, it is that of the event's working folder. An
// event that concerns no tool does not open the database.
func Hook(ctx context.Context, client string, event []byte, options Options) (reply HookReply, err error) {
	e, err := hook.Parse(client, event)
	if err != nil {
		return reply, err
	}
	request := hook.Request(e.Prompt)
	seen := sightings(e.Calls, options.getenv("HOME"))
	if request == "" && len(seen) == 0 {
		return reply, nil
	}
	options.Dir = cmp.Or(options.Dir, e.Workspace())
	r, err := Open(ctx, options)
	if err != nil {
		return reply, err
	}
	defer r.Close()
	if request == "" {
		return reply, r.observe(ctx, seen)
	}
	reply, err = r.hint(ctx, request, e.Dir)
	if reply.Text != "" {
		reply.Text = e.Reply(reply.Text)
	}
	return reply, err
}
