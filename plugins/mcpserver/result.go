package mcpserver

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/plugins"
)

func texts(parts ...string) *mcp.CallToolResult {
	result := new(mcp.CallToolResult)
	for _, part := range parts {
		result.Content = append(result.Content, &mcp.TextContent{Text: part})
	}
	return result
}

// structured returns a value as structured content and, for the clients that
// show a model only text, as text.
func structured(value any) (*mcp.CallToolResult, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	data := bytes.TrimSpace(buffer.Bytes())
	result := texts(string(data))
	result.StructuredContent = json.RawMessage(data)
	return result, nil
}

// failure returns an error as a result, so that the model can read it. It has the
// shape of the command line's errors.
func failure(err error) *mcp.CallToolResult {
	result, _ := structured(map[string]map[string]string{ // strings cannot fail
		"error": {"code": fault.Code(err), "message": err.Error()},
	})
	result.IsError = true
	return result
}

// toolResult returns what a tool gave, and its failure if it failed.
func toolResult(given *plugins.RunResult, failed error) (*mcp.CallToolResult, error) {
	switch own := plugins.ErrorResult(failed); {
	case own != nil:
		result, err := structured(own)
		if err == nil {
			result.IsError = true
		}
		return result, err
	case given == nil:
		return nil, failed
	case given.Skill != nil:
		return skillResult(given.Skill)
	case given.MCP != nil:
		return relayed(given.MCP)
	case failed == nil && given.JSON != nil:
		return structured(given.JSON)
	case failed != nil && given.Stdout == "" && given.Stderr == "":
		return nil, failed
	}
	// Output is not repeated as structured content: it may be megabytes.
	result := texts()
	if given.Stdout != "" || failed == nil {
		result = texts(given.Stdout)
	}
	if given.Stderr != "" {
		result.Content = append(result.Content, &mcp.TextContent{Text: "stderr:\n" + given.Stderr})
	}
	if failed != nil {
		result.Content, result.IsError = append(result.Content, failure(failed).Content...), true
	}
	return result, nil
}

// rawContent is a content block as a server sent it. The SDK's own types would
// round large integers and drop what they do not know.
type rawContent struct {
	mcp.Content
	data json.RawMessage
}

func (c rawContent) MarshalJSON() ([]byte, error) { return c.data, nil }

// relayed passes on the result of another MCP server.
func relayed(data json.RawMessage) (*mcp.CallToolResult, error) {
	var sent struct {
		Meta              map[string]json.RawMessage `json:"_meta"`
		Content           []json.RawMessage          `json:"content"`
		StructuredContent json.RawMessage            `json:"structuredContent"`
		IsError           bool                       `json:"isError"`
	}
	if err := json.Unmarshal(data, &sent); err != nil {
		return nil, fault.New(fault.InvalidOutput, "the server's answer is not a tool's result: %w", err)
	}
	result := &mcp.CallToolResult{IsError: sent.IsError, Meta: mcp.Meta{}}
	for _, block := range sent.Content {
		result.Content = append(result.Content, rawContent{data: block})
	}
	if sent.StructuredContent != nil {
		result.StructuredContent = sent.StructuredContent
	}
	for key, value := range sent.Meta {
		// The protocol's own keys describe the other connection.
		if !strings.HasPrefix(key, "io.modelcontextprotocol/") {
			result.Meta[key] = value
		}
	}
	return result, nil
}

// forLegacy leaves structured content to the text unless it is an object, which is
// all that the older revisions allow.
func forLegacy(result *mcp.CallToolResult) {
	data, _ := result.StructuredContent.(json.RawMessage)
	if len(data) == 0 || data[0] == '{' {
		return
	}
	result.StructuredContent = nil
	if len(result.Content) == 0 {
		result.Content = texts(string(data)).Content
	}
}
