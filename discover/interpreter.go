package discover

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

type language int

const (
	otherLanguage language = iota
	python
	javascript // and TypeScript
	shell
)

func languageOfExtension(name string) language {
	switch strings.ToLower(path.Ext(name)) {
	case ".py":
		return python
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts":
		return javascript
	case ".sh", ".bash", ".zsh":
		return shell
	}
	return otherLanguage
}

func languageOfProgram(program string) language {
	switch strings.TrimRight(path.Base(program), "0123456789.") {
	case "python", "pypy":
		return python
	case "node", "nodejs", "bun", "deno", "tsx", "ts-node", "zx":
		return javascript
	case "sh", "bash", "dash", "ash", "ksh", "zsh":
		return shell
	}
	return otherLanguage
}

// languageOf believes the shebang before the extension.
func languageOf(name string, shebang []string) language {
	for _, word := range shebang {
		if word == "uv" || word == "pipx" {
			return python
		}
		if l := languageOfProgram(word); l != otherLanguage {
			return l
		}
	}
	return languageOfExtension(name)
}

// parseShebang returns the program and arguments of a #! line, without an env that
// only looks the program up.
func parseShebang(text string) []string {
	line, _, _ := strings.Cut(text, "\n")
	line, ok := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !ok || len(words) == 0 {
		return nil
	}
	if path.Base(words[0]) != "env" {
		return words
	}
	rest := words[1:]
	if len(rest) > 0 && (rest[0] == "-S" || rest[0] == "--split-string") {
		rest = rest[1:]
	}
	switch {
	case len(rest) == 0:
		return nil
	case rest[0][0] == '-' || strings.Contains(rest[0], "="):
		return append([]string{"env"}, rest...)
	}
	return rest
}

// interpreter returns what runs a script from dir. It is plain if it does nothing
// but that, such as installing packages first.
func (s *scan) interpreter(sc *script, shebang []string, dir string) (argv []string, plain bool) {
	argv = slices.Clone(shebang)
	if argv != nil && path.IsAbs(argv[0]) && !s.kind(argv[0], lazy).isFile() {
		argv[0] = path.Base(argv[0]) // written on another machine
	}
	if argv != nil && languageOfProgram(argv[0]) == otherLanguage {
		return argv, false
	}
	extension := strings.ToLower(path.Ext(sc.rel))
	switch {
	case sc.language == python && sc.inline && s.onPath("uv"):
		return []string{"uv", "run", "--script"}, false
	case sc.language == python:
		if argv == nil {
			argv = []string{s.systemPython()}
		}
		if venv := s.virtualPython(dir); venv != "" {
			argv[0] = venv
		} else if name := argv[0]; !path.IsAbs(name) && !strings.HasPrefix(name, "python2") && !s.onPath(name) {
			argv[0] = s.systemPython()
		}
	case argv != nil:
		if sc.language == javascript && argv[0] != "node" {
			argv[0] = s.nodeProgram(dir, argv[0])
		}
	case strings.HasSuffix(extension, "ts"):
		argv = s.typeScriptRunner(dir)
	case sc.language == javascript:
		argv = []string{"node"}
	case extension == ".zsh":
		argv = []string{"zsh"}
	case extension == ".bash" || s.onPath("bash"):
		argv = []string{"bash"}
	default:
		argv = []string{"sh"}
	}
	return argv, true
}

// python returns the workspace's Python: that of its virtual environment if it has one.
func (s *scan) python() string {
	if venv := s.virtualPython(s.Places.Root); venv != "" {
		return venv
	}
	return s.systemPython()
}

func (s *scan) systemPython() string {
	if (runtime.GOOS == "windows" || !s.onPath("python3")) && s.onPath("python") {
		return "python"
	}
	return "python3"
}

// virtualPython returns the Python of the virtual environment nearest dir, or "".
func (s *scan) virtualPython(dir string) string {
	if runtime.GOOS == "windows" {
		return s.nearestProgram(dir, ".venv/Scripts/python.exe", "venv/Scripts/python.exe")
	}
	return s.nearestProgram(dir, ".venv/bin/python", ".venv/bin/python3", "venv/bin/python", "venv/bin/python3")
}

// nodeProgram prefers the project's own copy of a program.
func (s *scan) nodeProgram(dir, name string) string {
	if own := s.nearestProgram(dir, "node_modules/.bin/"+name); own != "" {
		return own
	}
	return name
}

func (s *scan) typeScriptRunner(dir string) []string {
	for _, name := range []string{"tsx", "ts-node", "bun"} {
		if program := s.nodeProgram(dir, name); program != name || s.onPath(name) {
			return []string{program}
		}
	}
	return []string{"node"} // strips types since version 22.18
}

// nearestProgram looks for relative paths from dir up to the workspace.
func (s *scan) nearestProgram(dir string, paths ...string) string {
	for ; ; dir = filepath.Dir(dir) {
		for _, rel := range paths {
			if program := filepath.Join(dir, rel); s.kind(program, quick) == kindProgram {
				return program
			}
		}
		if len(dir) <= len(s.Places.Root) {
			return ""
		}
	}
}
