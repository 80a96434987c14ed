package connect

import (
	"path/filepath"
	"strings"

	"github.com/plugins/plugins/internal/config"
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

		toolName: func(server, tool string) string { return server + ":" + tool },
		hookName: func(_, tool string) string { return "MCP:" + tool },
		rules: func(d *draft, _ move) (rules []rule) {
			for _, path := range []string{filepath.Join(home, "cli-config.json"), filepath.Join(p.Root, ".cursor", "cli.json")} {
				for _, text := range stringsAt(d.peek(path), "permissions", "deny") {
					if glob, isMCP := strings.CutPrefix(text, "Mcp("); isMCP {
						rules = append(rules, rule{config.Deny, strings.TrimSuffix(glob, ")")})
					}
				}
			}
			return rules
		},
		hookFiles: func(*draft, move) []string {
			return []string{filepath.Join(home, "hooks.json"), filepath.Join(p.Root, ".cursor", "hooks.json")}
		},
	}
}
