package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plugins/plugins/internal/mcptest"
)

func init() {
	programs[mcptest.Role] = mcptest.Main
	programs["mock-browser"] = mockBrowser
	scriptCommands["nowhere"] = nowhere
}

// mockBrowser URL prints a page.
func mockBrowser() {
	response, err := http.Get(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer response.Body.Close()
	_, _ = io.Copy(os.Stdout, response.Body)
}

// nowhere TEXT [FOLDER...] checks that the last output, and every file in the
// folders, lacks the text.
func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	check := func(where string, data []byte) {
		if bytes.Contains(data, []byte(args[0])) {
			ts.Fatalf("%s holds %s", where, args[0])
		}
	}
	check("the output", []byte(ts.ReadFile("stdout")+ts.ReadFile("stderr")))
	for _, dir := range args[1:] {
		ts.Check(filepath.WalkDir(ts.MkAbs(dir), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				check(path, []byte(ts.ReadFile(path)))
			}
			return err
		}))
	}
}

// TestServerScripts gives each script a server on loopback, at $REMOTE: /mcp wants a
// login, /keyed a header and /sse nothing.
func TestServerScripts(t *testing.T) {
	runScripts(t, "testdata/mcp", func(env *testscript.Env) error {
		server, err := mcptest.NewServer(mcptest.Options{})
		get := func(*http.Request) *mcp.Server { return server }
		streamable := mcp.NewStreamableHTTPHandler(get, nil)
		mux := http.NewServeMux()
		mux.Handle("/", mcptest.Protect(streamable))
		mux.Handle("/sse", mcp.NewSSEHandler(get, nil))
		mux.HandleFunc("/keyed", func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer hush-right" {
				http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusUnauthorized)
				return
			}
			streamable.ServeHTTP(w, r)
		})
		web := httptest.NewServer(mux)
		env.Defer(web.Close)
		env.Setenv("REMOTE", web.URL)
		return err
	})
}
