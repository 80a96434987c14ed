package mcpserver

import (
	"net/http"
	"strings"
	"testing"
)

func TestHTTPGuards(t *testing.T) {
	m := newMachine(t)
	address := m.listen()
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("a port alone gave %s", address)
	}
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Origin", "", http.StatusOK},
		{"Origin", "http://localhost:6274", http.StatusOK},
		{"Origin", "http://[::1]:6274", http.StatusOK},
		{"Origin", "https://site.example", http.StatusForbidden},
		{"Origin", "http://localhost.example", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
		{"Host", "site.example", http.StatusForbidden},
		{"Authorization", "bearer " + testToken, http.StatusOK},
		{"Authorization", "", http.StatusUnauthorized},
		{"Authorization", "Bearer ", http.StatusUnauthorized},
		{"Authorization", "Bearer " + testToken + "x", http.StatusUnauthorized},
		{"Authorization", "Basic " + testToken, http.StatusUnauthorized},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test"}}}`))
		m.must(err)
		request.Header = http.Header{
			"Authorization": {"Bearer " + testToken}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		if request.Header.Set(c.header, c.value); c.header == "Host" {
			request.Host = c.value // the connection still goes to loopback
		}
		response, err := http.DefaultClient.Do(request)
		m.must(err)
		m.must(response.Body.Close())
		if response.StatusCode != c.want {
			t.Errorf("%s: %s gave %s, want %d", c.header, c.value, response.Status, c.want)
		}
	}
}

func TestHTTPNeedsAnAddressAndAToken(t *testing.T) {
	m := newMachine(t)
	for _, address := range []string{"", "localhost", "127.0.0.1:", "http://127.0.0.1:80"} {
		if _, err := Listen(t.Context(), address); err == nil || !strings.Contains(err.Error(), "HOST:PORT") {
			t.Errorf("%q: %v", address, err)
		}
	}
	m.start(Options{})
	listener, err := Listen(t.Context(), ":0")
	m.must(err)
	if err := m.server.Serve(t.Context(), listener, ""); err == nil {
		t.Error("it served without a token")
	}
}
