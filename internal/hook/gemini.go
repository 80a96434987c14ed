package hook

import (
	"strings"

	"github.com/plugins/plugins/internal/fault"
)

// gemini reads an event of Gemini CLI, which gives no durations.
func gemini(f fields) Event {
	if f.Name == "BeforeAgent" {
		return prompted(f)
	}
	server := pick[struct {
		Context struct {
			Server string `json:"server_name"`
			Tool   string `json:"tool_name"`
		} `json:"mcp_context"`
	}](f.data).Context
	input := pick[struct {
		Command, Name string
		Dir           string `json:"dir_path"`
	}](f.Input)
	response := pick[struct {
		LLMContent string
		Error      *struct{ Message string }
	}](f.Response)
	c := Call{Dir: f.Dir}.in(input.Dir)
	switch {
	case f.Name != "AfterTool":
		return Event{}
	case server.Server != "":
		c.Tool = server.Server + "__" + server.Tool
	case f.Tool == "activate_skill":
		c.Skill = input.Name
	case f.Tool == "run_shell_command" && response.Error == nil:
		c.Command = input.Command
		return geminiShell(c, response.LLMContent)
	default:
		return Event{}
	}
	if response.Error != nil {
		return c.failed(response.Error.Message)
	}
	return c.event()
}

// geminiShell reads the outcome from the text that the model is given. It has
// a line for the exit code only if that is not 0.
func geminiShell(c Call, text string) Event {
	text = strings.TrimPrefix(text, "<untrusted_context>\n")
	if strings.HasPrefix(text, "Command was automatically cancelled") {
		c.Error = fault.ToolTimeout
		return c.event()
	}
	if !strings.HasPrefix(text, "Output: ") {
		return Event{} // cancelled, or moved to the background
	}
	code := 0
	for _, line := range lastLines(text, 4) {
		if number, ok := numberAfter(line, "Exit Code: "); ok {
			code = number
		} else if strings.HasPrefix(line, "Signal: ") {
			return Event{}
		}
	}
	return c.exited(code)
}
