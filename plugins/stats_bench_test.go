package plugins

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plugins/plugins/db"
)

// ledgerWorkspace opens a registry whose tools each do one thing to one kind of record.
func ledgerWorkspace(b *testing.B, tools int) *Registry {
	verbs := strings.Fields("create delete list export validate merge search archive translate sign")
	nouns := strings.Fields("invoice image ticket contact report calendar playlist branch dataset recipe shipment survey lease")
	var catalog []byte
	for i := range tools {
		verb, noun := verbs[i%len(verbs)], nouns[i%len(nouns)]
		catalog = fmt.Appendf(catalog, `{"name": "app%d.%s_%s", "description": "%s one %s in the store of app%d."}`+"\n", i/20, verb, noun, verb, noun, i/20)
	}
	dir := b.TempDir()
	err := os.MkdirAll(filepath.Join(dir, ".plugins", "catalogs"), 0o777)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, ".plugins", "catalogs", "tools.jsonl"), catalog, 0o666)
	}
	if err != nil {
		b.Fatal(err)
	}
	reg, err := Open(b.Context(), Options{Dir: dir, Env: []string{"HOME=" + b.TempDir(), "PLUGINS_MODEL=off"}})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { reg.Close() })
	return reg
}

// recordAYear records runs over the past year. A few tools get most, and one in ten fails.
func recordAYear(b *testing.B, reg *Registry, runs int) {
	const batch = 10_000
	st, err := reg.current(b.Context())
	var entries []*db.Entry
	if err == nil {
		err = st.store.Read(b.Context(), func(tx *db.Tx) (err error) {
			entries, err = tx.All(st.outlook)
			return err
		})
	}
	random := rand.New(rand.NewPCG(1, 2))
	popular := rand.NewZipf(random, 1.1, 1, uint64(len(entries)-1))
	gap := 365 * 24 * time.Hour / time.Duration(runs)
	for left := runs; left > 0 && err == nil; {
		some := make([]db.Run, min(batch, left))
		for i := range some {
			left--
			some[i] = db.Run{Entry: entries[popular.Uint64()], OK: random.IntN(10) > 0, MS: new(random.Int64N(900)),
				At: st.outlook.Now.Add(-gap * time.Duration(left)), Via: "exec"}
		}
		err = st.save(b.Context(), func(tx *db.Tx) error {
			_, err := tx.RecordAll(some, st.outlook)
			return err
		})
	}
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkAMillionRuns reports ratios of median times. Each operation opens the
// database anew, as a command does, and they take turns so that load hits all alike.
func BenchmarkAMillionRuns(b *testing.B) {
	for _, tools := range []int{200, 8231} {
		b.Run(fmt.Sprint(tools, "tools"), func(b *testing.B) {
			fresh, busy := ledgerWorkspace(b, tools), ledgerWorkspace(b, tools)
			recordAYear(b, busy, 1_000_000)
			route := func(r *Registry) error {
				_, err := r.Route(b.Context(), "export the invoice and sign the lease", RouteOptions{})
				return err
			}
			stats := func(since time.Time) func(*Registry) error {
				return func(r *Registry) error {
					_, err := r.Stats(b.Context(), StatsOptions{Since: since, Limit: 20})
					return err
				}
			}
			times := make(map[string][]time.Duration)
			measure := func(name string, like *Registry, do func(*Registry) error) {
				start := time.Now()
				r, err := Open(b.Context(), like.options)
				if err == nil {
					err = do(r)
					r.Close()
				}
				if times[name] = append(times[name], time.Since(start)); err != nil {
					b.Fatal(err)
				}
			}
			for b.Loop() {
				measure("fresh", fresh, route)
				measure("route", busy, route)
				measure("stats", busy, stats(time.Time{}))
				measure("month", busy, stats(time.Now().AddDate(0, 0, -30)))
			}
			median := func(name string) float64 { return slices.Sorted(slices.Values(times[name]))[len(times[name])/2].Seconds() }
			b.ReportMetric(1000*median("route"), "route-ms")
			b.ReportMetric(median("route")/median("fresh"), "route/fresh-route")
			b.ReportMetric(median("stats")/median("route"), "stats/route")
			b.ReportMetric(median("month")/median("route"), "stats-30d/route")
			health, err := busy.CheckDatabase(b.Context())
			if err != nil || !health.OK || health.Runs != 1_000_000 {
				b.Fatal(health, err)
			}
			b.ReportMetric(float64(health.Bytes)/1e6, "MB")
		})
	}
}
