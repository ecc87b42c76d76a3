package query

import "encoding/binary"

// The loops that see every byte of every path take eight bytes at a time, the first byte lowest.

const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

func fullWord(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

// wordAt reads the eight bytes from a position on, with zeros past the end.
func wordAt(text string, from int) (word uint64) {
	if last := len(text) - 8; last >= 0 {
		start := min(from, last)
		return fullWord(text[start:]) >> (8 * uint(from-start))
	}
	for i := len(text) - 1; i >= from; i-- {
		word = word<<8 | uint64(text[i])
	}
	return word
}

// bytesEqual sets the high bit of each byte that equals b. All bytes must be ASCII.
func bytesEqual(word uint64, b byte) uint64 {
	return (highBits - (word ^ uint64(b)*everyByte)) & highBits
}

// capitals sets the high bit of each capital among eight ASCII bytes.
func capitals(word uint64) uint64 {
	return (word + (0x80-'A')*everyByte) &^ (word + (0x7F-'Z')*everyByte) & highBits
}

func lowerCase(word uint64) uint64 { return word | capitals(word)>>2 }
