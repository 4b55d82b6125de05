package attributes

import (
	"cmp"
	"fmt"

	"mc/mc-ld/arch"
)

// Values of tagCPUArch. Later architectures mostly have higher numbers.
const (
	v5T      = 3
	v6KZ     = 7
	v6T2     = 8
	v6K      = 9
	v7       = 10
	v6M      = 11
	v6SM     = 12
	v7EM     = 13
	v8MBase  = 16
	v8MMain  = 17
	v81MMain = 21
)

// Values of tagVFPArgs.
const (
	argsInIntegers = 0
	argsInVFP      = 1
	argsEither     = 3
)

// Merger combines the attributes of a link's objects into the least that a core must offer to run them all.
// Its zero value is ready to use.
type Merger struct {
	// Set is the result, or nil before the first Add.
	Set *Set
	// The files that settled the two things on which objects can conflict.
	profileFrom, argsFrom string
}

// Add merges a file's attributes. It returns an error if the file cannot work with an earlier one.
func (m *Merger) Add(file string, in *Set) error {
	if m.Set == nil {
		first := *in
		m.Set = &first
	}
	out := m.Set
	if merged := mergeCPU(out.numbers[tagCPUArch], in.numbers[tagCPUArch]); merged != out.numbers[tagCPUArch] {
		out.numbers[tagCPUArch], out.cpu, out.rawCPU = merged, "", ""
		if merged == in.numbers[tagCPUArch] {
			out.cpu, out.rawCPU = in.cpu, in.rawCPU
		}
	}
	err := cmp.Or(m.addProfile(file, in), m.addArgs(file, in))
	out.addFloatUnit(in)
	for tag := tagProfile + 1; tag < tagCount; tag++ {
		out.numbers[tag] = mergeNumber(tag, out.numbers[tag], in.numbers[tag])
	}
	return err
}

func mergeCPU(a, b uint8) uint8 {
	a, b = min(a, b), max(a, b)
	isV6M := b == v6M || b == v6SM
	switch {
	case a == v6KZ && b == v6K:
		return v6KZ
	case a == v6KZ && b == v6T2, a == v6T2 && b == v6K, a == v7 && isV6M, a == v6T2 && isV6M:
		return v7
	case b == v8MBase && (a == v7 || a == v7EM):
		return v8MMain
	}
	return b
}

func (m *Merger) addProfile(file string, in *Set) error {
	const classic = 'S' // either A or R
	have, got := &m.Set.numbers[tagProfile], in.numbers[tagProfile]
	switch {
	case got == 0:
	case m.profileFrom == "", *have == classic && got != 'M':
		*have, m.profileFrom = got, file
	case got != *have && (got != classic || *have == 'M'):
		return fmt.Errorf("%s is for the %c profile of ARM, but %s is for the %c profile", file, got, m.profileFrom, *have)
	}
	return nil
}

// addArgs checks how floating-point arguments are passed. An object that uses no floating point, as most assembly
// code claims by saying nothing, suits either way.
func (m *Merger) addArgs(file string, in *Set) error {
	have, got := &m.Set.numbers[tagVFPArgs], in.numbers[tagVFPArgs]
	switch {
	case got == argsEither:
	case in.numbers[tagNumberModel] == 0:
		if m.argsFrom == "" && got == argsInVFP {
			*have = got
		}
	case m.argsFrom == "":
		*have, m.argsFrom = got, file
	case got != *have:
		return fmt.Errorf("%s passes floating-point arguments %s, but %s passes them %s",
			file, describeArgs(got), m.argsFrom, describeArgs(*have))
	}
	return nil
}

func describeArgs(value uint8) string {
	switch value {
	case argsInIntegers:
		return "in integer registers (-mfloat-abi=soft or softfp)"
	case argsInVFP:
		return "in VFP registers (-mfloat-abi=hard)"
	}
	return "in a way of its own"
}

// addFloatUnit merges the version of the unit, its number of registers, and whether it has double precision.
func (s *Set) addFloatUnit(in *Set) {
	have, got := s.numbers[tagFPArch], in.numbers[tagFPArch]
	switch {
	case got == 0:
		return
	case have == 0:
		s.numbers[tagHardFP] = in.numbers[tagHardFP]
	case s.numbers[tagHardFP] != in.numbers[tagHardFP]:
		s.numbers[tagHardFP] = 0
	}
	// From 3 on, values come in pairs: a version with 32 registers, then the same with 16.
	merged := max(have, got)
	if lower := min(have, got); lower >= 3 && lower%2 == 1 && merged%2 == 0 {
		merged--
	}
	s.numbers[tagFPArch] = merged
}

func mergeNumber(tag int, have, got uint8) uint8 {
	switch tag {
	case tagFPArch, tagHardFP, tagVFPArgs: // merged already
		return have
	case tagAlignKept, tagRWData, tagROData, tagFramePointer, tagBTIUse, tagPACUse: // promises, which all must make
		return min(have, got)
	case tagWChar, tagEnumSize:
		return cmp.Or(have, got)
	case tagGoals, tagFPGoals:
		if have != got {
			return 0
		}
	case tagVirtualize:
		return have | got
	case tagAlignNeeded: // 1 is 8 bytes and 2 is 4
		if have+got == 3 && have != 0 && got != 0 {
			return 1
		}
	case tagDivide: // 1 forbids what 0 allows
		if have+got == 1 {
			return 0
		}
	}
	return max(have, got)
}

// Core returns what the linker's own code must do without.
func (s *Set) Core() arch.Core {
	cpu := s.numbers[tagCPUArch]
	isV6M := cpu == v6M || cpu == v6SM
	beforeThumb2 := cpu < v7 && cpu != v6T2
	return arch.Core{
		NoARM:   s.numbers[tagProfile] == 'M' || isV6M || cpu == v7EM || cpu == v8MBase || cpu == v8MMain || cpu == v81MMain,
		NoBLX:   cpu < v5T,
		NoMovW:  beforeThumb2 || isV6M,
		ShortBL: beforeThumb2,
	}
}

// FloatFlag returns the bit of e_flags that tells a loader how arguments are passed, or 0 if either way will do.
func (s *Set) FloatFlag() uint32 {
	const soft, hard = 0x200, 0x400
	switch {
	case s.numbers[tagVFPArgs] == argsInVFP:
		return hard
	case s.numbers[tagVFPArgs] == argsInIntegers && s.numbers[tagNumberModel] != 0:
		return soft
	}
	return 0
}
