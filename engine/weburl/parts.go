package weburl

import (
	"encoding/binary"
	"strings"
)

// Split cuts a normalised URL into its origin and its path with the query.
func Split(url string) (origin, path string) {
	start := authorityStart(url)
	slash := strings.IndexByte(url[start:], '/')
	if slash < 0 {
		return url, ""
	}
	return url[:start+slash], url[start+slash:]
}

// authorityStart is 0 for a bare path, whatever its query holds.
func authorityStart(url string) int {
	if slash := strings.IndexByte(url, '/'); slash > 0 && strings.HasPrefix(url[slash-1:], "://") {
		return slash + len("//")
	}
	return 0
}

// Host returns the hostname of a normalised URL or origin: no port, and IPv6 without brackets.
func Host(urlOrOrigin string) string {
	origin, _ := Split(urlOrOrigin)
	host, end := origin[authorityStart(origin):], ":"
	if strings.HasPrefix(host, "[") {
		host, end = host[1:], "]"
	}
	host, _, _ = strings.Cut(host, end)
	return host
}

// Site is a hostname less one leading "www.".
func Site(host string) string { return strings.TrimPrefix(host, "www.") }

// OnSite reports whether host is the site or one of its descendants.
func OnSite(host, site string) bool {
	below, ok := strings.CutSuffix(host, site)
	return ok && site != "" && (below == "" || below[len(below)-1] == '.')
}

// Depth counts the non-empty segments before the query, in a normalised path. Sorts and charts ask
// it of every row, so it takes eight bytes at a time.
func Depth[S ~string | ~[]byte](path S) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// A segment starts at each byte that is no slash, after one that is.
	depth, afterSlash, at := uint64(0), uint64(1), 0
	for last := len(path) - 8; last >= 0; at += 8 {
		from := min(at, last)
		word := binary.LittleEndian.Uint64([]byte(path[from : from+8]))
		if (highs-(word^'?'*ones))&highs != 0 {
			break
		}
		slashes := (highs - (word ^ '/'*ones)) >> 7 & ones
		if at >= last { // this word overlaps the one before it
			return int(depth + (slashes<<8|afterSlash)&^slashes>>(8*uint(at-last)%64)*ones>>56)
		}
		depth, afterSlash = depth+(slashes<<8|afterSlash)&^slashes*ones>>56, slashes>>56
	}
	for ; at < len(path) && path[at] != '?'; at++ {
		if path[at] != '/' && (at == 0 || path[at-1] == '/') {
			depth++
		}
	}
	return int(depth)
}

// Section is the first folder of a path: "/blog/" for "/blog/a", and "/" for "/about".
func Section(path string) string {
	if end := folderEnd(path, 1); end > 0 {
		return path[:end]
	}
	return "/"
}

// Subsection is the first two folders of a path, or "" if it has fewer.
func Subsection(path string) string {
	if first := folderEnd(path, 1); first > 0 {
		return path[:folderEnd(path, first)]
	}
	return ""
}

// folderEnd is the position after the slash that closes the next non-empty segment, or 0.
func folderEnd(path string, from int) int {
	for i := from; i < len(path) && path[i] != '?'; i++ {
		if path[i] == '/' && path[i-1] != '/' {
			return i + 1
		}
	}
	return 0
}

// Folder is the folder that someone who typed this path means: "/de/blog/" for "/de/blog", and
// "/de/" for "/de/index.html".
func Folder(path string) string {
	path, _, _ = strings.Cut(path, "?")
	name := path[strings.LastIndexByte(path, '/')+1:]
	if path != "" && (name == "" || isFileName(name)) {
		return path[:len(path)-len(name)]
	}
	return path + "/"
}

// isFileName tells "index.html" from a version such as "3.12" or "2.x", and from "john.smithson".
func isFileName(name string) bool {
	const shortest, longest = len("md"), len("xhtml")
	dot := strings.LastIndexByte(name, '.')
	extension := name[dot+1:]
	return dot >= 0 && len(extension) >= shortest && len(extension) <= longest && isLetter(extension[0])
}

// InFolder reports whether path lies under folder, or names the folder without its last slash.
func InFolder[S ~string | ~[]byte](path S, folder string) bool {
	folder = strings.TrimSuffix(folder, "/")
	n := len(folder)
	return len(path) >= n && string(path[:n]) == folder && (len(path) == n || path[n] == '/' || path[n] == '?')
}
