package mcpserver

import (
	"fmt"
	"os"
	"testing"
)

func TestAnotherWorkspaceHasItsOwnTrust(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"project", "other", "project/vendor/clone"} {
		m.write(name+"/.git/HEAD", "ref: refs/heads/main\n")
		m.script(name+"/scripts/where.sh", "Print the working folder.", "echo in $(pwd -P).")
	}
	m.trust("project")
	c := m.connect(way{}, nil)
	in := func(cwd string) string { return fmt.Sprintf(`{"name": "where", "cwd": %q}`, cwd) }

	c.works("call", in("scripts"), m.path("project")+".")
	c.fails("call", in(m.path("other/scripts")), "untrusted")
	c.fails("call", in("vendor/clone"), "untrusted")
	m.must(os.Symlink(m.path("other"), m.path("project/shortcut")))
	c.fails("call", in("shortcut"), "untrusted")
	c.fails("call", in("missing"), "invalid_input", "not a folder")
	c.fails("call", in("scripts/where.sh"), "not a folder")

	m.trust("other")
	route := c.routes(fmt.Sprintf(`{"request": "print the working folder", "cwd": %q}`, m.path("other")), "where")
	c.works("call", `{"name": "where", "route": "`+route.ID+`"}`, m.path("other")+".")
	c.works("report", `{"plugin": "where", "ok": true, "route": "`+route.ID+`"}`, `"runs":2`)
	c.works("call", `{"name": "where"}`, m.path("project")+".")
}

func TestAWorktreeHasTheRepositorysTrustAndItsOwnFiles(t *testing.T) {
	m := newMachine(t)
	m.write("project/.git/HEAD", "ref: refs/heads/main\n")
	m.write("project/.git/worktrees/tree/commondir", "../..\n")
	m.write("project/.git/worktrees/tree/gitdir", m.path("tree/.git")+"\n")
	m.write("tree/.git", "gitdir: "+m.path("project/.git/worktrees/tree")+"\n")
	m.script("project/scripts/branch.sh", "Name the branch.", "echo main")
	m.script("tree/scripts/branch.sh", "Name the branch.", "echo feature")
	m.trust("project")
	c := m.connect(way{}, nil)
	c.works("call", `{"name": "branch", "cwd": "../tree"}`, "feature")
	if got := m.runs("branch"); got != 1 {
		t.Errorf("the repository has %d runs", got)
	}
}

func TestTheNearestPackageWins(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"api", "web"} {
		m.write("project/packages/"+name+"/package.json", `{"name": "`+name+`"}`)
		m.script("project/packages/"+name+"/scripts/lint.sh", "Lint the sources.", "echo in $(pwd -P).")
	}
	m.trust("project")
	c := m.connect(way{}, nil)
	c.routes(`{"request": "lint the sources", "cwd": "packages/api"}`, "lint")
	c.routes(`{"request": "lint the sources", "cwd": "packages/web"}`, "lint@web")
	c.works("call", `{"name": "lint@web"}`, m.path("project/packages/web")+".")
}

func TestIdleWorkspacesCloseAndKeepTheirSkills(t *testing.T) {
	m := newMachine(t)
	m.skill("w0/.agents/skills/voice", "Speak in the house style.", "metadata:\n  activation_scope: conversation\n")
	c := m.connect(way{}, nil)
	c.works("route", `{"request": "speak", "cwd": "../w0"}`)
	c.works("activate_skill", `{"skill": "voice"}`)
	for i := 1; i < 2*keptWorkspaces; i++ {
		m.write(fmt.Sprintf("w%d/file", i), "")
		c.works("route", fmt.Sprintf(`{"request": "speak", "cwd": "../w%d"}`, i))
	}
	m.server.workspaces.mu.Lock()
	open := len(m.server.workspaces.others)
	m.server.workspaces.mu.Unlock()
	if open != keptWorkspaces {
		t.Errorf("%d workspaces are open", open)
	}
	c.works("list_skill_resources", `{"skill": "voice", "cwd": "../w0"}`)
}
