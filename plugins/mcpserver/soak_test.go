package mcpserver

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	soakCalls = flag.Int("soak", 2500, "the number of calls in TestSoak; the long form is 100000")
	soakSeed  = flag.Uint64("soak-seed", 1, "the seed of TestSoak")
)

// usage is what the process holds while no call is in flight.
type usage struct{ heapKiB, descriptors, goroutines int }

func measure() usage {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/dev/fd")
	return usage{int(memory.HeapAlloc >> 10), len(descriptors), runtime.NumGoroutine()}
}

// soak is agents at work, while the servers under them crash.
type soak struct {
	*client
	// acknowledged counts the calls of steady.echo, whose server never crashes.
	acknowledged, crashes atomic.Int64
}

func (s *soak) step(random *rand.Rand) error {
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	var arguments, want string
	tool := "call"
	switch roll, message := random.IntN(1000), fmt.Sprint(random.Uint64()); {
	case roll < 8:
		s.crashes.Add(1)
		arguments = `{"name": "shaky.crash"}`
	case roll < 12:
		defer time.AfterFunc(time.Duration(random.IntN(3000))*time.Microsecond, cancel).Stop()
		arguments = `{"name": "shaky.sleep", "arguments": {"ms": 600000}}`
	case roll < 16:
		arguments, want = `{"name": "quick"}`, "done\n"
	case roll < 35:
		tool, arguments = "route", `{"request": "repeat a message `+message+`"}`
	case roll < 60:
		arguments = `{"name": "shaky.fail"}`
	case roll < 500:
		arguments = `{"name": "shaky.echo", "arguments": {"message": "` + message + `"}}`
	default:
		s.acknowledged.Add(1)
		arguments, want = `{"name": "steady.echo", "arguments": {"message": "`+message+`"}}`, message
	}
	result, err := s.send(ctx, tool, arguments)
	switch {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w", arguments, err)
	case want != "" && textOf(result) != want, tool == "route" && result.IsError:
		return fmt.Errorf("%s: got %s", arguments, textOf(result))
	}
	return nil
}

func (s *soak) round(number uint64, calls int) {
	const agents = 4
	var group sync.WaitGroup
	for agent := range uint64(agents) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(*soakSeed, number*agents+agent))
			for range calls / agents {
				if err := s.step(random); err != nil {
					s.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	// Each round ends with both servers running.
	s.eventually("the server to return", func() bool {
		result, err := s.send(s.Context(), "call", `{"name": "shaky.pid"}`)
		return err == nil && !result.IsError
	})
}

func TestSoak(t *testing.T) {
	m := newMachine(t)
	m.mocks("home/.config/plugins/mcp.json", "steady", "shaky")
	m.script("project/scripts/quick.sh", "Finish at once.", "echo done")
	m.probe()
	m.trust("project")
	s := &soak{client: m.connect(way{}, nil)}

	const rounds = 5
	s.round(0, *soakCalls/rounds)
	measure() // what earlier tests left takes some collecting
	s.round(1, *soakCalls/rounds)
	warm := measure()
	for number := uint64(2); number < rounds; number++ {
		s.round(number, *soakCalls/rounds)
		t.Logf("round %d: %+v after %+v", number, measure(), warm)
	}
	// The margins are for the database's pool of connections, which is bounded. A
	// buffer, descriptor or goroutine left by each crash would exceed them.
	m.eventually("memory, descriptors and goroutines to settle", func() bool {
		now := measure()
		return now.heapKiB < warm.heapKiB+400 && now.descriptors <= warm.descriptors+6 && now.goroutines <= warm.goroutines+2
	})
	if runs := m.runs("steady.echo"); int64(runs) != s.acknowledged.Load() || s.crashes.Load() == 0 {
		t.Errorf("%d of %d calls are recorded, over %d crashes", runs, s.acknowledged.Load(), s.crashes.Load())
	}
	t.Logf("%d crashes", s.crashes.Load())
}
