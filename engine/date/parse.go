package date

import "bytes"

// Parse reads a date in any common spelling. It returns zero when the text is unreadable or
// ambiguous. w3c reports that the text is a W3C datetime, an xsd:date or an xsd:dateTime.
func Parse(text []byte) (d Date, w3c bool) {
	if d, w3c = parseISO(text); d != 0 {
		return d, w3c
	}
	if trimmed := bytes.TrimSpace(text); len(trimmed) != len(text) {
		return Parse(trimmed)
	}
	return parseLoose(text), false
}

// fields is a date as written. A number that could not be read is negative.
type fields struct {
	year, month, day     int
	hour, minute, second int
	offset               int // minutes east of UTC
	precision            precision
}

var daysBeforeMonth = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// date checks the fields against the calendar and the clock.
func (f *fields) date() Date {
	if f.year|f.hour|f.minute|f.second < 0 || f.year > 9999 || f.month < 1 || f.month > 12 || f.day < 1 {
		return 0
	}
	first, next := daysBeforeMonth[f.month-1], daysBeforeMonth[f.month]
	year := uint(f.year)
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		if f.month > 2 {
			first++
		}
		if f.month >= 2 {
			next++
		}
	}
	// 24:00:00 is the end of the day, and a leap second stays within its minute.
	clock := f.hour*3600 + f.minute*60 + min(f.second, 59)
	if first+f.day > next || f.minute > 59 || f.second > 60 || clock > daySeconds {
		return 0
	}
	days := int64(year*365+(year+3)/4-(year+99)/100+(year+399)/400) + int64(first+f.day-1)
	if f.precision == toSecond {
		return fromSeconds(days*daySeconds+int64(clock-f.offset*60), toSecond)
	}
	return fromSeconds(days*daySeconds, f.precision)
}

// parseISO reads by position the shapes that nearly every sitemap uses.
func parseISO(text []byte) (d Date, w3c bool) {
	if len(text) < 4 || pair(text, 2) < 0 {
		return 0, false
	}
	f := fields{year: pair(text, 0)*100 + pair(text, 2), month: 1, day: 1}
	rest, ok := text[4:], true
	if len(rest) >= 3 && rest[0] == '-' {
		f.month, f.precision, rest = pair(rest, 1), toMonth, rest[3:]
		if len(rest) >= 3 && rest[0] == '-' {
			f.day, f.precision, rest = pair(rest, 1), toDay, rest[3:]
		}
	}
	switch {
	case len(rest) == 0:
		w3c = true
	case f.precision != toDay:
		return 0, false
	case len(rest) >= 6 && (rest[0] == 'T' || rest[0] == ' ') && rest[3] == ':':
		f.hour, f.minute, f.precision = pair(rest, 1), pair(rest, 4), toSecond
		w3c, rest = rest[0] == 'T', rest[6:]
		if len(rest) >= 3 && rest[0] == ':' {
			f.second, rest = pair(rest, 1), rest[3:]
			if len(rest) >= 2 && rest[0] == '.' && isDigit(rest[1]) {
				rest = rest[1+countDigits(rest[1:]):]
			}
		} else if len(rest) == 0 {
			w3c = false // W3C asks for a zone, and XSD for seconds
		}
		f.offset, ok = isoZone(rest)
	default:
		_, ok = isoZone(rest)
		w3c = true
	}
	if !ok {
		return 0, false
	}

	return f.date(), w3c
}

// isoZone reads nothing, "Z" or "+hh:mm" as minutes east of UTC.
func isoZone(text []byte) (offset int, ok bool) {
	if len(text) == 6 && text[3] == ':' {
		return zoneOffset(text[0], pair(text, 1), pair(text, 4))
	}
	return 0, len(text) == 0 || len(text) == 1 && text[0] == 'Z'
}

func zoneOffset(sign byte, hours, minutes int) (offset int, ok bool) {
	offset = hours*60 + minutes
	ok = hours|minutes >= 0 && minutes < 60 && offset <= 14*60
	if sign == '-' {
		return -offset, ok
	}
	return offset, ok && sign == '+'
}

// pair reads two digits, or gives a negative number.
func pair(text []byte, at int) int {
	return int(digitValues[text[at]])*10 + int(digitValues[text[at+1]])
}

// digitValues spares pair its branches: any other byte outweighs the largest digit.
var digitValues = func() (values [256]int8) {
	for c := range values {
		values[c] = -100
	}
	for digit := range int8(10) {
		values['0'+digit] = digit
	}
	return values
}()

func isDigit(c byte) bool { return c-'0' <= 9 }

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}
