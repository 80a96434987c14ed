package places

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyARealWorktreeSharesItsRepositorysDatabase(t *testing.T) {
	dir := t.TempDir()
	for path, text := range map[string]string{
		"repo/.git/worktrees/fix/gitdir":    filepath.Join(dir, "fix", ".git") + "\n",
		"repo/.git/worktrees/fix/commondir": "../..\n",
		"repo/api/keep":                     "",
		"fix/.git":                          "gitdir: ../repo/.git/worktrees/fix\r\n",
		"fix/api/keep":                      "",
		"claims/.git":                       "gitdir: ../repo/.git/worktrees/fix\n",
		"forges/.git":                       "gitdir: own\n",
		"forges/own/gitdir":                 "../.git\n",
		"forges/own/commondir":              "../../repo/.git\n",
	} {
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	database := func(workspace string) string {
		p, err := Find(filepath.Join(dir, workspace), func(key string) string { return map[string]string{"HOME": dir}[key] })
		if err != nil {
			t.Fatal(err)
		}
		return p.Database()
	}
	for _, test := range []struct {
		a, b  string
		share bool
	}{
		{"repo", "fix", true}, {"repo/api", "fix/api", true},
		{"repo", "repo/api", false}, {"repo", "claims", false}, {"repo", "forges", false},
	} {
		if got := database(test.a) == database(test.b); got != test.share {
			t.Errorf("%s and %s share a database: %t", test.a, test.b, got)
		}
	}
}
