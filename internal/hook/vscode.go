package hook

import (
	"cmp"
	"strings"
)

// vscode reads an event of VS Code. Only for a command in its terminal does the
// event tell a failure from a success.
func vscode(f fields) Event {
	f.Name = cmp.Or(f.Name, pick[struct{ HookEventName string }](f.data).HookEventName)
	if f.Name == "UserPromptSubmit" {
		return prompted(f)
	}
	input := pick[struct {
		Command, Mode string
		IsBackground  bool
	}](f.Input)
	output := pick[string](f.Response)
	if f.Name != "PostToolUse" || f.Tool != "run_in_terminal" || input.IsBackground || input.Mode == "async" || output == "" {
		return Event{}
	}
	c := Call{Dir: f.Dir, Command: input.Command}
	for _, line := range lastLines(output, 3) {
		if code, ok := numberAfter(line, "Command exited with code "); ok {
			return c.exited(code)
		}
	}
	// VS Code puts a note first when it stopped waiting for the command or changed it.
	if strings.HasPrefix(output, "Note: ") {
		return Event{}
	}
	return c.exited(0)
}
