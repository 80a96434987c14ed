package model

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/plugins/plugins/internal/model/modeltest"
)

// embedCached checks the vectors that come through the cache, and returns how many it lacked.
func embedCached(t *testing.T, s Store, m *Model, texts []string, role Role) (lacked int) {
	t.Helper()
	got, err := s.Embed(t.Context(), m, texts, role, func(_, total int) { lacked = total })
	if err != nil {
		t.Error(err)
	}
	want := must(m.Embed(t.Context(), texts, role))
	if !slices.EqualFunc(got, want, func(a []byte, b []float32) bool { return bytes.Equal(a, Pack(b)) }) {
		t.Error("the cached vectors differ from fresh ones")
	}
	return lacked
}

func TestCacheEmbedsNothingTwice(t *testing.T) {
	s, m, texts := Store{filepath.Join(t.TempDir(), "a cache?é")}, openFolder(t, tiny()), sentences(10)
	other := openFolder(t, modeltest.New(modeltest.Options{Seed: 1}))
	prefixed := openDir(t, save(t, tiny(), filepath.Join(t.TempDir(), "e5")))
	for i, step := range []struct {
		model *Model
		texts []string
		role  Role
		want  int
	}{
		{m, nil, Passage, 0},
		{m, slices.Concat(texts[:6], texts[:6]), Passage, 6},
		{m, texts, Passage, 4},
		{m, texts, Query, 0},
		{other, texts, Passage, 10},
		{prefixed, texts, Passage, 10},
		{prefixed, texts, Query, 10},
	} {
		if got := embedCached(t, s, step.model, step.texts, step.role); got != step.want {
			t.Errorf("step %d computed %d vectors, want %d", i, got, step.want)
		}
	}
}

func TestCacheResumes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s, m, texts := Store{t.TempDir()}, openFolder(t, tiny()), sentences(3*textsPerCore)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := s.Embed(ctx, m, texts, Passage, func(done, _ int) {
		if done > 0 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("error %v, want a cancel", err)
	}
	if got := embedCached(t, s, m, texts, Passage); got != 2*textsPerCore {
		t.Errorf("computed %d vectors after the interruption, want %d", got, 2*textsPerCore)
	}
}

func TestCacheIsShared(t *testing.T) {
	s, m, texts := Store{t.TempDir()}, openFolder(t, tiny()), sentences(200)
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() { embedCached(t, s, m, texts, Passage) })
	}
	group.Wait()
	if got := embedCached(t, s, m, texts, Passage); got != 0 {
		t.Errorf("%d vectors were not saved", got)
	}
}

func TestCacheThatCannotBeWritten(t *testing.T) {
	s := Store{filepath.Join(save(t, modeltest.Folder{"file": nil}, t.TempDir()), "file", "cache")}
	if got := embedCached(t, s, openFolder(t, tiny()), sentences(5), Passage); got != 5 {
		t.Errorf("computed %d vectors, want 5", got)
	}
}

func TestDamagedCacheIsReplaced(t *testing.T) {
	m, texts := openFolder(t, tiny()), sentences(100)
	for _, intact := range []int{0, 4096} {
		s := Store{t.TempDir()}
		embedCached(t, s, m, texts, Passage)
		data := must(os.ReadFile(s.vectorFile(m.ID())))
		copy(data[intact:], bytes.Repeat([]byte("junk"), len(data)))
		save(t, modeltest.Folder{m.ID() + ".db": data}, s.vectors())
		if first, second := embedCached(t, s, m, texts, Passage), embedCached(t, s, m, texts, Passage); first != 100 || second != 0 {
			t.Errorf("with %d bytes intact: computed %d and then %d vectors, want 100 and 0", intact, first, second)
		}
	}
}
