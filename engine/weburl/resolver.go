package weburl

import (
	"bytes"
	"strings"

	"golang.org/x/net/idna"
)

// Resolver normalises the URLs of one document after another. Usual addresses cost no allocation.
// It belongs to one goroutine.
type Resolver struct {
	site       string
	base       string // normalised; empty when there is none
	baseOrigin string
	basePath   []byte
	origins    originCache
	path       []byte // holds a path that had to be rewritten
	absolute   []byte // holds a reference that had to be given a scheme
}

// NewResolver resolves against base; without a usable one, only absolute URLs are accepted.
// With a site, a reference that starts with a hostname on that site gets the base's scheme.
func NewResolver(base, site string) *Resolver {
	r := &Resolver{site: site}
	r.Reset(base)
	return r
}

// Reset changes the base and keeps what is known about origins.
func (r *Resolver) Reset(base string) {
	r.base, r.baseOrigin = "", ""
	if base == "" {
		return
	}
	if ref, err := r.Resolve([]byte(base)); err == nil {
		r.base, r.baseOrigin = ref.String(), ref.Origin
		r.basePath = append(r.basePath[:0], ref.Path...)
	}
}

// Resolve normalises raw. The error is ErrNotWeb, ErrTooLong or ErrInvalid.
func (r *Resolver) Resolve(raw []byte) (ref Ref, err error) {
	err = r.ResolveInto(&ref, raw)
	return ref, err
}

// ResolveInto is Resolve for tight loops, where copying a Ref would take as long as making it.
func (r *Resolver) ResolveInto(ref *Ref, raw []byte) (err error) {
	// Nearly every address is a clean path on an origin that was just seen.
	if known := r.origins.guess(raw); known != nil && len(raw)+len(known.origin) <= MaxLength {
		if path := raw[len(known.written):len(raw):len(raw)]; isClean(path) {
			ref.Origin, ref.Path, ref.Relative = known.origin, path, false
			return nil
		}
	}
	*ref, err = r.resolveWithinLimit(raw)
	return err
}

func (r *Resolver) resolveWithinLimit(raw []byte) (Ref, error) {
	raw = trim(raw)
	if len(raw) > MaxLength {
		if hash := bytes.IndexByte(raw[:MaxLength], '#'); hash >= 0 {
			raw = raw[:hash+1]
		} else if scheme := schemeOf(raw); scheme != nil && !isWebScheme(scheme) {
			return Ref{}, ErrNotWeb
		} else {
			return Ref{}, ErrTooLong
		}
	}
	ref, err := r.resolve(raw)
	if len(ref.Origin)+len(ref.Path) > MaxLength {
		return Ref{}, ErrTooLong
	}
	return ref, err
}

func (r *Resolver) resolve(raw []byte) (Ref, error) {
	if known := r.origins.guess(raw); known != nil { // ResolveInto has taken the clean paths
		return r.rewrite(Ref{Origin: known.origin}, raw, nil, raw[len(known.written):])
	}
	if r.site != "" && r.startsWithSiteHost(raw) {
		return r.withScheme("//", raw)
	}
	scheme := schemeOf(raw)
	switch {
	case scheme == nil:
		return r.resolveRelative(raw)
	case !isWebScheme(scheme):
		return Ref{}, ErrNotWeb
	}
	origin, rest, ok := r.origins.cut(raw, len(scheme))
	if !ok {
		return r.askParser(raw)
	}
	return r.withPath(Ref{Origin: origin}, raw, rest)
}

func (r *Resolver) resolveRelative(raw []byte) (Ref, error) {
	ref := Ref{Origin: r.baseOrigin, Relative: true}
	switch {
	case r.base == "":
		if bytes.ContainsAny(raw, "\t\n\r") { // they may hide a scheme
			return r.askParser(raw)
		}
		return Ref{}, ErrInvalid
	case len(raw) == 0 || raw[0] == '#':
		ref.Path = r.basePath
		return ref, nil
	case bytes.HasPrefix(raw, []byte("//")):
		return r.withScheme("", raw)
	case raw[0] == '/':
		return r.withPath(ref, raw, raw)
	}
	kept := withoutQuery(r.basePath)
	if raw[0] != '?' {
		kept = kept[:bytes.LastIndexByte(kept, '/')+1]
	}
	return r.rewrite(ref, raw, kept, raw)
}

// withScheme resolves raw with the base's scheme and slashes put before it.
func (r *Resolver) withScheme(slashes string, raw []byte) (Ref, error) {
	scheme := "https:"
	if strings.HasPrefix(r.base, "http:") {
		scheme = "http:"
	}
	r.absolute = append(append(append(r.absolute[:0], scheme...), slashes...), raw...)
	var ref Ref
	var err error
	if origin, rest, ok := r.origins.cut(r.absolute, len(scheme)-1); ok {
		ref, err = r.withPath(Ref{Origin: origin}, r.absolute, rest)
	} else {
		ref, err = r.askParser(r.absolute)
	}
	ref.Relative = err == nil
	return ref, err
}

// withPath completes ref with rest, which is all that follows the origin in raw.
func (r *Resolver) withPath(ref Ref, raw, rest []byte) (Ref, error) {
	if len(rest) == 0 || rest[0] != '/' {
		return r.rewrite(ref, raw, []byte("/"), rest)
	}
	if !isClean(rest) {
		return r.rewrite(ref, raw, nil, rest)
	}
	ref.Path = rest[:len(rest):len(rest)]
	return ref, nil
}

// rewrite completes ref with the normalised start of a path and the rest of it as written.
func (r *Resolver) rewrite(ref Ref, raw, start, rest []byte) (Ref, error) {
	var ok bool
	if r.path, ok = appendPath(append(r.path[:0], start...), rest); !ok {
		return r.askParser(raw)
	}
	ref.Path = removeDotSegments(r.path)
	return ref, nil
}

func (r *Resolver) askParser(raw []byte) (Ref, error) {
	origin, path, err := parse(raw, r.base)
	if err != nil {
		return Ref{}, err
	}
	scheme := schemeOf(raw)
	absolute := scheme != nil && bytes.HasPrefix(raw[len(scheme):], []byte("://"))
	return Ref{Origin: origin, Path: path, Relative: r.base != "" && !absolute}, nil
}

// startsWithSiteHost recognises an address such as "www.example.com/a", which lacks only its scheme.
func (r *Resolver) startsWithSiteHost(raw []byte) bool {
	end, ascii := 0, true
	for ; end < len(raw) && (class[raw[end]]&unreserved != 0 || raw[end] >= 0x80); end++ {
		ascii = ascii && raw[end] < 0x80
	}
	name, rest := raw[:end], raw[end:]
	if len(rest) > 0 && (strings.IndexByte("/?#:", rest[0]) < 0 || bytes.HasPrefix(rest, []byte(":/"))) {
		return false
	}
	if !ascii {
		if bytes.IndexByte(name, '.') < 0 {
			return false
		}
		host, err := idna.Lookup.ToASCII(string(name))
		return err == nil && OnSite(host, r.site)
	}
	extra := len(name) - len(r.site)
	return (extra == 0 || extra > 1 && name[extra-1] == '.') && bytes.EqualFold(name[extra:], []byte(r.site))
}

// trim drops the spaces and control characters around an address, as browsers do.
func trim(raw []byte) []byte {
	for len(raw) > 0 && raw[0] <= ' ' {
		raw = raw[1:]
	}
	for len(raw) > 0 && raw[len(raw)-1] <= ' ' {
		raw = raw[:len(raw)-1]
	}
	return raw
}

// schemeOf returns the scheme that raw starts with, or nil.
func schemeOf(raw []byte) []byte {
	for i, c := range raw {
		switch {
		case isLetter(c):
		case i > 0 && c == ':':
			return raw[:i]
		case i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.':
			return nil
		}
	}
	return nil
}

func isWebScheme(scheme []byte) bool {
	return string(scheme) == "https" || bytes.EqualFold(scheme, []byte("http")) || bytes.EqualFold(scheme, []byte("https"))
}
