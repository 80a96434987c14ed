//go:build unix

package plugins

import (
	"os"
	"path/filepath"
	"testing"
)

func openSkills(t *testing.T) *Registry {
	t.Helper()
	root, home := t.TempDir(), t.TempDir()
	layOut(t, home, map[string]string{
		"bin/python3":                 "#!/bin/sh\n[ \"$1\" != -c ] || : >started\n",
		".config/plugins/config.toml": "[permissions]\ndeny = [\"banned*\"]\n",
	})
	layOut(t, root, map[string]string{
		".mcp.json":              `{"mcpServers": {"local": {"command": "/bin/sh", "args": ["-c", ": >started"]}}}`,
		"plugins/py/plugin.json": `{"id": "py", "tools": ["./tools.py"]}`, "plugins/py/tools.py": "",
		"plugins/banned/plugin.json": `{"id": "banned-py", "tools": ["./tools.py"]}`, "plugins/banned/tools.py": "",
		"plugins/kit/any.json": `{"type": "object"}`,
		"plugins/kit/plugin.json": `{"id": "kit", "version": "1", "api_version": 1, "tools": {"run": {"description": "",
			"command": ["/bin/sh", "-c", "echo {}"], "input_schema": "any.json", "output_schema": "any.json", "timeout_seconds": 30}}}`,
		".agents/skills/brief/SKILL.md":        "For one request.",
		".agents/skills/brief/references/a.md": "A",
		".agents/skills/brief/scripts/run.py":  "",
		".agents/skills/brief/skill.json": `{"scripts": [{"id": "run", "entry": "scripts/run.py", "argsSchema": {"type": "object"},
			"cwd": ".", "timeoutSeconds": 30, "allowWrite": false}]}`,
		".agents/skills/lasting/SKILL.md": "---\nmetadata:\n  activation_scope: conversation\n---\nFor all.",
		".agents/skills/manual/SKILL.md":  "---\ndisable-model-invocation: true\n---\nBy hand.",
		".agents/skills/banned/SKILL.md":  "Not for agents.",
	})
	reg, err := Open(t.Context(), Options{Dir: root, Env: []string{"HOME=" + home, "PATH=" + filepath.Join(home, "bin"), "PLUGINS_MODEL=off"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reg.Close() })
	return reg
}

func TestSessionOpensASkillForItsScope(t *testing.T) {
	ctx, reg := t.Context(), openSkills(t)
	trustWorkspace(t, reg)
	session := reg.NewSession()
	wantAccess := func(when string, s *Session, code string) {
		t.Helper()
		_, listErr := s.Resources(ctx, "brief")
		_, readErr := s.ReadResource(ctx, "brief", "references/a.md", 0)
		_, callErr := s.Run(ctx, "brief.run", nil, RunOptions{})
		for _, err := range []error{listErr, readErr, callErr} {
			if ErrorCode(err) != code {
				t.Errorf("%s: got %v, want the code %q", when, err, code)
			}
		}
	}
	activate := func(name string) {
		t.Helper()
		if _, err := session.Activate(ctx, name); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := reg.Skill(ctx, "brief"); err != nil {
		t.Fatal(err)
	}
	wantAccess("after only reading it", session, "denied")
	activate("brief")
	activate("lasting")
	wantAccess("while active", session, "")
	wantAccess("in another conversation", reg.NewSession(), "denied")

	saved := session.Active()
	saved[0].Scope = ScopeConversation // as an older version of the skill may have asked
	resumed := reg.NewSession()
	if err := resumed.Resume(ctx, append(saved, Activation{ID: "project:skill:gone"})); err != nil {
		t.Fatal(err)
	}
	session.EndTurn()
	for _, s := range []*Session{session, resumed} {
		wantAccess("in the next turn", s, "denied")
		if active := s.Active(); len(active) != 1 || active[0].Name != "lasting" {
			t.Errorf("in the next turn %v are active", active)
		}
	}

	activate("brief")
	if err := os.RemoveAll(filepath.Join(reg.Workspace(), ".agents", "skills", "lasting")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"brief", "lasting"} {
		if result, err := session.Deactivate(ctx, name); err != nil || !result.WasActive {
			t.Errorf("deactivating %s gave %v, %v", name, result, err)
		}
	}
	wantAccess("after deactivation", session, "denied")
}

func TestSessionRefusesWhatIsNotForAModel(t *testing.T) {
	reg := openSkills(t)
	for name, code := range map[string]string{"manual": "denied", "banned": "denied", "brief.run": "tool_not_found", "absent": "tool_not_found"} {
		if _, err := reg.NewSession().Activate(t.Context(), name); ErrorCode(err) != code {
			t.Errorf("%s: got %v, want %s", name, err, code)
		}
	}
}

func trustWorkspace(t *testing.T, reg *Registry) {
	t.Helper()
	review, err := reg.ReviewTrust(t.Context())
	if err == nil {
		err = reg.Trust(t.Context(), review)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnUnknownNameStartsNothingWithoutLeave(t *testing.T) {
	ctx, reg := t.Context(), openSkills(t)
	session := reg.NewSession()
	wantStarted := func(when string, want bool) {
		t.Helper()
		if got := exists(filepath.Join(reg.Workspace(), "started")); got != want {
			t.Fatalf("%s: started is %v", when, got)
		}
	}
	for _, name := range []string{"local.tool", "py.tool"} {
		_, _ = session.Activate(ctx, name)
		_, _ = session.Deactivate(ctx, name)
		_, _ = session.ReadResource(ctx, name, "references/a.md", 0)
		_, _ = session.Run(ctx, name, nil, RunOptions{})
		wantStarted("after an agent named "+name, false)
	}
	_, _ = reg.Call(ctx, "py.tool", nil, CallOptions{})
	wantStarted("before trust", false)

	trustWorkspace(t, reg)
	_, _ = reg.Call(ctx, "py.tool", nil, CallOptions{Sandbox: &Sandbox{}})
	wantStarted("for a run in the sandbox", false)
	_, _ = session.Run(ctx, "banned-py.tool", nil, RunOptions{})
	wantStarted("for a plugin that the permissions deny", false)
	_, _ = session.Run(ctx, "py.tool", nil, RunOptions{})
	wantStarted("with trust", true)
}

func TestTheLockHoldsForAnAgent(t *testing.T) {
	ctx, reg := t.Context(), openSkills(t)
	trustWorkspace(t, reg)
	if _, err := reg.Lock(ctx); err != nil {
		t.Fatal(err)
	}
	session := reg.NewSession()
	if result, err := session.Run(ctx, "kit.run", nil, RunOptions{}); err != nil || string(result.JSON) != "{}" {
		t.Fatalf("got %+v, %v", result, err)
	}
	layOut(t, reg.Workspace(), map[string]string{"plugins/kit/new.txt": ""})
	if _, err := session.Run(ctx, "kit.run", nil, RunOptions{}); ErrorCode(err) != "plugin_changed" {
		t.Errorf("after a change: got %v", err)
	}
}
