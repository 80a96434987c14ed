package connect

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/plugins/plugins/internal/config"
	"github.com/plugins/plugins/internal/places"
	"github.com/plugins/plugins/plugins"
)

type codexServer struct {
	Command string   `toml:"command" json:"command"`
	Args    []string `toml:"args" json:"args"`
	// EnvVars names the variables that Codex passes on, beyond a few such as HOME and PATH.
	EnvVars []string `toml:"env_vars" json:"env_vars"`
	// ToolTimeout outlasts a tool's own limit, so that a time-out is ours to record.
	ToolTimeout int `toml:"tool_timeout_sec" json:"tool_timeout_sec"`
}

func codex(p places.Places) client {
	home := folder(p, "CODEX_HOME", filepath.Join(p.Home, ".codex"))
	return client{
		name:        "codex",
		serversFile: filepath.Join(home, "config.toml"),
		serversKey:  "mcp_servers",
		server: func(program string) any {
			variables := []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "PLUGINS_DB", "PLUGINS_MODEL"}
			return codexServer{program, []string{"serve"}, variables, int(plugins.DefaultTimeout.Seconds()) + 30}
		},
		skills:    filepath.Join(p.Home, ".agents", "skills"),
		hooksFile: filepath.Join(home, "hooks.json"),
		hooks: func(command string) []hook {
			return []hook{
				grouped("UserPromptSubmit", "", command, hookSeconds),
				grouped("PostToolUse", "^(Bash|mcp__.*)$", command, hookSeconds),
				// A failed MCP call sends no event, so the end of the turn catches up.
				grouped("Stop", "", command, hookSeconds),
			}
		},
		next: "Restart Codex, and approve the new hooks under /hooks: until then it does not run them.",

		toolName: codexToolName,
		rules:    codexRules,
		hookFiles: func(*draft, move) []string {
			project := filepath.Join(p.Root, ".codex")
			return []string{
				filepath.Join(home, "hooks.json"), filepath.Join(home, "config.toml"),
				filepath.Join(project, "hooks.json"), filepath.Join(project, "config.toml"),
			}
		},
		pass: func(d *draft, variable string) {
			d.add(filepath.Join(home, "config.toml"), []string{"mcp_servers", serverName, "env_vars"}, variable)
		},
	}
}

// codexRules reads the server's approval modes. Its disabled tools move with it.
func codexRules(_ *draft, m move) (rules []rule) {
	asks := func(mode string) bool { return mode != "" && mode != "auto" && mode != "approve" }
	if asks(stringAt(m.entry, "default_tools_approval_mode")) {
		return rulesOf(config.Ask, "*")
	}
	for _, tool := range slices.Sorted(maps.Keys(tableAt(m.entry, "tools"))) {
		if asks(stringAt(m.entry, "tools", tool, "approval_mode")) {
			rules = append(rules, rule{config.Ask, codexToolName(m.Name, tool)})
		}
	}
	return rules
}

func codexToolName(server, tool string) string {
	return "mcp__" + spell(server, "") + "__" + spell(tool, "")
}
