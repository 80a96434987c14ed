package main

import (
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plugins/plugins/internal/model"
	"github.com/plugins/plugins/internal/model/modeltest"
)

// TestModelScripts gives each script a hub of tiny models, and one in "$WORK/my modèle".
func TestModelScripts(t *testing.T) {
	tiny := modeltest.New(modeltest.Options{})
	hub := modeltest.Hub(map[string]modeltest.Folder{
		model.Default: tiny,
		"acme/other":  modeltest.New(modeltest.Options{Seed: 1, Type: "F16"}),
		"acme/t5":     {"config.json": []byte(`{"model_type": "t5"}`), "model.safetensors": []byte("weights")},
	})
	runScripts(t, "testdata/model", func(env *testscript.Env) error {
		server := httptest.NewServer(hub)
		env.Defer(server.Close)
		env.Setenv("HF_ENDPOINT", server.URL)
		env.Setenv("PLUGINS_MODEL", "")
		env.Setenv("DEFAULT", model.Default)
		return tiny.Save(filepath.Join(env.WorkDir, "my modèle"))
	})
}
