// Package dashboard shows a registry's reports as web pages. They hold no script,
// load nothing from elsewhere, run no tool and record nothing.
package dashboard

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/plugins"
)

// site reads what the pages show.
type site struct{ reg *plugins.Registry }

// frame is what surrounds every page.
type frame struct {
	Page, Title, Workspace string
	Now                    time.Time
	Body                   any
}

// Handler serves the pages. It answers only requests that are addressed to a
// loopback name, so that a web site cannot reach it by pointing its own name here.
func Handler(reg *plugins.Registry) http.Handler {
	s := site{reg}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", page(s, "overview", "Overview", s.overview))
	mux.Handle("GET /catalog", page(s, "catalog", "Catalog", s.catalog))
	mux.Handle("GET /tool", page(s, "tool", "Tool", s.tool))
	mux.Handle("GET /route", page(s, "route", "Route", s.route))
	mux.Handle("GET /missing", page(s, "missing", "Missing", s.missing))
	mux.Handle("GET /upkeep", page(s, "upkeep", "Upkeep", s.upkeep))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy()+"; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		if !loopback(r.Host) {
			http.Error(w, "the dashboard answers only to localhost and loopback addresses", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// Listen opens a loopback address, such as "127.0.0.1:0", and refuses any other:
// the pages have no login.
func Listen(address string) (net.Listener, error) {
	if !loopback(address) {
		return nil, fault.New(fault.Usage, "the dashboard listens on loopback only, such as 127.0.0.1:7878, not on %q", address)
	}
	return net.Listen("tcp", address)
}

func loopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

func page[T any](s site, name, title string, read func(context.Context, url.Values) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := read(r.Context(), r.URL.Query())
		f, status := s.frame(name, title, body), http.StatusOK
		if err != nil {
			f, status = s.frame("error", "Error", err.Error()), statusOf(err)
		}
		var html bytes.Buffer
		if err := served().ExecuteTemplate(&html, "frame", f); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = html.WriteTo(w)
	})
}

func (s site) frame(name, title string, body any) frame {
	if tool, ok := body.(*toolPage); ok && tool != nil {
		title = tool.Name
	}
	return frame{Page: name, Title: title, Workspace: filepath.Base(s.reg.Workspace()), Now: time.Now().UTC(), Body: body}
}

func statusOf(err error) int {
	switch plugins.ErrorCode(err) {
	case fault.ToolNotFound:
		return http.StatusNotFound
	case fault.Usage, fault.InvalidInput, fault.LimitExceeded:
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// Write writes the reports and the whole catalog as one HTML file that needs no server.
func Write(ctx context.Context, reg *plugins.Registry, w io.Writer) (err error) {
	s := site{reg}
	var report struct {
		Overview *overviewPage
		Missing  *missingPage
		Upkeep   *upkeepPage
		Catalog  *catalogPage
	}
	if report.Overview, err = s.overview(ctx, nil); err != nil {
		return err
	}
	if report.Missing, err = s.missing(ctx, nil); err != nil {
		return err
	}
	if report.Upkeep, err = s.upkeep(ctx, nil); err != nil {
		return err
	}
	if report.Catalog, err = s.search(ctx, filter{}, everything); err != nil {
		return err
	}
	return standalone().ExecuteTemplate(w, "frame", s.frame("report", "Report", report))
}
