module mc/mc-ld

go 1.26.0

require mc/lib v0.0.0

require (
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724 // indirect
	github.com/pelletier/go-toml/v2 v2.4.3 // indirect
)

replace mc/lib => ../lib
