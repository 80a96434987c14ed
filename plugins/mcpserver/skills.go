package mcpserver

import (
	"cmp"
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugins/plugins/plugins"
)

type skillInput struct {
	Skill string `json:"skill"`
	Cwd   string `json:"cwd,omitempty"`
}

// A skill belongs to a turn, and so by default to the folder of the turn's route.
func (in skillInput) folder(s *session) string { return cmp.Or(in.Cwd, s.folder()) }

type resourceInput struct {
	skillInput
	Path     string `json:"path"`
	MaxChars int    `json:"max_chars,omitempty"`
}

func (s *Server) activateSkill(ctx context.Context, v *visit, in skillInput) (*mcp.CallToolResult, error) {
	return toolResult(v.agent.Run(ctx, in.Skill, nil, plugins.RunOptions{SkillOnly: true, Confirm: v.confirm()}))
}

func (s *Server) deactivateSkill(ctx context.Context, v *visit, in skillInput) (*mcp.CallToolResult, error) {
	return structuredOr(v.agent.Deactivate(ctx, in.Skill))
}

func (s *Server) listResources(ctx context.Context, v *visit, in skillInput) (*mcp.CallToolResult, error) {
	return structuredOr(v.agent.Resources(ctx, in.Skill))
}

func (s *Server) readResource(ctx context.Context, v *visit, in resourceInput) (*mcp.CallToolResult, error) {
	return structuredOr(v.agent.ReadResource(ctx, in.Skill, in.Path, in.MaxChars))
}

func structuredOr(value any, err error) (*mcp.CallToolResult, error) {
	if err != nil {
		return nil, err
	}
	return structured(value)
}

func skillResult(skill *plugins.Skill) (*mcp.CallToolResult, error) {
	// A client's own copy comes with what only that client applies, such as the
	// tools that the skill is allowed.
	note := fmt.Sprintf("If your client has its own copy of %s, use that instead. Afterwards, tell report how it went.", skill.Name)
	return structured(struct {
		Note string `json:"note"`
		*plugins.Skill
	}{note, skill})
}
