package connect

import (
	"path/filepath"

	"github.com/plugins/plugins/internal/places"
)

func claude(p places.Places) client {
	home := folder(p, "CLAUDE_CONFIG_DIR", filepath.Join(p.Home, ".claude"))
	const tools = "^(Bash|Skill|mcp__.*)$"
	return client{
		name:        "claude",
		serversFile: filepath.Join(folder(p, "CLAUDE_CONFIG_DIR", p.Home), ".claude.json"),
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
	}
}
