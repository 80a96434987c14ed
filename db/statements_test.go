package db

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestKeptStatementsNestAndSurviveErrors(t *testing.T) {
	store, err := Open(t.Context(), filepath.Join(t.TempDir(), "test.db"), "/workspace")
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	const query = "SELECT value FROM json_each(?)"
	var got []int
	err = store.Read(t.Context(), func(tx *Tx) error {
		if err := tx.Select(new([]int), query, "not JSON"); err == nil {
			t.Error("bad JSON was read")
		}
		outer, err := tx.Query(query, "[1, 2]")
		if err != nil {
			return err
		}
		defer outer.Close()
		for outer.Next() {
			var n int
			var inner []int
			if err := tx.Select(&inner, query, "[10, 20]"); err != nil {
				return err
			}
			if err := outer.Scan(&n); err != nil {
				return err
			}
			got = append(append(got, n), inner...)
		}
		return outer.Err()
	})
	if want := []int{1, 10, 20, 2, 10, 20}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestWatchFollowsAnotherProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	var stores [2]*Store
	for i := range stores {
		store, err := Open(t.Context(), path, filepath.Dir(path))
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		stores[i] = store
	}
	// The catalog, the settings and the time stay the same throughout.
	for _, files := range []string{"first", "later"} {
		if _, err := stores[0].Publish(t.Context(), Scan{Watch: Watch{Settings: "same", Files: []byte(files)}}, hookIndexer(nil)); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			var watch Watch
			err := stores[1].Read(t.Context(), func(tx *Tx) (err error) {
				watch, err = tx.Watch()
				return err
			})
			if err != nil || string(watch.Files) != files {
				t.Errorf("got %q, %v; want %q", watch.Files, err, files)
			}
		}
	}
}
