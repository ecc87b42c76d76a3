package weburl

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestParts(t *testing.T) {
	for name, c := range map[string]struct {
		part func(string) string
		want map[string]string
	}{
		"Split": {func(url string) string { origin, path := Split(url); return origin + " " + path }, map[string]string{
			"https://a.test:81/b?c=/": "https://a.test:81 /b?c=/", "http://a.test": "http://a.test ", "/go?to=http://a/b": " /go?to=http://a/b",
		}},
		"Host": {Host, map[string]string{"https://a.test:81/b:c": "a.test", "http://[::1]:81": "::1", "": ""}},
		"Site": {Site, map[string]string{"www.www.a.test": "www.a.test", "www2.a.test": "www2.a.test"}},
		"OnSite": {func(host string) string { return strconv.FormatBool(OnSite(host, "a.test")) }, map[string]string{
			"a.test": "true", "x.y.a.test": "true", "data.test": "false", "test": "false",
		}},
		"Depth":      {func(path string) string { return strconv.Itoa(Depth(path)) }, map[string]string{"/": "0", "/?a/b": "0", "/a//b/": "2"}},
		"Section":    {Section, map[string]string{"/": "/", "/about": "/", "/a?b/c": "/", "/blog/": "/blog/", "/blog/a/b": "/blog/"}},
		"Subsection": {Subsection, map[string]string{"/": "", "/blog/a": "", "/blog/a?b/": "", "/blog/2026/a/b": "/blog/2026/"}},
		"Folder": {Folder, map[string]string{
			"/": "/", "/de/blog": "/de/blog/", "/de/blog/?a/b": "/de/blog/", "/de/index.html": "/de/", "/docs/3.12": "/docs/3.12/",
		}},
		"InFolder": {func(path string) string { return strconv.FormatBool(InFolder([]byte(path), "/de/blog/")) }, map[string]string{
			"/de/blog": "true", "/de/blog?x": "true", "/de/blog/a": "true", "/de/blogroll": "false", "/de": "false",
		}},
		"Decode": {Decode, map[string]string{
			"/th%C3%A9%20%F0%9F%98%80": "/thé 😀", "/%2F%25%0A%C2%85%E2%80%AE%E9%C3": "/%2F%25%0A%C2%85%E2%80%AE%E9%C3", "/%C3%C3%A9%": "/%C3é%",
		}},
		"Readable": {Readable, map[string]string{"https://xn--bcher-kva.example:81/%C3%BC": "https://bücher.example:81/ü", "/xn--a": "/xn--a"}},
	} {
		for in, want := range c.want {
			if got := c.part(in); got != want {
				t.Errorf("%s(%q) = %q, want %q", name, in, got, want)
			}
		}
	}
}

func TestDepthCountsSegmentsAtEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		path := make([]byte, random.IntN(40))
		for i := range path {
			const alphabet = "////////aaaa....0000>>>>@@@@?"
			path[i] = alphabet[random.IntN(len(alphabet))]
		}
		before, _, _ := strings.Cut(string(path), "?")
		want := len(strings.FieldsFunc(before, func(r rune) bool { return r == '/' }))
		if Depth(path) != want || Depth(string(path)) != want {
			t.Fatalf("Depth(%q) = %d, want %d", path, Depth(path), want)
		}
	}
}
