module mc/mc-as

go 1.26.0

require mc/lib v0.0.0

require golang.org/x/sys v0.50.0 // indirect

replace mc/lib => ../lib
