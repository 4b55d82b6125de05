package compile

import (
	"mc/lib/target"
	"mc/mc-as/aarch64"
	"mc/mc-as/arm"
	"mc/mc-as/isa"
	"mc/mc-as/x86"
)

var sets = [...]*isa.Set{
	target.X86_64:  &x86.AMD64,
	target.I386:    &x86.I386,
	target.AArch64: &aarch64.Set,
	target.ARM:     &arm.Set,
}
