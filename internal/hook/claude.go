package hook

import "strings"

// claude reads an event of Claude Code. Cursor and VS Code also run the hooks in
// its settings, but name their tools otherwise and ignore a reply in plain text,
// so nothing is said or counted twice.
func claude(f fields) Event {
	more := pick[struct {
		MS      *float64 `json:"duration_ms"`
		Error   string   `json:"error"`
		Command string   `json:"command_name"`
	}](f.data)
	c := Call{Dir: f.Dir, MS: milliseconds(more.MS)}
	switch f.Name {
	case "UserPromptSubmit":
		return Event{Prompt: f.Prompt, Reply: func(hint string) string { return hint + "\n" }}
	case "UserPromptExpansion":
		return Call{Skill: more.Command}.event()
	case "PostToolUse":
		return claudeCall(f, c, false, "")
	case "PostToolUseFailure":
		return claudeCall(f, c, true, more.Error)
	}
	return Event{}
}

func claudeCall(f fields, c Call, failed bool, message string) Event {
	input := pick[struct {
		Command, Skill string
		Background     bool `json:"run_in_background"`
	}](f.Input)
	response := pick[struct {
		Interrupted                           bool
		BackgroundTaskID, CommandName, Status string
	}](f.Response)
	switch tool, isMCP := strings.CutPrefix(f.Tool, "mcp__"); {
	case isMCP:
		c.Tool = tool
	case f.Tool == "Skill":
		// Unless it ran in an agent of its own, the time is only that of loading its text.
		if c.Skill = input.Skill; response.CommandName != "" && response.Status != "forked" {
			c.MS = nil
		}
	case f.Tool != "Bash" || input.Background || response.BackgroundTaskID != "" || response.Interrupted:
		return Event{}
	default:
		// The shell keeps its new folder only after a success.
		c.Command, c.Moved = input.Command, !failed
		if code, ok := numberAfter(message, "Exit code "); ok && !strings.Contains(message, "\nCommand timed out") {
			return c.exited(code)
		}
	}
	if failed {
		return c.failed(message)
	}
	return c.event()
}
