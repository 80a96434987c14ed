package plugins

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/fault"
)

// findToRun is [Registry.find] for tools that are about to run. For a name that
// is unknown it turns to the packages: their other names for a tool, a module
// that is yet to be imported, or a lock or a manifest that explains the loss.
func (r *Registry) findToRun(ctx context.Context, via string, names []string) (*state, []*db.Entry, error) {
	st, entries, missed := r.findOrProbe(ctx, via, names)
	if fault.Code(missed) != fault.ToolNotFound && (missed != nil || !slices.ContainsFunc(entries, isModule)) {
		return st, entries, missed
	}
	if err := r.lostFromLock(ctx, names); err != nil {
		return nil, nil, err
	}
	var all []*db.Entry
	load := func(tx *db.Tx) (err error) {
		all, err = tx.All(st.outlook)
		return err
	}
	if err := st.store.Read(ctx, load); err != nil {
		return nil, nil, err
	}
	// To name a tool is like typing its path, unless an agent does it.
	if modules := modulesBehind(all, names); len(modules) > 0 && (via == "exec" || via == "call" || via == "serve" && st.config.Trusted) {
		err := r.importModules(ctx, modules)
		if err == nil {
			err = r.rescan(ctx, st)
		}
		if err == nil {
			err = st.store.Read(ctx, load)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = ownName(all, name)
	}
	st, entries, err := r.find(ctx, names...)
	if fault.Code(err) == fault.ToolNotFound {
		for _, e := range all {
			if slices.ContainsFunc(names, func(name string) bool { return hides(e, name) }) {
				err = fault.New(e.Diagnostic.Type, "%s: %s", e.Diagnostic.Path, e.Diagnostic.Reason)
			}
		}
	}
	return st, entries, err
}

// isModule reports whether an entry stands for a Python module whose tools are not known.
func isModule(e *db.Entry) bool {
	return e.Launch.Protocol == db.ProtocolPython && e.Launch.Member == ""
}

// modulesBehind returns the unimported modules of the plugins that the names start with.
func modulesBehind(all []*db.Entry, names []string) []*db.Entry {
	return slices.DeleteFunc(pythonModules(all), func(e *db.Entry) bool {
		return !isModule(e) || !slices.ContainsFunc(names, func(name string) bool {
			return name == e.ID || strings.HasPrefix(name, e.Group+".") || strings.HasPrefix(name, "plugin__"+squeeze(e.Group)+"__")
		})
	})
}

// hides reports whether e is a broken package or module that may be where a
// name should have come from.
func hides(e *db.Entry, name string) bool {
	if e.Status != db.StatusUnavailable || e.Source != db.SourceAKA && e.Source != db.SourceAgentPark {
		return false
	}
	return e.Group == "" && strings.HasPrefix(name, path.Base(e.Name)+".") || isModule(e) && strings.HasPrefix(name, e.Group+".")
}

// ownName returns the catalog's name for what a package's instructions may call
// by the name that its first host gives it, if that fits one entry alone.
func ownName(all []*db.Entry, name string) string {
	var fitting []string
	for _, e := range all {
		if e.Name == name || e.ID == name {
			return name
		} else if nativeName(e) == name {
			fitting = append(fitting, e.Name)
		}
	}
	if len(fitting) == 1 {
		return fitting[0]
	}
	return name
}

func nativeName(e *db.Entry) string {
	local := strings.TrimPrefix(e.Name, e.Group+".")
	switch {
	case e.Launch.Protocol == db.ProtocolPython:
		return "plugin__" + squeeze(e.Group) + "__" + squeeze(e.Launch.Member)
	case e.Launch.Protocol == db.ProtocolSkillScript:
		return "skill__" + squeeze(path.Base(path.Dir(e.Path))) + "__" + squeeze(e.Launch.Member)
	case e.Kind == db.KindSkill:
		return local
	}
	return e.Name
}

// squeeze turns each run of what a function's name cannot hold into one underscore.
func squeeze(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}), "_")
}
