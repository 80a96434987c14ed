package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugins/plugins/exec"
)

func TestRouteThenCall(t *testing.T) {
	everyWay(t, func(m *machine, w way) {
		m.script("project/scripts/shout.sh", "Convert text to upper case.", `echo "$@"; tr a-z A-Z`)
		m.trust("project")
		c := m.withMock().connect(w, nil)

		route := c.routes(`{"request": "convert this text to upper case"}`, "shout")
		if schema := string(route.Chain[0].InputSchema); !strings.Contains(schema, `"args"`) || !strings.Contains(schema, `"stdin"`) {
			m.Errorf("a script's schema is %s", schema)
		}
		c.works("call", `{"name": "shout", "arguments": {"args": ["a  b", "$HOME"], "stdin": "quiet"}, "route": "`+route.ID+`"}`, "a  b $HOME\nQUIET")

		route = c.routes(`{"request": "repeat a message"}`, "mock.echo")
		if link := route.Chain[0]; !link.ReadOnly || !strings.Contains(string(link.InputSchema), `"message"`) {
			m.Errorf("the link is %+v", link)
		}
		c.works("call", `{"name": "mock.echo", "arguments": {"message": "hello"}}`, "hello")
		c.works("report", `{"plugin": "mock.echo", "ok": false}`, `"runs":2`)
		if got := m.runs("shout"); got != 1 {
			m.Errorf("%d runs are recorded", got)
		}
	})
}

func TestScriptsFailAsResults(t *testing.T) {
	m := newMachine(t)
	m.script("project/scripts/grumble.sh", "Complain.", "echo partial; echo why >&2; exit 3")
	m.script("project/scripts/slurp.sh", "Read everything.", "cat; echo end")
	m.trust("project")
	c := m.connect(way{}, nil)
	c.fails("call", `{"name": "grumble"}`, "partial", "stderr:\nwhy", "tool_failed", "exit code 3")
	// Without stdin of its own it gets none, and leaves the protocol's alone.
	c.works("call", `{"name": "slurp", "arguments": null}`, "end")
	c.works("call", `{"name": "slurp", "arguments": "{\"stdin\": \"quoted\"}"}`, "quotedend")

	c.fails("call", `{"name": "slurp", "arguments": {"file": "x"}}`, "schema_validation", "stdin")
	c.fails("call", `{"name": "slurp", "arguments": {"args": ["a\u0000"]}}`, "invalid_input")
	c.fails("call", `{"name": "slurp", "args": ["x"]}`, `unknown key \"args\"`, "arguments")
	c.fails("call", `{"arguments": {}}`, `\"name\" is required`)
	c.fails("call", `{"name": 7}`, "schema_validation")
	c.fails("call", `{"name": "slurb"}`, "tool_not_found", "did you mean slurp")
	if grumble, slurp := m.runs("grumble"), m.runs("slurp"); grumble != 1 || slurp != 2 {
		t.Errorf("%d and %d runs are recorded, want 1 and 2", grumble, slurp)
	}
}

func TestServersStartOnceAndAfterACrash(t *testing.T) {
	m := newMachine(t).withMock()
	m.must(os.Remove(m.path("mock.log")))
	c := m.connect(way{}, nil)
	c.routes(`{"request": "repeat a message"}`, "mock.echo")
	if log := m.read("mock.log"); log != "" {
		t.Errorf("routing started the server: %s", log)
	}
	const pid = `{"name": "mock.pid"}`
	first := c.works("call", pid)
	c.works("call", pid, first)
	c.fails("call", `{"name": "mock.crash"}`, "tool_failed")
	if again := c.works("call", pid); again == first {
		t.Error("the crashed server answered")
	}
	c.fails("call", `{"name": "mock.fail", "arguments": {"message": "badly"}}`, "it went wrong badly", "!tool_failed")
	c.fails("call", `{"name": "mock.reject"}`, "tool_failed", "out of order")
	c.fails("call", `{"name": "mock.echo"}`, "schema_validation", "message")
}

func TestCallingAnUnprobedServerListsItsTools(t *testing.T) {
	m := newMachine(t)
	m.mocks("home/.config/plugins/mcp.json", "mock", "other")
	m.config(`permissions.deny = ["mock.crash"]`)
	c := m.connect(way{}, nil)
	c.works("call", `{"name": "mock"}`, "mock.echo", "Repeat a message", "!mock.crash")
	c.routes(`{"request": "repeat a message"}`, "mock.echo")
	c.works("call", `{"name": "other.echo", "arguments": {"message": "direct"}}`, "direct")
}

func TestFollowsToolListsAndFiles(t *testing.T) {
	m := newMachine(t).withMock()
	m.script("project/scripts/chore.sh", "Water the plants.", "true")
	var skipped atomic.Int64
	options := m.options("project")
	options.Now = func() time.Time { return time.Now().Add(time.Duration(skipped.Load())) }
	m.start(Options{Registry: options})
	c := m.connect(way{}, nil)
	c.routes(`{"request": "water the plants"}`, "chore")

	m.script("project/scripts/new.sh", "Polish the silver.", "true")
	c.routes(`{"request": "polish the silver"}`, "new")
	m.must(os.Remove(m.path("project/scripts/new.sh")))
	c.routes(`{"request": "polish the silver"}`, "")
	m.script("project/scripts/chore.sh", "Feed the goldfish.", "true")
	skipped.Add(int64(time.Minute))
	c.routes(`{"request": "feed the goldfish"}`, "chore")

	c.works("call", `{"name": "mock.grow", "arguments": {"name": "sprout"}}`)
	m.eventually("the new tool", func() bool {
		return strings.Contains(c.works("route", `{"request": "a tool that came later"}`), "mock.sprout")
	})
	c.works("call", `{"name": "mock.sprout"}`, "grown")
}

func TestProgressAndCancellationPassThrough(t *testing.T) {
	everyWay(t, func(m *machine, w way) {
		reports := make(chan *mcp.ProgressNotificationParams, 2)
		c := m.withMock().connect(w, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { reports <- r.Params },
		})
		ctx, cancel := context.WithCancel(m.Context())
		defer cancel()
		params := &mcp.CallToolParams{Name: "call", Arguments: json.RawMessage(`{"name": "mock.sleep", "arguments": {"ms": 600000, "steps": 2}}`)}
		params.SetProgressToken("mine")
		ended := make(chan error)
		go func() {
			_, err := c.session.CallTool(ctx, params)
			ended <- err
		}()
		for step := 1.0; step <= 2; step++ {
			if got := <-reports; got.ProgressToken != "mine" || got.Progress != step || got.Total != 2 || got.Message != "dozing" {
				m.Errorf("step %v: %+v", step, got)
			}
		}
		// The sleeper holds up no other call.
		c.works("call", `{"name": "mock.echo", "arguments": {"message": "meanwhile"}}`, "meanwhile")
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			m.Errorf("the call ended with %v", err)
		}
		m.eventually("the cancellation", func() bool { return strings.Contains(m.read("mock.log"), "cancelled\n") })
		if got := m.runs("mock.sleep"); got != 0 {
			m.Errorf("a cancelled call counts as %d runs", got)
		}
	})
}

func TestConcurrentCallsKeepTheirAnswers(t *testing.T) {
	m := newMachine(t).withMock()
	c := m.connect(way{}, nil)
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			result, err := c.send(t.Context(), "call", fmt.Sprintf(`{"name": "mock.echo", "arguments": {"message": "%d"}}`, i))
			if err != nil || textOf(result) != fmt.Sprint(i) {
				t.Errorf("call %d: %+v, %v", i, result, err)
			}
		})
	}
	group.Wait()
	if got := m.runs("mock.echo"); got != 50 {
		t.Errorf("%d runs are recorded", got)
	}
}

func TestCallRead(t *testing.T) {
	m := newMachine(t).withMock()
	m.script("project/scripts/peek.sh", "Show the notes.", "cat notes")
	m.script("project/scripts/scribble.sh", "Overwrite the notes.", "echo spoilt > notes")
	m.write("project/notes", "intact")
	// What the user grants to the sandbox is for call, not for call_read.
	m.config(`exec.allow_write = ["."]`)
	m.trust("project")
	c := m.connect(way{}, nil)
	c.works("call_read", `{"name": "mock.echo", "arguments": {"message": "safe"}}`, "safe")
	c.fails("call_read", `{"name": "mock.crash"}`, "denied", "not marked read-only")
	if exec.CanSandbox() != nil {
		c.fails("call_read", `{"name": "peek"}`, "no_sandbox")
		return
	}
	c.works("call_read", `{"name": "peek"}`, "intact")
	c.fails("call_read", `{"name": "scribble"}`, "sandbox")
	if got := m.read("project/notes"); got != "intact" {
		t.Errorf("the notes are %q", got)
	}
}

func TestInstallClosesTheLoop(t *testing.T) {
	const install = `{"name": "rot13", "description": "Scramble text with the rot13 cipher", "runtime": "sh",
		"code": "tr a-z n-za-m", "selftest": {"args": {"text": "abc"}, "expect_contains": "%s"}}`
	const need = `{"request": "scramble this with rot13"}`
	everyWay(t, func(m *machine, w way) {
		m.start(Options{AllowInstall: true})
		m.connect(w, nil).fails("install_plugin", fmt.Sprintf(install, "nop"), "denied", "cannot ask")

		user := &person{answers: []string{"decline", "accept", "accept"}}
		c := m.connect(w, user.options())
		c.fails("install_plugin", fmt.Sprintf(install, "nop"), "denied", "declined")
		c.fails("install_plugin", fmt.Sprintf(install, "wrong"), "self-test failed")
		if route := c.routes(need, ""); len(route.Uncovered) != 1 || !strings.Contains(route.Note, "install_plugin") {
			m.Errorf("before the install, the route is %+v", route)
		}
		c.works("install_plugin", fmt.Sprintf(install, "nop"), `"installed":"rot13"`)
		c.routes(need, "rot13")
		c.works("call", `{"name": "rot13", "arguments": {"text": "hello"}}`, "uryyb")
		if len(user.questions) != 3 || !strings.Contains(user.questions[2], "tr a-z n-za-m") {
			m.Errorf("the user was asked %q", user.questions)
		}
	})
	if _, err := newMachine(t).connect(way{}, nil).send(t.Context(), "install_plugin", fmt.Sprintf(install, "nop")); err == nil {
		t.Error("install_plugin is there without AllowInstall")
	}
}

func TestARepeatedCallNoticesItsToolChange(t *testing.T) {
	m := newMachine(t)
	m.script("project/scripts/tick.sh", "Tick.", "echo tick")
	m.trust("project")
	options, frozen := m.options("project"), time.Now()
	options.Now = func() time.Time { return frozen }
	m.start(Options{Registry: options})
	c := m.connect(way{}, nil)
	const tick = `{"name": "tick"}`
	for config, code := range map[string]string{`entries.tick.disabled = true`: "denied", `permissions.ask = ["tick"]`: "cannot ask"} {
		c.works("call", tick)
		c.works("call", tick)
		m.config(config)
		c.fails("call", tick, code)
		m.config("")
	}
	c.works("call", tick)
	c.works("call", tick)
	m.must(os.Remove(m.path("project/scripts/tick.sh")))
	c.fails("call", tick, "tool_not_found")
}
