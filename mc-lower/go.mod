module mc/mc-lower

go 1.26.0

require mc/lib v0.0.0

replace mc/lib => ../lib
