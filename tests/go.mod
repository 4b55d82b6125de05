module mc/tests

go 1.26.0

require mc/lib v0.0.0

require (
	github.com/rogpeppe/go-internal v1.16.0
	golang.org/x/sys v0.50.0
	golang.org/x/tools v0.26.0 // indirect
)

replace mc/lib => ../lib

require (
	github.com/ebitengine/purego v0.11.3
	mc/mc-ld v0.0.0
)

require (
	github.com/zeebo/xxh3 v1.2.1 // indirect
	golang.org/x/arch v0.33.0 // indirect
)

require (
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724 // indirect
	github.com/klauspost/compress v1.21.0 // indirect
	mc/mc-as v0.0.0
	mc/mc-lower v0.0.0
	mc/mc-run v0.0.0
)

replace mc/mc-ld => ../mc-ld

replace mc/mc-run => ../mc-run

replace mc/mc-as => ../mc-as

replace mc/mc-lower => ../mc-lower
