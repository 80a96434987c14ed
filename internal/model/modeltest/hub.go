package modeltest

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Hub answers as huggingface.co does for the given models, by name.
func Hub(models map[string]Folder) http.Handler {
	mux := http.NewServeMux()
	for name, folder := range models {
		revision := fmt.Sprintf("%x", sha1.Sum(folder["model.safetensors"]))
		var tree []map[string]any
		for path, data := range folder {
			entry := map[string]any{"type": "file", "path": path, "size": len(data),
				"oid": fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))}
			address := "/" + name + "/resolve/" + revision + "/" + path
			if strings.HasSuffix(path, ".safetensors") {
				// A large file is listed under its pointer's id, and served from elsewhere.
				entry["oid"], entry["lfs"] = revision, map[string]any{"oid": fmt.Sprintf("%x", sha256.Sum256(data))}
				mux.Handle(address, http.RedirectHandler("/large"+address, http.StatusFound))
				address = "/large" + address
			}
			tree = append(tree, entry)
			mux.Handle(address, answer(data))
		}
		listing, _ := json.Marshal(tree) // of strings and numbers only
		mux.Handle("/api/models/"+name, answer(fmt.Appendf(nil, `{"sha": %q}`, revision)))
		mux.Handle("/api/models/"+name+"/tree/"+revision, answer(listing))
	}
	return mux
}

func answer(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}
