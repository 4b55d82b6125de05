package arm

import (
	"encoding/binary"
	"strings"
	"testing"

	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
)

func decode(text []byte) string {
	var all []string
	for ; len(text) > 0; text = text[4:] {
		in, _ := disassemble(text, 0)
		all = append(all, in)
	}
	return strings.Join(all, "; ")
}

func TestImmediates(t *testing.T) {
	for _, test := range []struct {
		op, n uint32
		want  string
	}{
		{add, 0x3fc, "add r0, r0, #1020"},
		{add, 0xffffff00, "sub r0, r0, #256"},
		{cmp, 0xffffffff, "cmn r0, #1"},
		{and, 0xffff00ff, "bic r0, r0, #65280"},
		{adc, 0xffffffff, "sbc r0, r0, #0"},
		{mov, 0xf000000f, "mov r0, #-268435441"},
		{mov, 0x1234, "movw r0, #4660"},
		{mov, 0xffffff00, "mvn r0, #255"},
		{mov, 0x12345, ""},
		{add, 0x1fe, ""},
		{eor, 0xffffff00, ""},
	} {
		word, ok := withImmediate(test.op, test.n)
		if got := decode(binary.LittleEndian.AppendUint32(nil, word)); ok != (test.want != "") || ok && got != test.want {
			t.Errorf("%#x with %#x is %q, %v; want %q", test.op, test.n, got, ok, test.want)
		}
	}
}

func TestJumpsGrowToReach(t *testing.T) {
	for _, test := range []struct {
		code     uint32
		size     int
		distance int64
		want     string
	}{
		{mach.Always, 0, 1<<25 + 4, "b .+0x2000000"},
		{armfamily.NE, 0, 1<<25 + 8, "movw ip, #65528; movt ip, #511; addne pc, pc, ip"},
		{mach.Always, 12, 20, "movw ip, #4; movt ip, #0; add pc, pc, ip"},
	} {
		if got := decode((target{}).PutJump(nil, test.code, test.size, test.distance)); got != test.want {
			t.Errorf("%#x over %d bytes is %q, not %q", test.code, test.distance, got, test.want)
		}
	}
}
