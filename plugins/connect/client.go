package connect

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"

	"github.com/plugins/plugins/internal/places"
)

// serverName names both the server and the skill. Routing leaves it out.
const serverName = "plugins"

const skillFile = "SKILL.md"

// hookSeconds is how long a client waits for the hook, which gives up sooner by itself.
const hookSeconds = 5

//go:embed instructions.md
var instructions string

// client says where an agent keeps its settings, and how it spells them.
type client struct {
	name string
	// serversFile holds the user's servers under serversKey, and server returns our entry.
	serversFile, serversKey string
	server                  func(program string) any
	skills                  string
	// hooksFile lists hooks by event, under "hooks". It starts as newHooksFile.
	hooksFile, newHooksFile string
	hooks                   func(command string) []hook
	// next is what the user must do for the change to take effect.
	next string

	// The rest is for adopting servers. Only toolName and rules are needed.

	// toolName spells a tool as the client's rules do, and hookName as its hooks do.
	toolName, hookName func(server, tool string) string
	// rules returns the deny and ask rules that may concern a server, and hookFiles
	// the files with such hooks.
	rules     func(*draft, move) []rule
	hookFiles func(*draft, move) []string
	// pass has the client give our server a variable that it would withhold.
	pass func(d *draft, variable string)
	// obstacle returns a reason, peculiar to the client, why a server stays.
	obstacle func(*draft, move) error
}

// hook is an item in the list of one event.
type hook struct {
	event string
	item  any
}

// stdioServer is a server's entry in most clients.
type stdioServer struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func typedServer(program string) any { return stdioServer{"stdio", program, []string{"serve"}} }

// handler is a command to run on an event.
type handler struct {
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Matcher string `json:"matcher,omitempty"`
	Timeout int    `json:"timeout"`
}

// group is how most clients tie handlers to tools.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

func grouped(event, matcher, command string, timeout int) hook {
	return hook{event, group{matcher, []handler{{Type: "command", Command: command, Timeout: timeout}}}}
}

func clients(p places.Places) []client {
	return []client{claude(p), codex(p), cursor(p), gemini(p), vscode(p)}
}

// folder returns the folder that a variable names, else the fallback.
func folder(p places.Places, variable, fallback string) string {
	path, _ := filepath.Abs(cmp.Or(p.Getenv(variable), fallback)) // the current folder is known to exist
	return path
}

// isServe reports whether a server's entry starts `plugins serve`, under any path.
func isServe(entry any) bool { return slices.Contains(stringsAt(entry, "args"), "serve") }

// isHook reports whether a command line runs `plugins hook CLIENT`.
func isHook(command, client string) bool {
	program, _, found := strings.Cut(command+" ", " hook "+client+" ")
	return found && isProgram(program)
}

// isProgram tells our program from others that also have a `hook` command.
func isProgram(path string) bool {
	return strings.Contains(filepath.Base(path), serverName) || strings.Contains(path, filepath.Base(ownPath()))
}

func hookCommand(program, client string) string {
	quoted, err := shell.Quote(filepath.ToSlash(program), shell.LangPOSIX)
	if err != nil || runtime.GOOS == "windows" && strings.HasPrefix(quoted, "'") {
		quoted = `"` + filepath.ToSlash(program) + `"`
	}
	return quoted + " hook " + client
}

// connect adds what is missing. What is there stays as the user has it, except
// that our own entries follow a program that has moved.
func (d *draft) connect(c client, program string, r *receipt) {
	d.addServer(c, program, r)
	d.addHooks(c, program, r)
	d.addSkill(filepath.Join(c.skills, serverName, skillFile), r)
}

func (d *draft) addServer(c client, program string, r *receipt) {
	keys := []string{c.serversKey, serverName}
	entry := lookup(d.read(c.serversFile), keys...)
	switch {
	case entry == nil:
		server := c.server(program)
		d.apply(c.serversFile, change{Op: opServer, Path: keys}, encode(server, "", ""),
			func(s syntax, text string) (string, error) { return s.put(text, keys, server) })
	case r.Program != program && r.has(c.serversFile, opServer) && stringAt(entry, "command") == r.Program:
		d.replace(c.serversFile, append(keys, "command"), program)
	case !isServe(entry):
		d.fail(d.file(c.serversFile), fmt.Errorf("another server is named %q; rename it", serverName))
	}
}

func (d *draft) addHooks(c client, program string, r *receipt) {
	if f := d.file(c.hooksFile); strings.TrimSpace(f.text) == "" && c.newHooksFile != "" {
		f.set(c.newHooksFile)
	}
	command := hookCommand(program, c.name)
	for _, h := range c.hooks(command) {
		keys := []string{"hooks", h.event}
		switch present, ok := findHook(listAt(d.read(c.hooksFile), keys...), c.name); {
		case !ok:
			d.apply(c.hooksFile, change{Op: opHook, Path: keys}, encode(h.item, "", ""),
				func(s syntax, text string) (string, error) { return s.add(text, keys, h.item) })
		case r.Program != program && r.has(c.hooksFile, opHook) && present.command == hookCommand(r.Program, c.name):
			d.replace(c.hooksFile, present.commandPath(keys), command)
		}
	}
}

func (d *draft) addSkill(path string, r *receipt) {
	f := d.file(path)
	_, ours := r.find(path, change{Op: opWrite, Value: digest(f.text)}.equal)
	switch {
	case f.text == instructions:
		d.share(path, change{Op: opWrite, Value: digest(instructions)})
	case f.exists && !ours:
		d.note("%s is your own, so it stays as it is.", path)
	default:
		if !f.exists {
			f.mode = 0o644
		}
		d.touch(f).set(instructions)
		f.changes = append(f.changes, change{Op: opWrite, Value: digest(instructions)})
		f.show("+", []string{"skill"}, serverName+", which teaches route, call and report")
	}
}
