package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/plugins/plugins/internal/atomicfile"
	"github.com/plugins/plugins/internal/textfile"
)

// Turn runs one turn of the workspace's own conversation, which outlives the
// process: skills of [ScopeConversation] that do leaves active are active in the
// next turn. The command line uses it. A person is taken to be asking, so this
// session also activates what only a person may start.
func (r *Registry) Turn(ctx context.Context, do func(*Session) error) error {
	if unlock, err := r.file.Lock(ctx, "skills", true); err == nil { // else the save fails too, with a warning
		defer unlock()
	}
	path := r.options.DB + "-skills.json"
	var saved []Activation
	text, err := textfile.Read(path, textfile.MaxManifest)
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.warn(fmt.Sprintf("no skill is active, as %s cannot be read: %s", path, err))
	}
	s := r.NewSession()
	s.person = true
	if err := s.Resume(ctx, saved); err != nil {
		return err
	}
	if err := do(s); err != nil {
		return err
	}
	s.EndTurn()
	if active := s.Active(); !slices.Equal(active, saved) {
		text, _ = json.Marshal(active) // plain data cannot fail
		r.unrecorded(atomicfile.Write(path, text, 0o600))
	}
	return nil
}
