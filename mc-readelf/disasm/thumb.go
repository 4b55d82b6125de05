package disasm

import (
	"encoding/binary"
	"strings"
)

// Thumb instructions are one or two halfwords. An "it" instruction makes up to four of those after it conditional,
// and in such a block the short arithmetic instructions leave the flags alone: their forms have a "~" for the "s".
// The encodings are those of chapter A6 of the Armv7-A and Armv7-R Architecture Reference Manual.

var shortForms = table(
	"0000 0000 00mm mddd", "mov~ {d}, {m}",
	"0001 10om mmnn nddd", "{o:add|sub}~ {d}, {n}, {m}",
	"0001 11oi iinn nddd", "{o:add|sub}~ {d}, {n}, #{#i}",
	"000o oiii iimm mddd", "{o:lsl|lsr|asr}~ {d}, {m}, #{amount}",
	"001o oddd iiii iiii", "{o:mov~|cmp|add~|sub~} {d}, #{#i}",
	"0100 00oo oomm mddd", "{o:and~|eor~|lsl~|lsr~|asr~|adc~|sbc~|ror~|tst|neg~|cmp|cmn|orr~|mul~|bic~|mvn~} {d}, {m}",
	"0100 0110 1100 0000", "nop",
	"0100 0111 ommm m000", "{o:bx|blx} {m}",
	"0100 01oo Dmmm mddd", "{o:add|cmp|mov} {Dd}, {m}",
	"0100 1ttt iiii iiii", "ldr {t}, [pc, #{#i*4}]  @ {pool}",
	"0101 ooom mmnn nttt", "{o:str|strh|strb|ldrsb|ldr|ldrh|ldrb|ldrsh} {t}, [{n}, {m}]",
	"0110 oiii iinn nttt", "{o:str|ldr} {t}, [{n}, #{#i*4}]",
	"0111 oiii iinn nttt", "{o:strb|ldrb} {t}, [{n}, #{#i}]",
	"1000 oiii iinn nttt", "{o:strh|ldrh} {t}, [{n}, #{#i*2}]",
	"1001 ottt iiii iiii", "{o:str|ldr} {t}, [sp, #{#i*4}]",
	"1010 0ddd iiii iiii", "add {d}, pc, #{#i*4}  @ {pool}",
	"1010 1ddd iiii iiii", "add {d}, sp, #{#i*4}",
	"1011 0000 oiii iiii", "{o:add|sub} sp, #{#i*4}",
	"1011 o0i1 iiii innn", "{o:cbz|cbnz} {n}, {forward}",
	"1011 0010 oomm mddd", "{o:sxth|sxtb|uxth|uxtb} {d}, {m}",
	"1011 010x rrrr rrrr", "push {list+lr}",
	"1011 110x rrrr rrrr", "pop {list+pc}",
	"1011 0110 011o 0aif", "{o:cpsie|cpsid} {a:_|a}{i:_|i}{f:_|f}",
	"1011 1010 oomm mddd", "{o:rev|rev16||revsh} {d}, {m}",
	"1011 1110 iiii iiii", "bkpt {#i}",
	"1011 1111 oooo 0000", "{o:nop|yield|wfe|wfi|sev}",
	"1011 1111 cccc mmmm", "it{then} {?c}",
	"1100 0nnn rrrr rrrr", "stmia {n}!, {list}",
	"1100 1nnn rrrr rrrr", "ldmia {n}{back}, {list}",
	"1101 1110 iiii iiii", "udf #{#i}",
	"1101 1111 iiii iiii", "svc {#i}",
	"1101 cccc iiii iiii", "b{?c}.n {near}",
	"1110 0iii iiii iiii", "b.n {near}",
)

const (
	arithmetic = "{o:and|bic|orr|orn|eor||||add||adc|sbc||sub|rsb}{S:_|s}{o:.w|.w|.w|_|.w|_|_|_|.w|_|.w|.w|_|.w|_}"
	comparison = "{o:tst.w||||teq||||cmn.w|||||cmp.w}"
	transfer   = "{szl:strb|ldrb|strh|ldrh|str|ldr||||ldrsb||ldrsh}.w"
	rotation   = "{r:_|, ror #8|, ror #16|, ror #24}"
	systems    = "{s:APSR|IAPSR|EAPSR|XPSR||IPSR|EPSR|IEPSR|MSP|PSP|MSPLIM|PSPLIM|||||PRIMASK|BASEPRI|BASEPRI_MAX|FAULTMASK|CONTROL}"
)

var longForms = table(
	// Several registers at once, exclusive access, and table branches.
	"1110 100o o0wl nnnn rrrr rrrr rrrr rrrr", "{ol:||stmia.w|ldmia.w|stmdb|ldmdb} {n}{w:_|!}, {list}",
	"1110 1000 0100 nnnn tttt dddd 0000 0000", "strex {d}, {t}, [{n}]",
	"1110 1000 0100 nnnn tttt dddd iiii iiii", "strex {d}, {t}, [{n}, #{#i*4}]",
	"1110 1000 0101 nnnn tttt 1111 0000 0000", "ldrex {t}, [{n}]",
	"1110 1000 0101 nnnn tttt 1111 iiii iiii", "ldrex {t}, [{n}, #{#i*4}]",
	"1110 1000 1100 nnnn tttt 1111 010o dddd", "{o:strexb|strexh} {d}, {t}, [{n}]",
	"1110 1000 1100 nnnn tttt uuuu 0111 dddd", "strexd {d}, {t}, {u}, [{n}]",
	"1110 1000 1101 nnnn tttt 1111 010o 1111", "{o:ldrexb|ldrexh} {t}, [{n}]",
	"1110 1000 1101 nnnn tttt uuuu 0111 1111", "ldrexd {t}, {u}, [{n}]",
	"1110 1000 1101 nnnn 1111 0000 000o mmmm", "{o:tbb|tbh} [{n}, {m}{o:_|, lsl #1}]",
	"1110 100p u1wl nnnn tttt TTTT iiii iiii", "{l:strd|ldrd}{pw:|_|_|_} {t}, {T}, {address*4}",

	// Arithmetic with a shifted register, and with a constant.
	"1110 101o ooo1 nnnn 0iii 1111 iiyy mmmm", comparison+" {n}, {m}{shift}",
	"1110 1010 01oS 1111 0iii dddd iiyy mmmm", "{o:mov|mvn}{S:_|s}.w {d}, {m}{shift}",
	"1110 1010 1100 nnnn 0iii dddd iiyy mmmm", "{y:pkhbt||pkhtb} {d}, {n}, {m}{shift}",
	"1110 101o oooS nnnn 0iii dddd iiyy mmmm", arithmetic+" {d}, {n}, {m}{shift}",
	"1111 0i0o ooo1 nnnn 0iii 1111 iiii iiii", comparison+" {n}, #{constant}",
	"1111 0i00 01oS 1111 0iii dddd iiii iiii", "{o:mov|mvn}{S:_|s}.w {d}, #{constant}",
	"1111 0i0o oooS nnnn 0iii dddd iiii iiii", arithmetic+" {d}, {n}, #{constant}",
	"1111 0i10 o0o0 nnnn 0iii dddd iiii iiii", "{o:addw|||subw} {d}, {n}, #{#i}",
	"1111 0i10 o100 hhhh 0iii dddd iiii iiii", "{o:movw|movt} {d}, #{#hi}",
	"1111 0011 o100 nnnn 0iii dddd ii0w wwww", "{o:sbfx|ubfx} {d}, {n}, #{#i}, #{#w+1}",
	"1111 0011 0110 1111 0iii dddd ii0b bbbb", "bfc {d}, #{#i}, #{width}",
	"1111 0011 0110 nnnn 0iii dddd ii0b bbbb", "bfi {d}, {n}, #{#i}, #{width}",
	"1111 0011 00yy nnnn 0iii dddd ii0w wwww", "ssat {d}, #{#w+1}, {n}{shift}",
	"1111 0011 10yy nnnn 0iii dddd ii0w wwww", "usat {d}, #{#w}, {n}{shift}",

	// Branches and control.
	"1111 0011 1010 1111 1000 0000 0000 0ooo", "{o:nop|yield|wfe|wfi|sev}.w",
	"1111 0011 1011 1111 1000 1111 0010 1111", "clrex",
	"1111 0011 1011 1111 1000 1111 01oo bbbb", "{o:dsb|dmb|isb} "+barriers,
	"1111 0011 1110 1111 1000 dddd ssss ssss", "mrs {d}, "+systems,
	"1111 0011 1000 nnnn 1000 1000 ssss ssss", "msr "+systems+", {n}",
	"1111 0111 1111 iiii 1010 iiii iiii iiii", "udf.w #{#i}",
	"1111 0scc ccii iiii 10J0 Kiii iiii iiii", "b{c:eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le}.w {conditional}",
	"1111 0sii iiii iiii 1oJ1 Kiii iiii iiii", "{o:b.w|bl} {far}",
	"1111 0sii iiii iiii 11J0 Kiii iiii iiii", "blx {far+a32}",

	// Loads and stores.
	"1111 1000 1001 nnnn 1111 0000 0000 0000", "pld [{n}]",
	"1111 1000 10w1 nnnn 1111 iiii iiii iiii", "{w:pld|pldw} [{n}, #{#i}]",
	"1111 1000 00w1 nnnn 1111 1100 iiii iiii", "{w:pld|pldw} [{n}, #-{#i}]",
	"1111 1000 00w1 nnnn 1111 0000 00ii mmmm", "{w:pld|pldw} [{n}, {m}{shift}]",
	"1111 100s uzzl 1111 tttt iiii iiii iiii", transfer+" {t}, [pc, #{u:-|_}{#i}]  @ {pool12}",
	"1111 100s 1zzl nnnn tttt 0000 0000 0000", transfer+" {t}, [{n}]",
	"1111 100s 1zzl nnnn tttt iiii iiii iiii", transfer+" {t}, [{n}, #{#i}]",
	"1111 100s 0zzl nnnn tttt 0000 00ii mmmm", transfer+" {t}, [{n}, {m}{shift}]",
	"1111 100s 0zzl nnnn tttt 1puw iiii iiii", transfer+"{puw:|_||_|_|_||_} {t}, {address}",

	// Arithmetic on registers, and multiplication.
	"1111 1010 0ooS nnnn 1111 dddd 0000 mmmm", "{o:lsl|lsr|asr|ror}{S:_|s}.w {d}, {n}, {m}",
	"1111 1010 0ooo 1111 1111 dddd 10rr mmmm", "{o:sxth.w|uxth.w|sxtb16|uxtb16|sxtb.w|uxtb.w} {d}, {m}"+rotation,
	"1111 1010 0ooo nnnn 1111 dddd 10rr mmmm", "{o:sxtah|uxtah|sxtab16|uxtab16|sxtab|uxtab} {d}, {n}, {m}"+rotation,
	"1111 1010 1ooo nnnn 1111 dddd 0kkk mmmm", "{k:s|q|sh||u|uq|uh}{o:add8|add16|asx||sub8|sub16|sax} {d}, {n}, {m}",
	"1111 1010 1000 nnnn 1111 dddd 10oo mmmm", "{o:qadd|qdadd|qsub|qdsub} {d}, {m}, {n}",
	"1111 1010 1001 nnnn 1111 dddd 10oo mmmm", "{o:rev.w|rev16.w|rbit|revsh.w} {d}, {m}",
	"1111 1010 1010 nnnn 1111 dddd 1000 mmmm", "sel {d}, {n}, {m}",
	"1111 1010 1011 nnnn 1111 dddd 1000 mmmm", "clz {d}, {m}",
	"1111 1011 0000 nnnn 1111 dddd 0000 mmmm", "mul.w {d}, {n}, {m}",
	"1111 1011 0000 nnnn aaaa dddd 000o mmmm", "{o:mla|mls} {d}, {n}, {m}, {a}",
	"1111 1011 0001 nnnn 1111 dddd 00oo mmmm", "smul{o:bb|bt|tb|tt} {d}, {n}, {m}",
	"1111 1011 0001 nnnn aaaa dddd 00oo mmmm", "smla{o:bb|bt|tb|tt} {d}, {n}, {m}, {a}",
	"1111 1011 0ooo nnnn 1111 dddd 000o mmmm", "{o:||||smuad|smuadx|smulwb|smulwt|smusd|smusdx|smmul|smmulr|||usad8} {d}, {n}, {m}",
	"1111 1011 0ooo nnnn aaaa dddd 000o mmmm", "{o:||||smlad|smladx|smlawb|smlawt|smlsd|smlsdx|smmla|smmlar|smmls|smmlsr|usada8} {d}, {n}, {m}, {a}",
	"1111 1011 10o1 nnnn 1111 dddd 1111 mmmm", "{o:sdiv|udiv} {d}, {n}, {m}",
	"1111 1011 1oo0 nnnn llll hhhh 0000 mmmm", "{o:smull|umull|smlal|umlal} {l}, {h}, {n}, {m}",
	"1111 1011 1100 nnnn llll hhhh 10oo mmmm", "smlal{o:bb|bt|tb|tt} {l}, {h}, {n}, {m}",
	"1111 1011 1110 nnnn llll hhhh 0110 mmmm", "umaal {l}, {h}, {n}, {m}",
)

func (d *Decoder) decodeT32(code []byte, address uint64) Instruction {
	word := uint32(binary.LittleEndian.Uint16(code))
	inBlock, condition := d.it&15 != 0, conditions[d.it>>4]
	if d.it&7 == 0 {
		d.it = 0
	} else {
		d.it = d.it&0xe0 | d.it<<1&0x1f
	}
	var in Instruction
	var ok bool
	if word < 0xe800 || len(code) < 4 {
		if in, ok = match(shortForms(), word, address); !ok {
			return directive(".inst.n", word, 2)
		}
		in.Size = 2
		if word>>8 == 0xbf && word&15 != 0 {
			d.it = word & 0xff
		}
	} else {
		word = word<<16 | uint32(binary.LittleEndian.Uint16(code[2:]))
		if word>>26 == 0x3b && word>>24 != 0xef { // floating point and coprocessors are encoded as in A32, whose pc is further on
			in = decodeA32(binary.LittleEndian.AppendUint32(nil, word), address&^3-4)
			ok = in.Text[0] != '.'
		} else {
			in, ok = match(longForms(), word, address)
		}
		if !ok {
			in, inBlock = directive(".inst.w", word, 4), false
		}
		in.Size = 4
	}
	in.Unit = 2
	if !inBlock {
		in.Text = strings.Replace(in.Text, "~", "s", 1)
		return in
	}
	in.Text = strings.Replace(in.Text, "~", "", 1)
	end := strings.IndexAny(in.Text+" ", ". ")
	in.Text = in.Text[:end] + condition + in.Text[end:]
	return in
}
