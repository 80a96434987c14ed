package connect

import (
	"path/filepath"

	"github.com/plugins/plugins/internal/places"
)

func cursor(p places.Places) client {
	home := filepath.Join(p.Home, ".cursor")
	return client{
		name:         "cursor",
		serversFile:  filepath.Join(home, "mcp.json"),
		serversKey:   "mcpServers",
		server:       typedServer,
		skills:       filepath.Join(home, "skills"),
		hooksFile:    filepath.Join(home, "hooks.json"),
		newHooksFile: "{\n  \"version\": 1\n}\n",
		hooks: func(command string) []hook {
			afterTools := handler{Command: command, Matcher: "Shell|MCP:.*", Timeout: hookSeconds}
			return []hook{
				{"beforeSubmitPrompt", handler{Command: command, Timeout: hookSeconds}},
				{"postToolUse", afterTools},
				{"postToolUseFailure", afterTools},
			}
		},
		next: "Open a new chat in Cursor.",
	}
}
