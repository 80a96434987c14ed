package discover

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/textfile"
)

func (s *scan) commandRoots() []root {
	opencode := filepath.Join(s.Places.ConfigHome, "opencode")
	var roots []root
	for _, dir := range []string{
		filepath.Join(s.claudeHome(), "commands"), filepath.Join(s.codexHome(), "prompts"), s.inHome(".gemini/commands"),
		s.inHome(".cursor/commands"), filepath.Join(opencode, "commands"), filepath.Join(opencode, "command"),
	} {
		roots = append(roots, root{scope: db.ScopeUser, path: dir})
	}
	for _, dir := range []string{
		".claude/commands", ".gemini/commands", ".cursor/commands", ".github/prompts", ".opencode/commands", ".opencode/command",
	} {
		roots = append(roots, root{scope: db.ScopeProject, path: s.inRoot(dir)})
	}
	return s.distinctRoots(roots)
}

func (s *scan) commandLocations() []string { return rootPaths(s.commandRoots()) }

// commands reads the slash commands of every client.
func (s *scan) commands() []*db.Entry {
	var files []found
	for _, r := range s.commandRoots() {
		files = append(files, s.walk(r, generated)...)
	}
	return gather(s, files, func(f found) []*db.Entry {
		if f.err != nil {
			return s.unlisted(f.scope, db.SourceCommand, f.file, f.err)
		}
		name := commandName(f.rel)
		e := s.newEntry(f.scope, db.SourceCommand, name, "/"+name, f.file)
		if filepath.Ext(f.file) == ".toml" && tail(f.path) == filepath.Join(".gemini", "commands") {
			return s.readGeminiCommand(e)
		}
		if !isCommandFile(f.file) {
			return nil
		}
		if _, ok := s.readInstructions(e); !ok {
			return nil
		}
		return []*db.Entry{e}
	})
}

func isCommandFile(file string) bool {
	return strings.EqualFold(filepath.Ext(file), ".md") && filepath.Base(file) != "README.md"
}

// commandName turns a/b.md, or Copilot's a/b.prompt.md, into a:b.
func commandName(rel string) string {
	return strings.ReplaceAll(strings.TrimSuffix(stem(rel), ".prompt"), "/", ":")
}

func (s *scan) readGeminiCommand(e *db.Entry) []*db.Entry {
	text, err := s.read(e.File, textfile.MaxManifest, lazy)
	if err != nil {
		return unread(e, err)
	}
	e.Invoke, e.Content = e.Name, db.Digest(text)
	var command struct{ Description, Prompt string }
	if err := decodeTOML(text, &command); err != nil {
		return []*db.Entry{broken(e, stageParse, err)}
	}
	e.Description, e.Body = command.Description, strings.TrimSpace(command.Prompt)
	if e.Body == "" {
		broken(e, stageValidate, errors.New(`"prompt" is missing`))
	} else if e.Description == "" {
		e.Description = oneLine(firstParagraph(e.Body), 1024)
	}
	return []*db.Entry{e}
}

// decodeTOML decodes TOML. Its errors name the line.
func decodeTOML(text string, value any) error {
	err := toml.Unmarshal([]byte(text), value)
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return err
}
