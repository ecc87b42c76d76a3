package audit

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sitecensus/engine/weburl"
	"sitecensus/engine/words"
)

func TestHreflangCodes(t *testing.T) {
	for code := range strings.FieldsSeq("en EN de-CH pt-br no nb uk be zh-Hans zh-hant-HK x-default X-Default sr-XK iw") {
		if !isHreflang(code) {
			t.Errorf("%s is refused", code)
		}
	}
	for _, code := range append(strings.Fields("en-UK en-EU en-UN en-ZZ en_US es-419 eng fil jp us gb-en en- en-GBR zh-Hans- zh-Abcd de-DE-1996 english default -"), "") {
		if isHreflang(code) {
			t.Errorf("%q is taken", code)
		}
	}
}

func TestThereAreAsManyCountriesAsISOAssigns(t *testing.T) {
	var countries []string
	for n := range 26 * 26 {
		if code := string([]byte{'A' + byte(n/26), 'A' + byte(n%26)}); isCountry(code) {
			countries = append(countries, code)
		}
	}
	if len(countries) != 249+1 { // and Kosovo
		t.Errorf("%d countries: %v", len(countries), countries)
	}
}

func TestPagination(t *testing.T) {
	for path := range strings.FieldsSeq("/page/2 /blog/page/12/ /blog/page-2 /page2.html /page/2/index.html /a?page=2 /a?x=1&Paged=3 /a?start=20") {
		if !isPagination(path) {
			t.Errorf("%s is pagination", path)
		}
	}
	for path := range strings.FieldsSeq("/ /2 /page /page/about /homepage-2 /p/123 /?p=123 /?page=about /?page_id=7 /page/2/story /a?q=/page/2") {
		if isPagination(path) {
			t.Errorf("%s is not pagination", path)
		}
	}
}

func FuzzPaths(f *testing.F) {
	for seed := range strings.FieldsSeq("/A/ /%C3%89?X=%2F /%C3 /%F0%90%90%80%E2 /a;jsessionid=1?b&utm_x= /page/2 /%") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		folded := appendFolded([]byte("Host"), path)
		if !strings.HasPrefix(string(folded), "Host") || len(folded) > len("Host")+len(path) {
			t.Fatalf("%q folds to %q", path, folded)
		}
		// However a path is capitalised, it folds to the same.
		lower, lowerErr := weburl.Normalize("http://a/"+strings.ToLower(path), "")
		asIs, err := weburl.Normalize("http://a/"+path, "")
		if err == nil && lowerErr == nil && utf8.ValidString(path) && string(appendFolded(nil, lower)) != string(appendFolded(nil, asIs)) {
			t.Fatalf("%q and %q fold differently", lower, asIs)
		}
		if name := trackingParameter(path); !strings.Contains(path, name+words.If(name != "", "=")) {
			t.Fatalf("%q has no parameter %q", path, name)
		}
		isPagination(path)
		isHreflang(path)
	})
}
