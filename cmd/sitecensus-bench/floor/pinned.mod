module sitecensus

go 1.26.0

require (
	github.com/klauspost/compress v1.20.5
	golang.org/x/sync v0.25.0
)
