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
		"bin/python3":                 "#!/bin/sh\necho ran\n",
		".config/plugins/config.toml": "[permissions]\ndeny = [\"banned\"]\n",
	})
	layOut(t, root, map[string]string{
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
	session := reg.NewSession()
	wantAccess := func(when string, s *Session, code string) {
		t.Helper()
		_, listErr := s.Resources(ctx, "brief")
		_, readErr := s.ReadResource(ctx, "brief", "references/a.md", 0)
		_, callErr := s.Call(ctx, "brief.run", nil, CallOptions{})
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
