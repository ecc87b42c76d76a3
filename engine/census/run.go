// Package census holds a run: its rows in columns, its ledger of sitemap files, and its status.
//
// A Builder grows the rows. Everything else reads a snapshot, which never changes, so views,
// exports and checkpoints need no locks.
package census

import (
	"slices"
	"strings"
	"time"

	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/engine/words"
)

// MaxURLs is the most unique URLs that one run may see.
const MaxURLs = 20_000_000

// Run is one map or import.
type Run struct {
	Info
	Ledger
	Rows *Rows
}

// Status says how far a run can be trusted.
type Status string

// The statuses of a run.
const (
	Running     Status = "running"
	Complete    Status = "complete"
	Partial     Status = "partial"
	Empty       Status = "empty"
	Failed      Status = "failed"
	Cancelled   Status = "cancelled"
	Interrupted Status = "interrupted"
)

// Whole reports whether nothing that was asked for is unread.
func (s Status) Whole() bool { return s == Complete || s == Empty }

// Reading is a source that a run read to its end.
type Reading string

// The sources that a run can read to their end.
const (
	ReadSitemaps Reading = "sitemaps"
	ReadSeedPage Reading = "seed_page"
	ReadWalk     Reading = "walk"
)

// Info is the part of a run that is small enough to list. Its JSON form is the library's.
type Info struct {
	// ID is the run's number in a library; 0 until it is saved.
	ID   int    `json:"id"`
	Name string `json:"name,omitempty"`
	// Seed is the normalised address, or the file, that the user gave.
	Seed string `json:"seed"`
	// Root is the address that scope and folder were measured from: the seed, or where it has
	// moved to. It is empty for a local file or an import, to which no scope applies.
	Root string `json:"root,omitempty"`
	// Domain is the hostname that the run is filed under.
	Domain string `json:"domain"`
	// Direct marks a seed that was itself a sitemap: only that tree was read.
	Direct   bool `json:"direct,omitempty"`
	Imported bool `json:"imported,omitempty"`
	// Headers names an import's other columns, in the order of each row's cells.
	Headers []string `json:"headers,omitempty"`

	Started  time.Time       `json:"started"`
	Took     time.Duration   `json:"took"`
	Options  options.Options `json:"options"`
	HadLogin bool            `json:"had_login,omitempty"`
	HadProxy bool            `json:"had_proxy,omitempty"`

	Status Status       `json:"status"`
	Reason string       `json:"reason,omitempty"`
	Error  *fault.Error `json:"error,omitempty"`
	Notes  []string     `json:"notes,omitempty"`
	Read   []Reading    `json:"read,omitempty"`
	Remedy *Remedy      `json:"remedy,omitempty"`
	// Limited marks a run whose limit left out URLs that its filters would have kept.
	Limited bool `json:"limited,omitempty"`
	// Ranked marks rows that stand in the order of a search, best first.
	Ranked bool `json:"ranked,omitempty"`
	// Sample is the size, for each section, of the latest sampled page check.
	Sample int `json:"sample,omitempty"`

	Count           int          `json:"count"`
	TotalDiscovered int          `json:"total_discovered"`
	Pages           int          `json:"pages,omitempty"`
	Sources         SourceCounts `json:"sources"`
	Removed         Removed      `json:"removed"`
}

// Remedy is the option that would resolve what went wrong. Value is empty where only the user
// knows it, as with a login.
type Remedy struct {
	Label  string `json:"label"`
	Option string `json:"option"`
	Value  string `json:"value,omitempty"`
}

// SourceCounts counts the rows by where they were first found.
type SourceCounts struct {
	Sitemap  int `json:"sitemap"`
	Hreflang int `json:"hreflang"`
	Links    int `json:"links"`
	Rendered int `json:"rendered"`
	Import   int `json:"import,omitempty"`
}

// Removed counts the unique URLs that each filter left out. Scope includes the folder.
type Removed struct {
	Scope   int `json:"scope"`
	Depth   int `json:"depth"`
	Include int `json:"include"`
	Exclude int `json:"exclude"`
	Search  int `json:"search"`
	Robots  int `json:"robots"`
}

// Count adds n URLs that a filter refused.
func (r *Removed) Count(reason options.Reason, n int) {
	switch reason {
	case options.ByScope, options.ByFolder:
		r.Scope += n
	case options.ByDepth:
		r.Depth += n
	case options.ByInclude:
		r.Include += n
	case options.ByExclude:
		r.Exclude += n
	}
}

// Share is a named part of a total.
type Share struct {
	Name  string
	Count int
}

// Shares lists the filters that removed something.
func (r Removed) Shares() []Share {
	all := []Share{
		{"scope", r.Scope}, {"depth", r.Depth}, {"include pattern", r.Include},
		{"exclude pattern", r.Exclude}, {"search", r.Search}, {"robots rules", r.Robots},
	}
	return slices.DeleteFunc(all, func(s Share) bool { return s.Count == 0 })
}

// InWords says how many URLs each filter removed. Hosts names those that the scope removed, if known.
func (r Removed) InWords(hosts string) string {
	var parts []string
	for i, share := range r.Shares() {
		part := "the " + share.Name + " removed " + words.Count(share.Count, "URL")
		if i == 0 && r.Scope > 0 && hosts != "" {
			part += ", on " + hosts
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// HasRead reports whether the run read a source to its end.
func (i *Info) HasRead(source Reading) bool { return slices.Contains(i.Read, source) }

// ReadInWords names what was read to its end, such as "sitemaps and start page".
func (i *Info) ReadInWords() string {
	if i.Imported {
		return "an imported list"
	}
	var parts []string
	if i.HasRead(ReadSitemaps) {
		parts = append(parts, "sitemaps")
	}
	if i.HasRead(ReadWalk) {
		parts = append(parts, "every linked page")
	} else if i.HasRead(ReadSeedPage) {
		parts = append(parts, "start page")
	}
	return words.List(parts, len(parts))
}

// Summary says in one line what the run holds and how far it can be trusted.
func (i *Info) Summary() string {
	summary := string(i.Status) + ", " + words.Count(i.Count, "URL")
	if read := i.ReadInWords(); read != "" {
		summary += " (read: " + read + ")"
	}
	if i.Reason != "" {
		summary += ": " + i.Reason
	}
	return summary
}

// Interrupt marks a run whose program died while it was running.
func (i *Info) Interrupt() {
	i.Status = Interrupted
	i.Reason = "the program ended before the map did; this is what its last checkpoint held"
}
