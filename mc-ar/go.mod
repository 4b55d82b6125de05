module mc/mc-ar

go 1.26.0

require (
	github.com/urfave/cli/v2 v2.27.7
	mc/lib v0.0.0
)

require (
	github.com/blakesmith/ar v0.0.0-20190502131153-809d4375e1fb
	github.com/cpuguy83/go-md2man/v2 v2.0.7 // indirect
	github.com/russross/blackfriday/v2 v2.1.0 // indirect
	github.com/xrash/smetrics v0.0.0-20240521201337-686a1a2994c1 // indirect
	golang.org/x/sys v0.50.0
)

replace mc/lib => ../lib
