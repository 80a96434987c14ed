package discover

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// AKAState is the workspace's folder for the lock and the call log.
const AKAState = ".atrex_plugins"

// Fingerprint returns the SHA-256 by which AKA locks a plugin: over its code,
// schemas, instructions, resources and skills. If files is not nil, it gets each
// file's own digest, by absolute path.
func (p *AKAPlugin) Fingerprint(ctx context.Context, files map[string]string) (string, error) {
	f := fingerprinter{ctx: ctx, files: files}
	sum := sha256.New()
	// Python orders paths part by part.
	byParts := func(a, b string) int {
		return slices.Compare(strings.Split(a, string(filepath.Separator)), strings.Split(b, string(filepath.Separator)))
	}
	for _, file := range slices.Compact(slices.SortedFunc(slices.Values(p.files), byParts)) {
		f.file(sum, p.Root, file)
	}
	write := func(texts ...string) { sum.Write([]byte(strings.Join(texts, ""))) }
	write(f.tree(p.Root))
	for _, name := range slices.Sorted(maps.Keys(p.resources)) {
		write(name, p.resources[name], f.tree(p.resources[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(p.skillDirs)) {
		write(name, f.tree(p.skillDirs[name]))
	}
	return hex.EncodeToString(sum.Sum(nil)), f.err
}

// fingerprinter keeps its first error, after which it reads nothing more.
type fingerprinter struct {
	ctx   context.Context
	files map[string]string
	err   error
}

func (f *fingerprinter) tree(root string) string {
	sum := sha256.New()
	switch info, err := os.Stat(root); {
	case err != nil:
		return "missing"
	case info.IsDir():
		f.folder(sum, root, root)
	default:
		f.content(sum, root)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// folder takes files before subfolders, and follows links to files only.
func (f *fingerprinter) folder(sum hash.Hash, root, dir string) {
	if f.err != nil {
		return
	}
	var members []os.DirEntry
	members, f.err = os.ReadDir(dir)
	var folders []string
	for _, member := range members {
		name := member.Name()
		switch {
		case name == ".git", strings.HasSuffix(name, ".pyc") && !member.IsDir(), strings.HasSuffix(name, ".pyo") && !member.IsDir():
		case !member.IsDir():
			f.file(sum, root, filepath.Join(dir, name))
		// A resource may be the whole workspace, in which the lock itself lies.
		case name != "__pycache__" && name != ".pytest_cache" && name != AKAState:
			folders = append(folders, filepath.Join(dir, name))
		}
	}
	for _, folder := range folders {
		f.folder(sum, root, folder)
	}
}

func (f *fingerprinter) file(sum hash.Hash, root, path string) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		name, _ := filepath.Rel(root, path) // both are absolute
		sum.Write([]byte(name))
		f.content(sum, path)
	}
}

func (f *fingerprinter) content(sum io.Writer, path string) {
	if f.err == nil {
		f.err = f.ctx.Err()
	}
	// A pipe or a device may never end.
	info, err := os.Stat(path)
	if f.err != nil || errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if f.err = err; err != nil {
		return
	}
	defer file.Close()
	if f.files != nil {
		own := sha256.New()
		sum = io.MultiWriter(sum, own)
		defer func() { f.files[path] = hex.EncodeToString(own.Sum(nil)) }()
	}
	_, f.err = io.Copy(sum, io.LimitReader(file, info.Size()))
}
