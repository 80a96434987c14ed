package hook

import (
	"strings"

	"github.com/plugins/plugins/internal/fault"
)

type cursorFields struct {
	Output  string   `json:"tool_output"`
	MS      *float64 `json:"duration"`
	Message string   `json:"error_message"`
	Failure string   `json:"failure_type"`
}

// cursor reads an event of Cursor.
func cursor(f fields) Event {
	switch f.Name {
	case "beforeSubmitPrompt":
		return Event{Prompt: f.Prompt, Reply: func(hint string) string {
			return jsonLine(map[string]any{"continue": true, "additional_context": hint})
		}}
	case "postToolUse", "postToolUseFailure":
		return cursorCall(f, pick[cursorFields](f.data))
	}
	return Event{}
}

func cursorCall(f fields, more cursorFields) Event {
	input := pick[struct {
		Command string
		Dir     string `json:"working_directory"`
	}](f.Input)
	c := Call{Dir: f.Dir, MS: milliseconds(more.MS)}.in(input.Dir)
	if tool, isMCP := strings.CutPrefix(f.Tool, "MCP:"); isMCP {
		c.Tool, c.Bare = tool, true
	} else if c.Command = input.Command; f.Tool != "Shell" {
		return Event{}
	}
	exitCode := pick[struct{ ExitCode *int }]([]byte(more.Output)).ExitCode
	switch {
	case more.Failure == "permission_denied":
	case more.Failure == "timeout":
		c.Error = fault.ToolTimeout
		return c.event()
	case f.Name == "postToolUseFailure":
		return c.failed(more.Message)
	case c.Bare:
		return mcpResult(c, []byte(more.Output))
	case exitCode != nil:
		return c.exited(*exitCode)
	}
	return Event{}
}
