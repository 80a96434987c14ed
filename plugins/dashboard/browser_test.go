//go:build integration && unix

package dashboard_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plugins/plugins/plugins/dashboard"
)

// browser drives one tab of a headless Chromium through the DevTools protocol,
// whose messages go over two pipes and end in a zero byte.
type browser struct {
	t       *testing.T
	to      *os.File
	from    *bufio.Reader
	session string
	id      int
	loads   int
	// complaints holds what the browser logged, such as a breach of the policy.
	complaints []string
}

type object = map[string]any

func newBrowser(t *testing.T) *browser {
	theirIn, to, err := os.Pipe()
	must(t, err)
	from, theirOut, err := os.Pipe()
	must(t, err)
	must(t, from.SetReadDeadline(time.Now().Add(5*time.Minute)))
	// Not t.TempDir: the browser's children may still be writing when it is removed.
	home, err := os.MkdirTemp("", "browser")
	must(t, err)
	args := strings.Fields(`--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run --disable-dev-shm-usage
		--disable-background-networking --disable-component-update --disable-sync`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	command := exec.Command(cmp.Or(os.Getenv("PLUGINS_TEST_BROWSER"), "chromium"), append(args, "--user-data-dir="+home)...)
	command.Env, command.ExtraFiles = append(os.Environ(), "HOME="+home), []*os.File{theirIn, theirOut}
	must(t, command.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		to.Close() // which ends the browser
		_ = command.Wait()
		from.Close()
		os.RemoveAll(home)
	})
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	b.call("Log.enable", object{})
	b.call("Page.enable", object{})
	b.call("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	return b
}

// receive reads one message, and returns its id and result if it is an answer.
func (b *browser) receive() (int, object) {
	text, err := b.from.ReadBytes(0)
	must(b.t, err)
	var message struct {
		ID            int
		Method        string
		Result, Error object
	}
	must(b.t, json.Unmarshal(text[:len(text)-1], &message))
	switch {
	case message.Error != nil:
		b.t.Fatal(message.Error)
	case message.Method == "Page.loadEventFired":
		b.loads++
	case message.Method == "Log.entryAdded":
		b.complaints = append(b.complaints, string(text))
	}
	return message.ID, message.Result
}

func (b *browser) call(method string, params object) object {
	b.id++
	message := object{"id": b.id, "method": method, "params": params}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	text, _ := json.Marshal(message)
	_, err := b.to.Write(append(text, 0))
	must(b.t, err)
	for {
		if id, result := b.receive(); id == b.id {
			return result
		}
	}
}

// load does something that leads to another page, and waits until that is drawn.
func (b *browser) load(do func()) {
	before := b.loads
	for do(); b.loads == before; {
		b.receive()
	}
	b.eval("new Promise(requestAnimationFrame)")
}

func (b *browser) open(url string) { b.load(func() { b.call("Page.navigate", object{"url": url}) }) }

func (b *browser) eval(expression string) string {
	result := b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true, "awaitPromise": true})
	return fmt.Sprint(result["result"].(object)["value"])
}

func (b *browser) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s: %s is %s, want %s", b.eval("location.href"), expression, got, want)
	}
}

func (b *browser) enter() {
	b.load(func() {
		b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"})
	})
}

// tabTo presses Tab until the element with the focus matches a selector.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	for range 30 {
		if b.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			b.want("getComputedStyle(document.activeElement).outlineStyle", "solid")
			return
		}
		b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": "Tab", "windowsVirtualKeyCode": 9})
	}
	b.t.Fatalf("Tab does not reach %s", selector)
}

func TestInABrowser(t *testing.T) {
	reg := busy(t, 150)
	server := httptest.NewServer(dashboard.Handler(reg))
	defer server.Close()
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	must(t, err)
	must(t, dashboard.Write(t.Context(), reg, file))
	must(t, file.Close())
	b := newBrowser(t)

	// By keyboard alone: route a request, then find a tool and open its page.
	b.open(server.URL)
	b.tabTo("input")
	b.call("Input.insertText", object{"text": "send an email"})
	b.enter()
	b.want("document.querySelector('.chain .name').textContent", "post")
	b.want("document.querySelector('.parts .coverage').getBoundingClientRect().width > 10", "true")
	b.tabTo("[href='/catalog']")
	b.enter()
	b.tabTo("input")
	b.call("Input.insertText", object{"text": "resize"})
	b.enter()
	b.tabTo("a.name")
	b.enter()
	b.want("document.querySelector('.lead').textContent", "Resize 100% of images "+markup)

	urls := []string{"file://" + file.Name()}
	for path := range pages {
		urls = append(urls, server.URL+path)
	}
	b.call("Emulation.setDeviceMetricsOverride", object{"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	for _, url := range urls {
		b.open(url)
		b.want("document.querySelectorAll('#added, mark, script').length + performance.getEntriesByType('resource').length", "0")
		b.want("document.documentElement.scrollWidth <= innerWidth", "true")
		for scheme, colour := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(13, 16, 22)"} {
			b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
			b.want("getComputedStyle(document.body).backgroundColor", colour)
		}
	}
	if len(b.complaints) > 0 {
		t.Errorf("the browser logged: %q", b.complaints)
	}
}
