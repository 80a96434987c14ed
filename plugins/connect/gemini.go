package connect

import (
	"os"
	"path/filepath"

	"github.com/plugins/plugins/internal/config"
	"github.com/plugins/plugins/internal/places"
)

func gemini(p places.Places) client {
	home := filepath.Join(folder(p, "GEMINI_CLI_HOME", p.Home), ".gemini")
	settings := filepath.Join(home, "settings.json")
	files := []string{settings, filepath.Join(p.Root, ".gemini", "settings.json")}
	const milliseconds = 1000 * hookSeconds
	return client{
		name:        "gemini",
		serversFile: settings,
		serversKey:  "mcpServers",
		server:      func(program string) any { return stdioServer{Command: program, Args: []string{"serve"}} },
		// It reads this folder too, and would warn of a second copy beside that of Codex.
		skills:    filepath.Join(filepath.Dir(home), ".agents", "skills"),
		hooksFile: settings,
		hooks: func(command string) []hook {
			return []hook{
				grouped("BeforeAgent", "", command, milliseconds),
				grouped("AfterTool", "^(run_shell_command|activate_skill|mcp_.*)$", command, milliseconds),
			}
		},
		next: "Restart Gemini CLI. It starts servers only in folders that you have told it to trust.",

		toolName:  func(server, tool string) string { return "mcp_" + server + "_" + tool },
		rules:     func(d *draft, _ move) []rule { return geminiRules(d, files, filepath.Join(home, "policies")) },
		hookFiles: func(*draft, move) []string { return files },
		// Gemini CLI hides the variables that look like secrets, unless the entry names them.
		pass: func(d *draft, variable string) {
			value := "${" + variable + "}"
			d.put(settings, []string{"mcpServers", serverName, "env", variable}, value, encode(value, "", ""))
		},
	}
}

func geminiRules(d *draft, settings []string, policies string) (rules []rule) {
	for _, path := range settings {
		rules = append(rules, rulesOf(config.Deny, stringsAt(d.peek(path), "tools", "exclude")...)...)
		rules = append(rules, rulesOf(config.Ask, stringsAt(d.peek(path), "tools", "confirmationRequired")...)...)
	}
	permissions := map[string]config.Permission{"deny": config.Deny, "ask_user": config.Ask}
	entries, _ := os.ReadDir(policies) // most users have none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".toml" {
			continue
		}
		for _, policy := range listAt(d.peek(filepath.Join(policies, entry.Name())), "rule") {
			tools, prefix := stringsAt(policy, "toolName"), ""
			if server := stringAt(policy, "mcpName"); server != "" {
				if prefix = "mcp_" + server + "_"; len(tools) == 0 {
					tools = []string{"*"}
				}
			}
			for _, tool := range tools {
				if permission, ok := permissions[stringAt(policy, "decision")]; ok {
					rules = append(rules, rule{permission, prefix + tool})
				}
			}
		}
	}
	return rules
}
