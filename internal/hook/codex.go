package hook

import (
	"bytes"
	"io"
	"math"
	"net/url"
	"strings"

	"github.com/plugins/plugins/internal/textfile"
)

// transcriptTail is how much of a transcript's end is searched for the turn's calls.
const transcriptTail = 2 << 20

type codexFields struct {
	Transcript string `json:"transcript_path"`
	Turn       string `json:"turn_id"`
	Call       string `json:"tool_use_id"`
	Dir        string `json:"-"`
}

// codex reads an event of Codex. Its events have no exit code and no duration,
// and a failed MCP call has no event, so calls are read from its transcript.
func codex(f fields) Event {
	more := pick[codexFields](f.data)
	more.Dir = f.Dir
	switch f.Name {
	case "UserPromptSubmit":
		return prompted(f)
	case "Stop":
		return Event{Calls: codexCalls(more)}
	case "PostToolUse":
		if calls := codexCalls(more); len(calls) > 0 {
			return Event{Calls: calls}
		}
		if tool, isMCP := strings.CutPrefix(f.Tool, "mcp__"); isMCP {
			c := Call{Tool: tool}
			if more.Turn != "" {
				c.ID = more.Turn + more.Call
			}
			return mcpResult(c, f.Response)
		}
	}
	return Event{}
}

// mcpResult completes a call from the result that the server gave.
func mcpResult(c Call, result []byte) Event {
	if pick[struct{ IsError bool }](result).IsError {
		return c.failed(string(result))
	}
	return c.event()
}

// codexItem is a finished call in a transcript.
type codexItem struct {
	Type, ID, Status string
	Server, Tool     string
	Result, Error    any
	Command          []string
	Dir              string `json:"cwd"`
	ExitCode         *int   `json:"exit_code"`
	Duration         struct{ Secs, Nanos int64 }
}

// codexCalls returns the call that the event names, else all those of the turn.
func codexCalls(more codexFields) (calls []Call) {
	id := more.Call
	for line := range bytes.Lines(readTail(more.Transcript)) {
		if !bytes.Contains(line, []byte(`"item_completed"`)) || !bytes.Contains(line, []byte(id)) {
			continue
		}
		payload := pick[struct {
			Payload struct {
				Turn string `json:"turn_id"`
				Item codexItem
			}
		}](line).Payload
		if payload.Turn == more.Turn && (id == "" || payload.Item.ID == id) {
			calls = append(calls, payload.Item.event(more.Turn, more.Dir).Calls...)
		}
	}
	return calls
}

func (item codexItem) event(turn, dir string) Event {
	c := Call{ID: turn + item.ID, Dir: dir}
	// A command that ends before Codex starts to wait for it is given no time at all.
	if ms := item.Duration.Secs*1000 + item.Duration.Nanos/1e6; ms > 0 {
		c.MS = &ms
	}
	switch {
	case item.Status != "completed" && item.Status != "failed":
	case item.Type == "McpToolCall":
		c.Tool = item.Server + "__" + item.Tool
		if item.Status == "completed" {
			return c.event()
		}
		// With no result and no time, the user or a rule refused the call.
		if item.Result != nil || c.MS != nil {
			return c.failed(jsonLine([]any{item.Error, item.Result}))
		}
	case item.Type == "CommandExecution" && item.ExitCode != nil && *item.ExitCode >= 0 && len(item.Command) > 0:
		if dir, err := url.Parse(item.Dir); err == nil {
			c = c.in(dir.Path)
		}
		c.Command = item.Command[len(item.Command)-1] // after the shell and its flags
		return c.exited(*item.ExitCode)
	}
	return Event{}
}

// readTail returns the end of a file, or nothing.
func readTail(path string) []byte {
	file, err := textfile.Open(path, math.MaxInt64)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-transcriptTail, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(file)
	return tail
}
