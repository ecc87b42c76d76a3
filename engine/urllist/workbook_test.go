package urllist

import (
	"archive/zip"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// workbook makes an XLSX of sheets such as "Name\ncell|cell". A cell "=..." is a formula without
// a result, and "text>URL" a hyperlink.
func workbook(sheets ...string) string {
	book := excelize.NewFile()
	defer book.Close()
	for _, sheet := range sheets {
		lines := strings.Split(strings.ReplaceAll(sheet, "~", site), "\n")
		must(book.NewSheet(lines[0]))
		for row, line := range lines[1:] {
			for column, text := range strings.Split(line, "|") {
				setCell(book, lines[0], must(excelize.CoordinatesToCellName(column+1, row+1)), text)
			}
		}
	}
	return must(book.WriteToBuffer()).String()
}

func setCell(book *excelize.File, sheet, cell, text string) {
	text, link, linked := strings.Cut(text, ">")
	if linked {
		must(0, book.SetCellHyperLink(sheet, cell, link, "External"))
	}
	if formula, found := strings.CutPrefix(text, "="); found {
		must(0, book.SetCellFormula(sheet, cell, formula))
	} else if number, err := strconv.ParseFloat(text, 64); err == nil {
		must(0, book.SetCellValue(sheet, cell, number))
	} else if day, err := time.Parse(time.DateOnly, text); err == nil {
		must(0, book.SetCellValue(sheet, cell, day))
		must(0, book.SetCellStyle(sheet, cell, cell, must(book.NewStyle(&excelize.Style{NumFmt: 14}))))
	} else if text != "" {
		must(0, book.SetCellValue(sheet, cell, text))
	}
}

func TestWorkbooks(t *testing.T) {
	checkImports(t, []importCase{
		{name: "Search Console", content: workbook("Requêtes\nRequêtes|Clics\na.com|3", "Pages\nPages|Clics|Jour\n~/a|1.5|2026-07-01", "Filtres\nFiltre|Valeur\nDate|3 mois\nPage|~/f"),
			want: "~/a [Clics=1.5] [Jour=2026-07-01]", note: "in the sheet “Pages”"},
		{name: "away from the corner", content: workbook("S\nReport\n\n||URL|n\n||~/a|1\n\n||~/b|2"), want: "~/a [n=1] ~/b [n=2]"},
		{name: "hyperlinks", content: workbook("S\nPage|n\n\nShop>~/a|1\n=HYPERLINK(\"~/b\",\"B\")|2\n~/c>~/stale|3\n~/d…>~/dd|4"),
			want: "~/a [n=1] ~/b [n=2] ~/c [n=3] ~/dd [n=4]"},
		{name: "linked titles beside URLs", content: workbook("S\nTitle|URL\nShop>~/x|~/a"), want: "~/a [Title=Shop]"},
		{name: "formulas without results", content: workbook("S\nURL\n~/a\n=A2&\"b\""), want: "~/a", note: "“=A2&\"b\"” (row 3)"},
		{name: "a formula's result", content: edited(workbook("S\nURL\n=B1&\"/b\""), "</f>", "</f><v>~/b</v>"), want: "~/b"},
		{name: "an empty result", content: edited(workbook("S\nURL|n\n~/a|=C1"), "</f>", "</f><v></v>"), want: "~/a"},
		{name: "a computed link", content: edited(workbook("S\nPage\nA>~/a\n=HYPERLINK(\"~/\"&B3,\"B\")"), "</f>", "</f><v>B</v>"), want: "~/a", note: "“B” (row 3)"},
		{name: "our own, overflowing", content: workbook("Summary\nSeed|n\n~/|1\n~/|2\n~/|3", "URLs\nurl\n~/a", "URLs 2\nurl\n~/b", "Sitemaps\nSitemap\n~/1.xml\n~/2.xml"),
			want: "~/a ~/b", note: "sheets “URLs” and “URLs 2”"},
		{name: "a header picks the sheet", content: workbook("New\nURL\n~/a\n~/b", "Old\nWas\n~/c"), choice: Choice{Column: "was"}, want: "~/c"},
	})
}

// edited replaces text in the members of an archive.
func edited(content, old, replacement string) string {
	var members []string
	for _, member := range must(zip.NewReader(strings.NewReader(content), int64(len(content)))).File {
		members = append(members, member.Name, strings.ReplaceAll(string(must(io.ReadAll(must(member.Open())))), old, replacement))
	}
	return zipped(members...)
}

func TestWorkbooksThatAreRefused(t *testing.T) {
	for content, says := range map[string]string{
		edited(workbook("S\nURL\n~/a\n~/b\n~/c"), `<row r="3"`, `<row <r="3"`):  "damaged",
		edited(workbook("S\nURL\n~/a"), "worksheets/sheet2", "worksheets/lost"): "damaged",
		workbook("S\nURL\n=B1&C1"): "formulas without their results",
		workbook("Summary\nSeed\n~/", "URLs\nurl|title", "Sitemaps\nSitemap\n~/1.xml"): "no rows",
	} {
		if _, _, err := Import(t.Context(), save(t, content), Choice{}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestDatesReadAsTheSheetShowsThem(t *testing.T) {
	var cases []importCase
	for format, shown := range map[string]string{
		"yyyy-mm-dd hh:mm:ss": "2026-07-01 08:30:00", "dd/mm/yyyy": "01/07/2026", "mmm d, yyyy;@": "Jul 1, 2026",
		"dddd h:mm AM/PM": "Wednesday 8:30 AM", "[$-407]d. mmmm": "1. Juli", "m/d h:mm a/p": "7/1 8:30 a",
	} {
		book := must(excelize.OpenReader(strings.NewReader(workbook("S\nURL|When\n~/a"))))
		must(0, book.SetCellValue("S", "B2", time.Date(2026, time.July, 1, 8, 30, 0, 0, time.UTC)))
		must(0, book.SetCellStyle("S", "B2", "B2", must(book.NewStyle(&excelize.Style{CustomNumFmt: &format}))))
		cases = append(cases, importCase{name: format, content: must(book.WriteToBuffer()).String(), want: "~/a [When=" + shown + "]"})
		must(0, book.Close())
	}
	checkImports(t, cases)
}
