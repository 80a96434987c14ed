package connect

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/plugins/plugins/internal/config"
	"github.com/plugins/plugins/internal/places"
)

func vscode(p places.Places) client {
	settings := p.ConfigHome
	switch runtime.GOOS {
	case "darwin":
		settings = filepath.Join(p.Home, "Library", "Application Support")
	case "windows":
		settings = folder(p, "APPDATA", filepath.Join(p.Home, "AppData", "Roaming"))
	}
	copilot := filepath.Join(p.Home, ".copilot")
	return client{
		name:        "vscode",
		serversFile: filepath.Join(settings, "Code", "User", "mcp.json"),
		serversKey:  "servers",
		server:      typedServer,
		skills:      filepath.Join(copilot, "skills"),
		hooksFile:   filepath.Join(copilot, "hooks", "plugins.json"),
		hooks: func(command string) []hook {
			run := handler{Type: "command", Command: command, Timeout: hookSeconds}
			return []hook{{"UserPromptSubmit", run}, {"PostToolUse", run}}
		},
		next: "Reload the VS Code window, and let it start the server.",

		toolName: func(server, tool string) string { return server + "/" + tool },
		rules: func(d *draft, _ move) (rules []rule) {
			for _, path := range []string{filepath.Join(settings, "Code", "User", "settings.json"), filepath.Join(p.Root, ".vscode", "settings.json")} {
				eligible := tableAt(d.peek(path), "chat.tools.eligibleForAutoApproval")
				for _, tool := range slices.Sorted(maps.Keys(eligible)) {
					if eligible[tool] == false {
						rules = append(rules, rulesOf(config.Ask, tool, "*/"+tool)...)
					}
				}
			}
			return rules
		},
	}
}
