package connect

import (
	"path/filepath"
	"runtime"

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
	}
}
