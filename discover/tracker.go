package discover

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/plugins/plugins/internal/textfile"
)

// pace says which checks repeat a look.
type pace bool

const (
	// quick looks are repeated before every route. They are for what can add or
	// remove a tool: a folder of tools, a manifest, a config file.
	quick pace = true
	// lazy looks are repeated by a scan, and for a tool about to be offered. They
	// are for what comes once for each tool.
	lazy pace = false
)

var errBinary = errors.New("not a text file")

// tracker is a scan's only view of the machine. It notes every look, so that a
// later check can tell whether the answer still holds. It is safe for concurrent use.
type tracker struct {
	environment func(string) string
	mu          sync.Mutex
	looks       map[question]look
}

func newTracker(environment func(string) string) *tracker {
	return &tracker{environment: environment, looks: map[question]look{}}
}

// note keeps the first answer to a question: if a later one differs, the file
// changed under the scan, and the next check should say so.
func (t *tracker) note(l look) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if first, ok := t.looks[l.question]; ok {
		first.pace = first.pace || l.pace
		l = first
	}
	t.looks[l.question] = l
}

// getenv returns a variable of the environment.
func (t *tracker) getenv(name string) string {
	value := t.environment(name)
	t.note(look{question{askVariable, name, ""}, quick, 0, sum(value)})
	return value
}

// kind is what lies at a path, with links followed.
type kind byte

const (
	kindNone kind = iota // also a pipe, a device, a dangling link or a loop of links
	kindFile
	kindProgram // a file with an execute bit
	kindFolder
)

func (k kind) isFile() bool { return k == kindFile || k == kindProgram }

func kindAt(path string) kind {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return kindNone
	case info.IsDir():
		return kindFolder
	case !info.Mode().IsRegular():
		return kindNone
	case info.Mode()&0o111 != 0 || runtime.GOOS == "windows":
		return kindProgram
	}
	return kindFile
}

// kind says what lies at path. It does not watch the content.
func (t *tracker) kind(path string, p pace) kind {
	k := kindAt(path)
	t.note(look{question{askKind, path, ""}, p, 0, uint64(k)})
	return k
}

func (t *tracker) isFolder(path string) bool { return t.kind(path, quick) == kindFolder }
func (t *tracker) isFile(path string) bool   { return t.kind(path, quick).isFile() }

// onPath reports whether PATH holds a program. It watches the answer and not the
// variable, which differs from one shell to the next.
func (t *tracker) onPath(program string) bool {
	found := findProgram(program, t.environment("PATH"))
	t.note(look{question{askProgram, program, ""}, quick, 0, found})
	return found != 0
}

func findProgram(program, path string) uint64 {
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	for _, dir := range filepath.SplitList(path) {
		if filepath.IsAbs(dir) && kindAt(filepath.Join(dir, program)) == kindProgram {
			return 1
		}
	}
	return 0
}

// touch watches a file that the caller reads by other means, afterwards.
func (t *tracker) touch(path string, p pace) {
	t.note(look{question{askFile, path, ""}, p, stampAt(path, time.Now()), 0})
}

// read returns a text file's content, in UTF-8 and with LF line ends.
func (t *tracker) read(path string, limit int64, p pace) (string, error) {
	t.touch(path, p)
	data, err := readText(path, limit)
	return string(data), err
}

// head returns the first few bytes of a file's text, however large it is.
func (t *tracker) head(path string) (string, error) {
	t.touch(path, lazy)
	file, err := textfile.Open(path, math.MaxInt64)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(textfile.Decode(io.LimitReader(file, 16)))
	return string(start), err
}

func readText(path string, limit int64) ([]byte, error) {
	data, err := textfile.Read(path, limit)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		if mostlyBinary(data) {
			return nil, errBinary
		}
		data = bytes.ReplaceAll(data, []byte{0}, nil) // a stray one must not hide a tool
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return data, nil
}

// mostlyBinary reports whether over a tenth of a file's start is not text.
func mostlyBinary(data []byte) bool {
	start, odd := data[:min(len(data), 512)], 0
	for _, r := range string(start) {
		if r < '\t' || r == utf8.RuneError {
			odd++
		}
	}
	return odd*10 > len(start)
}

// absent reports whether err says that there is nothing to read: no such file, a
// pipe, or a link that leads nowhere. These are passed over without a word.
func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, textfile.ErrNotRegular) ||
		errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// child is a file or folder in a listing. Links are followed.
type child struct {
	name, path   string
	folder, link bool
}

// list returns a folder's files and folders, sorted by name. A folder that is
// [absent] is empty. If any names are given, it returns only these and the
// subfolders that are not hidden, and other files may come and go unnoticed.
func (t *tracker) list(dir string, p pace, only ...string) ([]child, error) {
	stamp := stampAt(dir, time.Now())
	filter := strings.Join(only, "/")
	children, links, err := readFolder(dir, filter)
	t.note(look{question{askFolder, dir, filter}, p, stamp, listingSum(children, err)})
	// A link's target can come or go while the folder stays as it is.
	for _, link := range links {
		if t.kind(link, lazy) == kindNone {
			t.kind(link, quick)
		}
	}
	return children, err
}

// hasten makes an earlier lazy listing a quick one.
func (t *tracker) hasten(dir string, only ...string) {
	t.note(look{question: question{askFolder, dir, strings.Join(only, "/")}, pace: quick})
}

func readFolder(dir, filter string) (children []child, links []string, err error) {
	entries, err := os.ReadDir(dir)
	if absent(err) {
		return nil, nil, nil
	}
	for _, entry := range entries {
		c := child{name: entry.Name(), folder: entry.IsDir(), link: entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0}
		if filter != "" && (!c.folder || hidden(c.name)) && !passes(filter, c.name) {
			continue
		}
		c.path = filepath.Join(dir, c.name)
		present := c.folder || entry.Type().IsRegular()
		if c.link {
			links = append(links, c.path)
			k := kindAt(c.path)
			present, c.folder = k != kindNone, k == kindFolder
		}
		if present {
			children = append(children, c)
		}
	}
	return children, links, err
}

func passes(filter, name string) bool {
	if filter == landmarks {
		return isLandmark(name)
	}
	return strings.Contains("/"+filter+"/", "/"+name+"/")
}

func listingSum(children []child, err error) uint64 {
	var names strings.Builder
	for _, c := range children {
		names.WriteString(c.name)
		if c.folder {
			names.WriteByte('/')
		}
		names.WriteByte(0)
	}
	if err != nil {
		names.WriteString(err.Error())
	}
	return sum(names.String())
}

// resolve returns path with its links followed, or as it is if that fails. The
// caller watches the file, whose stamp tells it from any other.
func (*tracker) resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }
