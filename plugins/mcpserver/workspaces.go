package mcpserver

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/places"
	"github.com/plugins/plugins/plugins"
)

// keptWorkspaces is how many idle workspaces stay open beside the default one.
const keptWorkspaces = 8

// workspace is an open registry, with the servers that it has started.
type workspace struct {
	registry *plugins.Registry
	// users counts the requests that are working in it.
	users int
}

// workspaces opens the workspaces that agents move to. Each has its own catalog,
// config and trust.
type workspaces struct {
	options plugins.Options
	home    *workspace

	mu sync.Mutex
	// others has the most recently used last.
	others []*workspace
}

func openWorkspace(ctx context.Context, options plugins.Options) (*workspace, error) {
	reg, err := plugins.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return &workspace{registry: reg}, nil
}

// place is where a request works.
type place struct {
	*workspace
	// dir is the agent's own folder, or empty if it named none.
	dir string
	// leave ends the use of the registry.
	leave func()
}

// enter returns the workspace around a folder. A relative one starts from the
// default workspace.
func (w *workspaces) enter(ctx context.Context, cwd string) (place, error) {
	here := place{workspace: w.home, leave: func() {}}
	if cwd == "" {
		return here, nil
	}
	home := w.home.registry.Workspace()
	if !filepath.IsAbs(cwd) {
		cwd = filepath.Join(home, cwd)
	}
	dir, err := filepath.EvalSymlinks(cwd)
	if info, _ := os.Stat(dir); err != nil || info == nil || !info.IsDir() {
		return here, fault.New(fault.InvalidInput, "cwd: %.500q is not a folder", cwd)
	}
	here.dir = dir
	// The default workspace may have no marker of its own, as under -C.
	root, marked := places.Marked(dir)
	if !marked {
		root = dir
	}
	if root == home || inside(home, dir) && (!marked || !inside(home, root)) {
		return here, nil
	}
	other, err := w.acquire(ctx, root)
	if err != nil {
		return here, err
	}
	here.workspace, here.leave = other, func() { w.release(other) }
	return here, nil
}

func inside(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func (w *workspaces) acquire(ctx context.Context, root string) (*workspace, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var found *workspace
	if i := slices.IndexFunc(w.others, func(o *workspace) bool { return o.registry.Workspace() == root }); i >= 0 {
		found = w.others[i]
		w.others = slices.Delete(w.others, i, i+1)
	} else {
		options := w.options
		options.Dir = root
		var err error
		if found, err = openWorkspace(ctx, options); err != nil {
			return nil, err
		}
	}
	found.users++
	w.others = append(w.others, found)
	return found, nil
}

// release closes the workspace that has been idle longest, if too many are open.
func (w *workspaces) release(used *workspace) {
	w.mu.Lock()
	used.users--
	i := slices.IndexFunc(w.others, func(o *workspace) bool { return o.users == 0 })
	if i < 0 || len(w.others) <= keptWorkspaces {
		w.mu.Unlock()
		return
	}
	idle := w.others[i]
	w.others = slices.Delete(w.others, i, i+1)
	w.mu.Unlock()
	if err := idle.registry.Close(); err != nil {
		w.options.Warn(err.Error())
	}
}

// close is for when no request is left.
func (w *workspaces) close() error {
	err := w.home.registry.Close()
	for _, other := range w.others {
		err = errors.Join(err, other.registry.Close())
	}
	w.others = nil
	return err
}
