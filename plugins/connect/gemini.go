package connect

import (
	"path/filepath"

	"github.com/plugins/plugins/internal/places"
)

func gemini(p places.Places) client {
	home := filepath.Join(folder(p, "GEMINI_CLI_HOME", p.Home), ".gemini")
	settings := filepath.Join(home, "settings.json")
	const milliseconds = 1000 * hookSeconds
	return client{
		name:        "gemini",
		serversFile: settings,
		serversKey:  "mcpServers",
		server:      func(program string) any { return stdioServer{Command: program, Args: []string{"serve"}} },
		skills:      filepath.Join(home, "skills"),
		hooksFile:   settings,
		hooks: func(command string) []hook {
			return []hook{
				grouped("BeforeAgent", "", command, milliseconds),
				grouped("AfterTool", "^(run_shell_command|activate_skill|mcp_.*)$", command, milliseconds),
			}
		},
		next: "Restart Gemini CLI. It starts servers only in folders that you have told it to trust.",
	}
}
