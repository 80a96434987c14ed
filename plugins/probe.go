package plugins

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/exec"
	"github.com/plugins/plugins/internal/fault"
)

// stageProbe marks the diagnostic of an entry that failed its probe.
const stageProbe = "probe"

// probe times the scripts that handle --help, and stores the results.
func (r *Registry) probe(ctx context.Context, st *state, entries []*db.Entry, options ScanOptions, result *ScanResult) error {
	scripts := slices.DeleteFunc(slices.Clone(entries), func(e *db.Entry) bool {
		return e.Status != db.StatusAvailable || !e.Launch.Help
	})
	confined := exec.CanSandbox() == nil
	held := func(e *db.Entry) bool { return e.Scope == db.ScopeProject && !confined && !st.config.Trusted }
	if slices.ContainsFunc(scripts, held) {
		if err := r.askTrust(ctx, st, entries, options.Confirm); err != nil {
			return err
		}
	}
	scripts = slices.DeleteFunc(scripts, func(e *db.Entry) bool {
		if held(e) {
			result.Held = append(result.Held, e.Name)
		}
		return held(e)
	})

	probes := make([]db.Probe, len(scripts))
	// More at once than there are cores would time the queue, not the script.
	r.sideBySide(ctx, "probing scripts", len(scripts), runtime.GOMAXPROCS(0), func(i int) {
		e := scripts[i]
		probes[i].ProbeKey = db.ProbeKey{PluginID: e.ID, Content: e.Content}
		probes[i].MS, probes[i].Failure = r.runner.Probe(ctx, r.launch(e), r.options.Env)
	})
	result.Probed += len(scripts)
	if err := ctx.Err(); err != nil {
		return err
	}
	return st.store.Write(ctx, func(tx *db.Tx) error { return tx.SaveProbes(probes) })
}

// sideBySide calls do with 0 to n-1, at most width at once, and reports progress.
func (r *Registry) sideBySide(ctx context.Context, task string, n, width int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(width)
	var done atomic.Int64
	r.options.Progress(task, 0, int64(n))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			do(i)
			r.options.Progress(task, done.Add(1), int64(n))
			return nil
		})
	}
	_ = group.Wait() // no task fails
	r.options.Progress(task, int64(n), int64(n))
}

func applyProbe(e *db.Entry, probe db.Probe) {
	e.LatencyMS = probe.MS
	if probe.Failure != "" && e.Status == db.StatusAvailable {
		e.Status = db.StatusUnavailable
		e.Diagnostic = &Diagnostic{Path: e.Path, Stage: stageProbe, Type: fault.ToolFailed,
			Reason: probe.Failure + "; fix it, then run: plugins scan --probe"}
	}
}
