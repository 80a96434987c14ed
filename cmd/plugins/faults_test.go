//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/plugins/plugins/internal/scratch"
)

var (
	faultRounds = flag.Int("faults.rounds", 1, "make the fault tests this many times as long")
	faultSeed   = flag.Uint64("faults.seed", 1, "the seed of the fault tests' choices")
)

// numberedCatalog returns n tools whose descriptions carry a mark.
func numberedCatalog(n int, mark string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `{"name": "tool%d", "description": "Polish widget number %d, %s"}`+"\n", i, i, mark)
	}
	return text.String()
}

// inspect reads the database as it lies, without the scan that the product would make first.
func inspect(box *scratch.Box, query string) (value string) {
	database, err := sql.Open("sqlite", strings.TrimSpace(box.Run("db", "path")))
	box.Check(err)
	defer database.Close()
	box.Check(database.QueryRow(query).Scan(&value))
	return value
}

func wantIntact(t *testing.T, box *scratch.Box) {
	t.Helper()
	if got := inspect(box, "PRAGMA integrity_check"); got != "ok" {
		t.Fatalf("integrity_check: %s", got)
	}
}

func TestManyProcessesFromNoDatabase(t *testing.T) {
	box := scratch.New(t)
	box.Write("scripts/greet.sh", "#!/bin/sh\n# Greet a visitor.\necho hello\n")
	box.Write(".plugins/catalogs/a.jsonl", numberedCatalog(300, "gently"))
	var acknowledged atomic.Int64
	var group sync.WaitGroup
	for process := range 32 {
		group.Go(func() {
			random := rand.New(rand.NewPCG(*faultSeed, uint64(process)))
			for step := range 5 * *faultRounds {
				args := [][]string{{"route", "greet a visitor"}, {"exec", "greet"}, {"report", "--plugin", "tool7", "--ok"}, {"scan"}}[random.IntN(4)]
				if args[0] == "scan" {
					box.Write(fmt.Sprintf("scripts/new%d_%d.sh", process, step), "# Polish a widget.\n")
				}
				var stderr bytes.Buffer
				cmd := box.Command(args...)
				cmd.Stderr = &stderr
				if err := cmd.Run(); err != nil || stderr.Len() > 0 {
					t.Errorf("%s: %v: %s", args, err, &stderr)
				} else if args[0] == "exec" || args[0] == "report" {
					acknowledged.Add(1)
				}
			}
		})
	}
	group.Wait()
	want := fmt.Sprintf("%d\t%[1]d", acknowledged.Load())
	if got := box.SQL("SELECT count(*), (SELECT sum(runs) FROM reliability) FROM runs"); got != want {
		t.Errorf("runs: got %s, want %s", got, want)
	}
	wantIntact(t, box)
}

func TestAScanInProgressHoldsUpNothing(t *testing.T) {
	box := scratch.New(t)
	box.Write("scripts/greet.sh", "# Greet a visitor.\n")
	gone := box.Write("scripts/wave.sh", "# Wave goodbye.\n")
	box.Run("scan")
	endless := flock.New(strings.TrimSpace(box.Run("db", "path")) + "-scan.lock")
	box.Check(endless.Lock())
	defer endless.Close()
	box.Check(os.Remove(gone))

	if got := box.Run("route", "greet a visitor, then wave goodbye", "--json"); !strings.Contains(got, "scripts/greet.sh") || strings.Contains(got, "scripts/wave.sh") {
		t.Errorf("got %s", got)
	}
	box.Run("exec", "greet")
	box.Run("report", "--plugin", "greet", "--ok")
	if got := box.SQL("SELECT count(*) FROM runs"); got != "2" {
		t.Errorf("%s runs", got)
	}
}

// killRepeatedly lets the first command finish to learn how long it takes, and
// kills each later one at a random point of that time. It calls check after each.
func killRepeatedly(t *testing.T, next func(round int) *exec.Cmd, check func(round int, finished bool)) {
	t.Helper()
	random := rand.New(rand.NewPCG(*faultSeed, 0))
	var whole time.Duration
	for round := range 1 + 12**faultRounds {
		cmd := next(round)
		began := time.Now()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if round > 0 {
			defer time.AfterFunc(time.Duration(random.Float64()*float64(whole)), func() { _ = cmd.Process.Kill() }).Stop()
		}
		err := cmd.Wait()
		if cmd.ProcessState.Exited() && err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		if round == 0 {
			whole = time.Since(began)
		}
		check(round, err == nil)
	}
}

func TestKilledScanLeavesTheOldCatalogOrTheNew(t *testing.T) {
	box := scratch.New(t)
	last := ""
	killRepeatedly(t, func(round int) *exec.Cmd {
		box.Write(".plugins/catalogs/a.jsonl", numberedCatalog(1500, fmt.Sprintf("%04d", round)))
		return box.Command("scan")
	}, func(round int, finished bool) {
		got := inspect(box, "SELECT count(*) || ' ' || group_concat(DISTINCT substr(description, -4)) FROM plugins")
		if want := fmt.Sprintf("1500 %04d", round); got != want && (finished || got != last) {
			t.Fatalf("got %s, want %s or %s", got, want, last)
		}
		last = got
		wantIntact(t, box)
	})
	box.Run("scan")
	if got := inspect(box, "SELECT count(*) FROM entries"); got != "1500" {
		t.Errorf("%s versions are left", got)
	}
}

func TestKilledMigrationLeavesADatabaseThatOpens(t *testing.T) {
	box := scratch.New(t)
	box.Write("scripts/greet.sh", "# Greet a visitor.\n")
	killRepeatedly(t, func(int) *exec.Cmd {
		box.Env = append(box.Env, "PLUGINS_DB="+filepath.Join(t.TempDir(), "new.db"))
		return box.Command("list")
	}, func(int, bool) {
		if got := box.SQL("SELECT name FROM plugins"); got != "greet" {
			t.Fatalf("got %q", got)
		}
		wantIntact(t, box)
	})
}

func TestKilledReportIsRecordedWholeOrNotAtAll(t *testing.T) {
	box := scratch.New(t)
	box.Write("scripts/greet.sh", "# Greet a visitor.\n")
	box.Run("scan")
	const batch = 1000
	outcomes := box.Write("outcomes.jsonl", strings.Repeat(`{"plugin": "greet", "ok": true, "ms": 5}`+"\n", batch))
	before := 0
	killRepeatedly(t, func(int) *exec.Cmd { return box.Command("report", "--batch", outcomes) }, func(_ int, finished bool) {
		runs, _ := strconv.Atoi(inspect(box, "SELECT count(*) FROM runs"))
		if total := inspect(box, "SELECT runs FROM reliability"); total != strconv.Itoa(runs) || runs != before+batch && (finished || runs != before) {
			t.Fatalf("%d runs and a total of %s, after %d", runs, total, before)
		}
		before = runs
		wantIntact(t, box)
	})
}

func TestKilledInstallLeavesTheOldToolOrTheNew(t *testing.T) {
	box := scratch.New(t)
	last := ""
	killRepeatedly(t, func(round int) *exec.Cmd {
		code := box.Write("tool.sh", fmt.Sprint("printf ", round))
		return box.Command("install", "tool", "--yes", "--runtime", "sh", "--code", code, "--description", strconv.Itoa(round), "--selftest-args", "{}")
	}, func(round int, finished bool) {
		got := box.Run("exec", "tool")
		if described := box.SQL("SELECT description FROM plugins"); described != got || got != strconv.Itoa(round) && (finished || got != last) {
			t.Fatalf("round %d: the tool says %q and its manifest %q", round, got, described)
		}
		last = got
	})
}

// underLimit runs a command under one of the shell's ulimit settings.
func underLimit(box *scratch.Box, limit string, args ...string) (stdout, stderr string, err error) {
	cmd := box.Command(args...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `trap '' XFSZ; ulimit ` + limit + ` && exec "$@"`, "sh"}, cmd.Args...)
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

// A limit on file size stands in for a full disk, which only root could arrange.
func TestNoRoomToWriteLosesNothing(t *testing.T) {
	for _, blocks := range []string{"-f 0", "-f 80"} {
		box := scratch.New(t)
		box.Write("scripts/greet.sh", "# Greet a visitor.\necho hello\n")
		box.Run("exec", "greet")
		box.Write(".plugins/catalogs/a.jsonl", numberedCatalog(1000, "gently"))

		if _, stderr, err := underLimit(box, blocks, "scan"); err == nil || !strings.Contains(stderr, "space") {
			t.Errorf("%s: scan: %v: %s", blocks, err, stderr)
		}
		if stdout, stderr, err := underLimit(box, blocks, "exec", "greet"); err != nil || stdout != "hello\n" || !strings.Contains(stderr, "nothing was recorded") {
			t.Errorf("%s: exec: %v: %q, %s", blocks, err, stdout, stderr)
		}
		if stdout, stderr, err := underLimit(box, blocks, "route", "tool7"); err != nil || !strings.Contains(stdout, "tool7") {
			t.Errorf("%s: route: %v: %q, %s", blocks, err, stdout, stderr)
		}
		if got := box.SQL("SELECT count(*) FROM runs"); got != "1" {
			t.Errorf("%s: %s runs", blocks, got)
		}
		wantIntact(t, box)
	}
}

func TestDamageInsideTheFileIsNamedAndAToolStillRuns(t *testing.T) {
	box := scratch.New(t)
	box.Write("scripts/greet.sh", "# Greet a visitor.\necho hello\n")
	box.Run("scan")
	path := strings.TrimSpace(box.Run("db", "path"))
	inspect(box, "SELECT count(*) FROM entries") // closing this connection empties the WAL into the file
	data, err := os.ReadFile(path)
	box.Check(err)
	copy(data[8192:], bytes.Repeat([]byte{0xff}, len(data)))
	box.Check(os.WriteFile(path, data, 0o600))

	if output, err := box.Command("list").CombinedOutput(); err == nil || !bytes.Contains(output, []byte("is damaged")) {
		t.Errorf("list: %v: %s", err, output)
	}
	if got := box.Run("exec", "greet"); got != "hello\n" {
		t.Errorf("exec: %q", got)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(data, after) {
		t.Error("the damaged file was changed")
	}
}
