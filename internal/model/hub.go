package model

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/plugins/plugins/internal/fault"
)

// hub is a client of huggingface.co or a mirror of it, for one model.
type hub struct {
	endpoint, name string
	patience       time.Duration // how long the server may stay silent
}

// newHub honours the variables of Hugging Face's own clients.
func newHub(name string, getenv func(string) string) hub {
	h := hub{strings.TrimRight(cmp.Or(getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"), name, time.Minute}
	if seconds, err := strconv.ParseFloat(getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 64); err == nil && seconds > 0 {
		h.patience = time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	return h
}

// IsName reports whether s has the form of a model's name on the hub: owner/model.
func IsName(s string) bool {
	valid := func(part string) bool {
		return part != "" && len(part) <= 96 && part[0] != '.' && part[0] != '-' && !strings.ContainsFunc(part, func(r rune) bool {
			return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-", r)
		})
	}
	owner, model, _ := strings.Cut(s, "/")
	return valid(owner) && valid(model)
}

// file is one file of a model as the hub describes it.
type file struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Digest is in hex: the SHA-256 of a large file, or Git's SHA-1 of a small one.
	Digest string `json:"digest"`
}

// list returns the commit of the model's main branch, and that commit's files by path.
func (h hub) list(ctx context.Context) (revision string, files map[string]file, err error) {
	var info struct{ SHA string }
	if err := h.getJSON(ctx, "/api/models/"+h.name, &info); err != nil {
		return "", nil, err
	}
	if _, err := hex.DecodeString(info.SHA); err != nil || info.SHA == "" {
		return "", nil, errors.New("the hub's answer names no revision")
	}
	var tree []struct {
		Path, OID string
		Size      int64
		LFS       struct{ OID string }
	}
	if err := h.getJSON(ctx, "/api/models/"+h.name+"/tree/"+info.SHA+"?recursive=true", &tree); err != nil {
		return "", nil, err
	}
	files = map[string]file{}
	for _, entry := range tree {
		files[entry.Path] = file{entry.Path, entry.Size, cmp.Or(entry.LFS.OID, entry.OID)}
	}
	return info.SHA, files, nil
}

func (h hub) getJSON(ctx context.Context, path string, into any) error {
	return h.get(ctx, path, func(body io.Reader) error {
		if err := json.NewDecoder(io.LimitReader(body, maxTextBytes)).Decode(into); err != nil {
			return fmt.Errorf("%s did not answer as a model hub does: %w", h.host(), err)
		}
		return nil
	})
}

// download saves f into dir and checks it. It calls arrived with the size of each part.
func (h hub) download(ctx context.Context, revision string, f file, dir string, arrived func(int)) error {
	err := h.get(ctx, "/"+h.name+"/resolve/"+revision+"/"+f.Path, func(body io.Reader) error {
		return writeFile(filepath.Join(dir, f.Path), io.TeeReader(io.LimitReader(body, f.Size+1), counter(arrived)))
	})
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the connection broke during %s; try again", f.Path)
	} else if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return f.check(dir)
}

// get hands read the body of a successful answer. It gives up on a server that
// falls silent, however long a steady download takes.
func (h hub) get(ctx context.Context, path string, read func(io.Reader) error) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(h.patience, func() {
		cancel(fmt.Errorf("%s sent nothing for %v; try again, or raise HF_HUB_DOWNLOAD_TIMEOUT", h.host(), h.patience))
	})
	defer silence.Stop()
	defer func() {
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.endpoint+path, nil)
	if err != nil || request.URL.Host == "" {
		return fault.New(fault.InvalidConfig, "HF_ENDPOINT is not an address such as https://huggingface.co")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach %s (%w); check the network, or set %s to a folder that holds the model", h.host(), errors.Unwrap(err), Variable)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusOK:
		return read(io.TeeReader(response.Body, counter(func(int) { silence.Reset(h.patience) })))
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return fault.New(fault.ModelUnusable, "%s does not have it, or it is not public (HTTP %d)", h.host(), status)
	default:
		return fmt.Errorf("%s answered with HTTP %d; try again later", h.host(), status)
	}
}

// host names the hub in messages, without any password in its address.
func (h hub) host() string {
	if address, err := url.Parse(h.endpoint); err == nil {
		return address.Host
	}
	return "the hub"
}

// counter is a writer that reports how much is written.
type counter func(int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}

// check compares the copy of f in dir with its size and digest.
func (f file) check(dir string) error {
	saved, err := os.Open(filepath.Join(dir, f.Path))
	if err != nil {
		return fileError(f.Path, err)
	}
	defer saved.Close()
	digest := f.newHash()
	switch size, err := io.Copy(digest, saved); {
	case err != nil:
		return fileError(f.Path, err)
	case size != f.Size:
		return fault.New(fault.ModelUnusable, "%s has %d bytes instead of %d", f.Path, size, f.Size)
	case hex.EncodeToString(digest.Sum(nil)) != f.Digest:
		return fault.New(fault.ModelUnusable, "%s does not match its checksum", f.Path)
	}
	return nil
}

func (f file) newHash() hash.Hash {
	if len(f.Digest) == 2*sha256.Size {
		return sha256.New()
	}
	digest := sha1.New()
	_, _ = fmt.Fprintf(digest, "blob %d\x00", f.Size)
	return digest
}

// writeFile returns once the content is on the disk.
func writeFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	// Large writes let the system cache the file in large pages, which map faster.
	buffer := bufio.NewWriterSize(struct{ io.Writer }{out}, 4<<20)
	_, err = buffer.ReadFrom(content)
	return cmp.Or(err, buffer.Flush(), out.Sync(), out.Close())
}
