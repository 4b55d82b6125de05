package disasm

import "testing"

// TestAmendments covers what golang.org/x/arch lacks or gets wrong. The texts are GNU objdump's.
func TestAmendments(t *testing.T) {
	for _, c := range []struct {
		set        Set
		code, want string
	}{
		{I386, "\xa1\x00\x00\x00\x00", "mov 0x0,%eax"},
		{I386, "\xff\x15\x00\x00\x00\x00", "call *0x0"},
		{I386, "\x66\x83\xfa\xf1", "cmp $0xfff1,%dx"},
		{I386, "\xf3\x0f\x1e\xc8", "rdsspd %eax"},
		{X86_64, "\x64\x48\x03\x04\x25\x00\x00\x00\x00", "add %fs:0x0,%rax"},
		{X86_64, "\x4d\x8b\x24\x24", "mov (%r12),%r12"},
		{X86_64, "\xc5\xfb\x10\x05\x10\x00\x00\x00", "vmovsd 0x10(%rip),%xmm0  # 0x1018"},
		{X86_64, "\x62\x61\xfd\x28\x6f\x3d\x10\x00\x00\x00", "vmovdqa64 0x10(%rip),%ymm31  # 0x101a"},
		{X86_64, "\x48\x63\xef", "movslq %edi,%rbp"},
		{X86_64, "\x48\x98", "cltq"},
		{X86_64, "\x48\xbf\xff\xff\xff\xff\xff\xff\x00\x00", "movabs $0xffffffffffff,%rdi"},
		{X86_64, "\x3e\xff\xe0", "notrack jmp *%rax"},
		{X86_64, "\xf3\x49\x0f\x1e\xcc", "rdsspq %r12"},
		{X86_64, "\xf3\x48\x0f\xae\xe9", "incsspq %rcx"},
		{X86_64, "\xc4\xe2\x39\xf7\xc1", "shlx %r8d,%ecx,%eax"},
		{A64, "\x43\xd0\x3b\xd5", "mrs x3, tpidr_el0"},
		{A64, "\x20\x44\x1b\xd5", "msr fpsr, x0"},
		{A64, "\xdf\x21\x03\xd5", "autib1716"},
		{A64, "\x20\x00\xe0\xb8", "ldaddal w0, w0, [x1]"},
		{A32, "\x04\x8b\x2d\xed", "vpush {d8-d9}"},
	} {
		d := Decoder{Set: c.set}
		if in := d.Decode([]byte(c.code+"\x90\x90\x90\x90"), 0x1000); in.Text != c.want || in.Size != len(c.code) {
			t.Errorf("% x: got %q of %d bytes, want %q", c.code, in.Text, in.Size, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xc4\xe2\x39\xf7\xc1\x62\x61\xfd\x28\x6f\x3d\x10\x00\x00\x00\xe8\x00\x00\x00\x00\x08\xbf\xff\xf7\xfe\xff\x00\x00\x00\x94"))
	f.Fuzz(func(t *testing.T, code []byte) {
		for set := Data; set <= T32; set++ {
			d := Decoder{Set: set}
			for at := 0; at < len(code); {
				in := d.Decode(code[at:], uint64(at))
				if in.Size < 1 || in.Size > len(code)-at || in.Unit < 1 || in.Text == "" {
					t.Fatalf("set %d: % x gives %+v", set, code[at:], in)
				}
				at += in.Size
			}
			for range Stubs(set, code, 0, 0) {
			}
		}
	})
}
