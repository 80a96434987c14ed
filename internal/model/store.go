package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/plugins/plugins/internal/fault"
)

// Default is the model that is pulled when none is named.
const Default = "sentence-transformers/all-MiniLM-L6-v2"

// Variable is the environment variable whose value [Store.Open] takes.
const Variable = "PLUGINS_MODEL"

// The two ways of having no model that are no fault.
var (
	ErrOff  = fault.New(fault.ModelUnusable, "the model is switched off by %s=off", Variable)
	ErrNone = fault.New(fault.ModelUnusable, "no model has been pulled; run: plugins model pull")
)

const (
	indexFile = "index.json"
	// ownPrefix starts the name of all that is swept from the models' folder,
	// so that what a user puts there stays.
	ownPrefix = "hub-"
)

// Store keeps the user's pulled models and cached vectors. Any number of
// processes may share it.
type Store struct {
	// Dir is the product's cache folder. It need not exist.
	Dir string
}

// Pulled is a model that was fetched from the hub.
type Pulled struct {
	Name     string `json:"name"`
	Revision string `json:"revision"`
	ID       string `json:"id"`
	Folder   string `json:"folder"`
	Files    []file `json:"files"`
}

// Size is the number of bytes in the model's files.
func (p Pulled) Size() (size int64) {
	for _, f := range p.Files {
		size += f.Size
	}
	return size
}

func (s Store) models() string { return filepath.Join(s.Dir, "models") }

// Path is the folder of a pulled model.
func (s Store) Path(p Pulled) string { return filepath.Join(s.models(), p.Folder) }

// List returns the pulled models, the last one pulled first.
func (s Store) List() ([]Pulled, error) {
	var index []Pulled
	if err := readOptional(s.models(), indexFile, &index); err != nil {
		return nil, fault.New(fault.ModelUnusable, "the list of models in %s cannot be read: %w; run: plugins model pull", s.models(), err)
	}
	return index, nil
}

func find(index []Pulled, name string) int {
	return slices.IndexFunc(index, func(p Pulled) bool { return strings.EqualFold(p.Name, name) })
}

// Open opens the model that setting, the value of [Variable], selects: "off"
// ([ErrOff]), a pulled model's name, a folder, or "" for the last one pulled
// ([ErrNone] if there is none). It never downloads.
func (s Store) Open(setting string) (*Model, error) {
	if strings.EqualFold(setting, "off") {
		return nil, ErrOff
	}
	m, err := s.open(setting)
	if errors.Is(err, os.ErrNotExist) {
		// A pull may have replaced the folder since the index was read.
		return s.open(setting)
	}
	return m, err
}

func (s Store) open(setting string) (*Model, error) {
	index, listErr := s.List()
	if setting == "" {
		if len(index) == 0 {
			return nil, cmp.Or(listErr, ErrNone)
		}
		setting = index[0].Name
	}
	// Names come first, so that a workspace cannot shadow one with a folder.
	if i := find(index, setting); i >= 0 {
		return open(s.Path(index[i]), index[i].Name)
	}
	if info, err := os.Stat(setting); err == nil && info.IsDir() {
		dir, err := filepath.Abs(setting)
		if err != nil {
			return nil, err
		}
		return Open(dir)
	}
	if IsName(setting) {
		return nil, cmp.Or(listErr, fault.New(fault.ModelUnusable,
			"%s names %s, which is not a folder and has not been pulled; run: plugins model pull %[2]s", Variable, setting))
	}
	return nil, fault.New(fault.ModelUnusable, "%s is %q, which is not a folder; set it to a model's folder, a name on the hub, or off", Variable, setting)
}

// Verify reads all of a pulled model and compares it with the hub's checksums.
// A folder of the user's has none. Either kind must also embed a text.
func (s Store) Verify(ctx context.Context, m *Model) error {
	index, _ := s.List() // no pulled model opens without it
	if i := slices.IndexFunc(index, func(p Pulled) bool { return s.Path(p) == m.dir }); i >= 0 {
		if err := s.check(index[i]); err != nil {
			return m.explain(err)
		}
	}
	_, err := m.Embed(ctx, []string{"a trial"}, Query)
	return err
}

func (s Store) check(p Pulled) error {
	for _, f := range p.Files {
		if err := f.check(s.Path(p)); err != nil {
			return err
		}
	}
	return nil
}

func damaged(name string, err error) error {
	return fault.New(fault.ModelUnusable, "the model %s is damaged: %w; run: plugins model pull %[1]s", name, err)
}

// Remove deletes the pulled model of that name with its cached vectors, or if
// name is "", every pulled model and all cached vectors. It returns what it removed.
func (s Store) Remove(ctx context.Context, name string) (removed []Pulled, err error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	index, err := s.List()
	if name == "" {
		return index, errors.Join(s.commit([]Pulled{}), os.RemoveAll(s.vectors()))
	}
	i := find(index, name)
	if i < 0 {
		return nil, cmp.Or(err, fault.New(fault.ModelUnusable, "the model %s has not been pulled; see: plugins model status", name))
	}
	removed = []Pulled{index[i]}
	return removed, s.commit(slices.Delete(index, i, i+1))
}

// lock waits until no other pull or removal is under way.
func (s Store) lock(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.models(), "lock"))
	if err = os.MkdirAll(s.models(), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("cannot write the cache (%w); allow it, or set XDG_CACHE_HOME to another folder", err)
	}
	return func() { _ = lock.Close() }, err
}

// commit replaces the index, which is the one step that readers see, and then
// deletes what the old one alone referred to. The caller holds the lock.
func (s Store) commit(index []Pulled) error {
	before, _ := s.List() // a damaged index is being replaced
	data, err := json.MarshalIndent(index, "", "  ")
	if err != nil {
		return err
	}
	draft := filepath.Join(s.models(), ownPrefix+indexFile)
	if err := writeFile(draft, bytes.NewReader(data)); err != nil {
		return err
	}
	if err := os.Rename(draft, filepath.Join(s.models(), indexFile)); err != nil {
		return err
	}
	for _, old := range before {
		if !slices.ContainsFunc(index, func(p Pulled) bool { return p.ID == old.ID }) {
			_ = os.Remove(s.vectorFile(old.ID)) // there may be none
		}
	}
	return s.sweep(index)
}

// sweep deletes the folders of replaced models and of pulls that did not finish.
func (s Store) sweep(index []Pulled) error {
	entries, err := os.ReadDir(s.models())
	for _, entry := range entries {
		used := slices.ContainsFunc(index, func(p Pulled) bool { return p.Folder == entry.Name() })
		if !used && strings.HasPrefix(entry.Name(), ownPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.models(), entry.Name())))
		}
	}
	return err
}
