package main

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// listPath gives the URL of every page, which the floor needs where there is no sitemap.
	listPath = "/_urls"
	// churnPath moves churnPercent of the pages, and puts them back when it is asked for again.
	churnPath    = "/_churn"
	churnPercent = 5
)

// edition is a site with its files made ahead, so that serving them costs little.
type edition struct {
	site
	bodies map[string][]byte
	shared []byte
}

func publish(s site) *edition {
	e := &edition{site: s, shared: s.sharedMarkup(), bodies: map[string][]byte{"/robots.txt": s.robots()}}
	if s.unlisted {
		return e
	}
	sitemaps, cores := make([][]byte, s.files), runtime.GOMAXPROCS(0)
	var makers sync.WaitGroup
	for core := range cores {
		makers.Go(func() {
			for file := core; file < s.files; file += cores {
				sitemaps[file] = s.sitemap(file)
			}
		})
	}
	makers.Wait()
	e.bodies["/sitemap.xml"] = s.index()
	for file, body := range sitemaps {
		e.bodies[s.sitemapPath(file)] = body
	}
	runtime.GC() // now, and not while something is timed
	return e
}

func (e *edition) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	body, kind := e.bodies[path], "application/xml"
	switch {
	case body == nil:
		n, _ := strconv.Atoi(path[strings.LastIndexByte(path, '-')+1:])
		if n >= e.urls() || e.path(n) != path {
			http.NotFound(w, r)
			return
		}
		body, kind = e.page(n, e.shared), "text/html; charset=utf-8"
	case strings.HasSuffix(path, ".gz"):
		kind = "application/gzip"
	case strings.HasSuffix(path, ".txt"):
		kind = "text/plain"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

func handlerOf(s site) http.HandlerFunc {
	original := publish(s)
	s.churn = churnPercent
	churned := sync.OnceValue(func() *edition { return publish(s) })
	var current atomic.Pointer[edition]
	current.Store(original)
	workers := make(chan struct{}, 64)
	if s.latency > 0 {
		const connections = 8
		workers = make(chan struct{}, connections) // asking a slow server for more at once gains nothing
	}
	return func(w http.ResponseWriter, r *http.Request) {
		switch e := current.Load(); {
		case r.URL.Path == churnPath && e == original:
			current.Store(churned())
		case r.URL.Path == churnPath:
			current.Store(original)
		case r.URL.Path == listPath:
			for _, url := range slices.Sorted(e.urlsWhere(always)) {
				fmt.Fprintln(w, url)
			}
		case s.twist == http2 && r.ProtoMajor != 2:
			http.Error(w, "This site is for timing HTTP/2", http.StatusHTTPVersionNotSupported)
		default:
			workers <- struct{}{}
			defer func() { <-workers }()
			time.Sleep(s.latency)
			e.ServeHTTP(w, r)
		}
	}
}

// serve prints the site's address once it is ready, and serves it until ctx ends.
func serve(ctx context.Context, s site, certificate string, out io.Writer) error {
	if s.twist == http2 && certificate == "" {
		return errors.New("-serve https needs -cert FILE")
	}
	server := httptest.NewUnstartedServer(nil)
	defer server.Close()
	s.origin = "http://" + server.Listener.Addr().String()
	if s.twist == http2 {
		s.origin, server.EnableHTTP2 = "https://"+server.Listener.Addr().String(), true
	}
	server.Config.Handler = handlerOf(s)
	if s.twist == http2 {
		server.StartTLS()
		text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		if err := os.WriteFile(certificate, text, 0o600); err != nil {
			return err
		}
	} else {
		server.Start()
	}
	fmt.Fprintln(out, s.origin)
	<-ctx.Done()
	return nil
}
