package discover

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/textfile"
)

const (
	defaultResourceChars = 20_000
	maxResourceChars     = 100_000
	// maxIndexed keeps an index small enough for a prompt.
	maxIndexed   = 500
	titleChars   = 80
	summaryChars = 240
	// headChars is read to find a title, which may follow a header.
	headChars = 2000
)

// resourceFolders are in the order of the index: what is meant to be read comes first.
var resourceFolders = [...]struct{ name, kind string }{
	{"references", "reference"}, {"scripts", "script"}, {"agents", "agent_config"}, {"assets", "asset"},
}

// Resource describes a file that comes with a skill.
type Resource struct {
	Type string `json:"type" jsonschema:"enum=reference,enum=script,enum=agent_config,enum=asset"`
	// Path is relative to the skill's folder, with slashes.
	Path      string `json:"path"`
	Title     string `json:"title"`
	SizeBytes int64  `json:"size_bytes"`
	// Summary is how a reference or an agent config begins.
	Summary string `json:"summary"`
}

// ResourceText is a resource and the start of its text.
type ResourceText struct {
	Resource Resource `json:"resource"`
	Content  string   `json:"content"`
	// Truncated is true if the file has more than MaxChars characters.
	Truncated bool `json:"truncated"`
	MaxChars  int  `json:"max_chars"`
}

// Resources indexes the files under a skill's resource folders. It leaves out
// those that [ReadResource] would refuse; more is true if it stopped at its limit.
func Resources(dir string) (index []Resource, more bool, err error) {
	root, err := openSkill(dir)
	if err != nil {
		return nil, false, err
	}
	defer root.Close()
	index = []Resource{}
	for _, folder := range resourceFolders {
		// A folder that is absent or cannot be read has no resources.
		_ = fs.WalkDir(root.FS(), folder.name, func(name string, d fs.DirEntry, _ error) error {
			if d == nil || d.IsDir() && hiddenResource(d.Name()) {
				return fs.SkipDir
			}
			if resource, _, err := readResource(root, name, 0); err == nil {
				if more = len(index) == maxIndexed; more {
					return fs.SkipAll
				}
				index = append(index, resource)
			}
			return nil
		})
	}
	return index, more, nil
}

// ReadResource returns up to maxChars characters of a text file under a skill's
// resource folders: 20,000 if maxChars is not positive, and never over 100,000.
func ReadResource(dir, name string, maxChars int) (*ResourceText, error) {
	maxChars = min(cmp.Or(max(maxChars, 0), defaultResourceChars), maxResourceChars)
	root, err := openSkill(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	resource, text, err := readResource(root, strings.ReplaceAll(name, `\`, "/"), maxChars+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.InvalidInput, "the skill has no resource %.200q", name)
	case err != nil:
		return nil, err
	case strings.ContainsRune(text, 0):
		return nil, fault.New(fault.InvalidInput, "%s is not text; the file is %s", name, filepath.Join(dir, name))
	}
	content := firstChars(text, maxChars)
	return &ResourceText{Resource: resource, Content: content, Truncated: content != text, MaxChars: maxChars}, nil
}

func openSkill(dir string) (*os.Root, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// hiddenResource also covers what package managers and Python leave behind.
func hiddenResource(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__pycache__"
}

// readResource describes a resource, and returns at least its first chars characters.
func readResource(root *os.Root, name string, chars int) (resource Resource, text string, err error) {
	kind, target, err := resolveResource(root, name)
	if err != nil {
		return resource, "", err
	}
	info, err := root.Stat(target)
	if err != nil {
		return resource, "", err
	} else if !info.Mode().IsRegular() {
		return resource, "", fault.New(fault.InvalidInput, "%s is %w", name, textfile.ErrNotRegular)
	}
	resource = Resource{Type: kind, Path: path.Clean(name), Title: path.Base(name), SizeBytes: info.Size()}
	prose := kind == "reference" || kind == "agent_config"
	if !prose && chars == 0 {
		return resource, "", nil
	}
	file, err := root.Open(target)
	if err != nil {
		return resource, "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(textfile.Decode(file), int64(utf8.UTFMax*max(chars, headChars))))
	if text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)); prose && !strings.ContainsRune(text, 0) {
		resource.outline(firstChars(text, headChars))
	}
	return resource, text, err
}

// resolveResource returns a resource's type, and where in root its links lead.
// The root is what keeps a read inside, should a link change after this look.
func resolveResource(root *os.Root, name string) (kind, target string, err error) {
	parts := strings.Split(name, "/")
	for _, folder := range resourceFolders {
		if folder.name == parts[0] {
			kind = folder.kind
		}
	}
	refuse := func(why string) (string, string, error) {
		return "", "", fault.New(fault.Denied, "cannot read %.200q: %s", name, why)
	}
	switch {
	case path.IsAbs(name) || filepath.IsAbs(name):
		return refuse("expected a path relative to the skill")
	case slices.Contains(parts, "..") || slices.Contains(parts, "."):
		return refuse("expected a path without . or ..")
	case slices.ContainsFunc(parts, hiddenResource):
		return refuse("hidden files are not resources")
	case kind == "":
		return refuse("expected a path under references/, scripts/, assets/ or agents/")
	}
	if target, err = filepath.EvalSymlinks(filepath.Join(root.Name(), name)); err != nil {
		return "", "", fs.ErrNotExist
	}
	if target, err = filepath.Rel(root.Name(), target); err != nil || !filepath.IsLocal(target) {
		return refuse("it is a link out of the skill")
	} else if slices.ContainsFunc(strings.Split(filepath.ToSlash(target), "/"), hiddenResource) {
		return refuse("it is a link to a hidden file")
	}
	return kind, target, nil
}

// outline takes the title from the first line, or the first after a YAML header.
func (r *Resource) outline(head string) {
	head = strings.TrimSpace(head)
	if _, body, closed := strings.Cut(head, "\n---\n"); closed && strings.HasPrefix(head, "---\n") {
		head = strings.TrimSpace(body)
	}
	line, _, _ := strings.Cut(head, "\n")
	if line = strings.TrimSpace(strings.TrimLeft(line, "#")); len(line) > 1 { // more than a JSON file's bracket
		r.Title = firstChars(line, titleChars)
	}
	text := strings.Join(strings.Fields(head), " ")
	if r.Summary = firstChars(text, summaryChars); r.Summary != text {
		r.Summary += "..."
	}
}

func firstChars(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}
