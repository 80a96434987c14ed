package connect

import (
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/config"
	"github.com/plugins/plugins/internal/places"
)

func claude(p places.Places) client {
	home := folder(p, "CLAUDE_CONFIG_DIR", filepath.Join(p.Home, ".claude"))
	state := filepath.Join(folder(p, "CLAUDE_CONFIG_DIR", p.Home), ".claude.json")
	// A server of the user's is subject to the settings of every project.
	settings := func(d *draft, m move) []string {
		files := []string{filepath.Join(home, "settings.json"), claudeManaged()}
		projects := []string{p.Root}
		if !m.inProject() {
			projects = append(projects, slices.Sorted(maps.Keys(tableAt(d.read(state), "projects")))...)
		}
		for _, project := range projects {
			files = append(files, filepath.Join(project, ".claude", "settings.json"), filepath.Join(project, ".claude", "settings.local.json"))
		}
		return files
	}
	const tools = "^(Bash|Skill|mcp__.*)$"
	return client{
		name:        "claude",
		serversFile: state,
		serversKey:  "mcpServers",
		server:      typedServer,
		skills:      filepath.Join(home, "skills"),
		hooksFile:   filepath.Join(home, "settings.json"),
		hooks: func(command string) []hook {
			return []hook{
				grouped("UserPromptSubmit", "", command, hookSeconds),
				grouped("UserPromptExpansion", "", command, hookSeconds),
				grouped("PostToolUse", tools, command, hookSeconds),
				grouped("PostToolUseFailure", tools, command, hookSeconds),
			}
		},
		next: "Restart Claude Code.",

		toolName:  func(server, tool string) string { return "mcp__" + spell(server, "-") + "__" + spell(tool, "-") },
		rules:     func(d *draft, m move) []rule { return claudeRules(d, settings(d, m)) },
		hookFiles: settings,
		obstacle: func(d *draft, m move) error {
			projects := tableAt(d.read(state), "projects")
			for _, project := range slices.Sorted(maps.Keys(projects)) {
				if !m.inProject() && slices.Contains(stringsAt(projects, project, "disabledMcpServers"), m.Name) {
					return fmt.Errorf("it is switched off in %s", project)
				}
			}
			return nil
		},
	}
}

func claudeManaged() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	case "windows":
		return `C:\Program Files\ClaudeCode\managed-settings.json`
	}
	return "/etc/claude-code/managed-settings.json"
}

func claudeRules(d *draft, files []string) (rules []rule) {
	for _, path := range files {
		for _, permission := range []config.Permission{config.Deny, config.Ask} {
			for _, text := range stringsAt(d.peek(path), "permissions", string(permission)) {
				// A rule for some arguments comes to hold for all.
				glob, _, _ := strings.Cut(text, "(")
				rules = append(rules, rule{permission, glob})
			}
		}
	}
	return rules
}
