module mc/mc-ld

go 1.26.0

require (
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724
	github.com/klauspost/compress v1.21.0
	github.com/pelletier/go-toml/v2 v2.4.3
	golang.org/x/sys v0.50.0
	mc/lib v0.0.0
)

require github.com/ebitengine/purego v0.11.3

require github.com/zeebo/xxh3 v1.2.1

replace mc/lib => ../lib
