package plugins

import (
	"context"
	"path/filepath"

	"github.com/plugins/plugins/internal/hook"
	"github.com/plugins/plugins/internal/places"
)

// Hook answers one event from the hooks of a client: claude, codex, cursor,
// gemini or vscode. For a prompt it returns a hint, in the form that the client
// reads, if some tool fits with confidence. After a call of a known tool it
// records the outcome. The reply is otherwise empty.
//
// Unless options name the workspace, it is that of the event's working folder. An
// event that concerns no tool does not open the database.
func Hook(ctx context.Context, client string, event []byte, options Options) (reply string, err error) {
	e, err := hook.Parse(client, event)
	if err != nil {
		return "", err
	}
	seen := sightings(e.Calls, places.Lookup(options.Env)("HOME"))
	if len(seen) == 0 {
		return "", nil
	}
	if options.Dir == "" && e.Dir != "" {
		if options.Dir, err = filepath.EvalSymlinks(e.Dir); err != nil {
			return "", err
		}
		options.Dir = places.Workspace(options.Dir)
	}
	r, err := Open(ctx, options)
	if err != nil {
		return "", err
	}
	defer r.Close()
	return "", r.observe(ctx, seen)
}
