package options

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"mc/lib/target"
	"mc/mc-ld/config"
)

// Emulation is a value of -m.
type Emulation struct {
	Name   string
	Format string // GNU's name for its object format
	Arch   target.Arch
}

// Emulations lists the values of -m. The first for each architecture is its usual one.
var Emulations = []Emulation{
	{"elf_x86_64", "elf64-x86-64", target.X86_64},
	{"elf_i386", "elf32-i386", target.I386},
	{"aarch64linux", "elf64-littleaarch64", target.AArch64},
	{"aarch64elf", "elf64-littleaarch64", target.AArch64},
	{"armelf_linux_eabi", "elf32-littlearm", target.ARM},
	{"armelf", "elf32-littlearm", target.ARM},
}

// EmulationOf returns an architecture's usual emulation.
func EmulationOf(arch target.Arch) Emulation {
	return Emulations[slices.IndexFunc(Emulations, func(e Emulation) bool { return e.Arch == arch })]
}

func archOfFormat(format string) (target.Arch, bool) {
	for _, e := range Emulations {
		if e.Format == format {
			return e.Arch, true
		}
	}
	return 0, false
}

func choice(on bool) config.Choice {
	if on {
		return config.Yes
	}
	return config.No
}

// oneOf returns the position of value among the allowed words.
func oneOf(value string, allowed ...string) (int, error) {
	if i := slices.Index(allowed, value); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("unrecognized value '%s'; choose from %s", value, strings.Join(allowed, ", "))
}

// setWord stores value if it is one of the allowed words.
func setWord(field *string, value string, allowed ...string) error {
	_, err := oneOf(value, allowed...)
	*field = value
	return err
}

func setSeverity(field *config.Severity, value string) error {
	i, err := oneOf(value, "none", "warning", "error")
	*field = config.Severity(i)
	return err
}

// number reads a number as C writes it.
func number(value string) (uint64, error) {
	n, err := strconv.ParseUint(value, 0, 64)
	if err != nil {
		return 0, fmt.Errorf("'%s' is not a number", value)
	}
	return n, nil
}

func setCount(field *int, value string, least, most uint64) error {
	n, err := number(value)
	if err == nil && (n < least || n > most) {
		return fmt.Errorf("%s is not between %d and %d", value, least, most)
	}
	*field = int(n)
	return err
}

func setPageSize(field *uint64, value string) (err error) {
	if *field, err = number(value); err == nil && (*field == 0 || *field&(*field-1) != 0) {
		return fmt.Errorf("%s is not a power of two", value)
	}
	return err
}

// setAddress records an address, which is hexadecimal with or without its 0x.
func setAddress(table *map[string]uint64, name, value string) error {
	address, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(value), "0x"), 16, 64)
	if err != nil {
		return fmt.Errorf("'%s' is not a hexadecimal address", value)
	}
	if *table == nil {
		*table = map[string]uint64{}
	}
	(*table)[name] = address
	return nil
}

// set reads a number of bytes, which K, M or G may follow, alone or with "iB".
func (s *Size) set(value string) error {
	digits, shift := value, 0
	for i, unit := range [...]string{"K", "M", "G"} {
		for _, suffix := range [...]string{unit, unit + "iB"} {
			if at := len(value) - len(suffix); at > 0 && strings.EqualFold(value[at:], suffix) {
				digits, shift = value[:at], 10*(i+1)
			}
		}
	}
	base := 10
	if rest, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = rest, 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrRange) || n > math.MaxInt64>>shift {
		return fmt.Errorf("the size %s is too large", value)
	}
	if err != nil {
		return fmt.Errorf("'%s' is not a size: give bytes, or a whole number of K, KiB, M, MiB, G or GiB", value)
	}
	*s = Size{n << shift, true}
	return nil
}

func buildID(style string) (config.BuildID, error) {
	switch style {
	case "none":
		return config.BuildID{}, nil
	case "":
		style = "fast"
	case "tree":
		style = "sha1"
	}
	if digits, ok := strings.CutPrefix(strings.ToLower(style), "0x"); ok {
		bytes, err := hex.DecodeString(strings.NewReplacer("-", "", ":", "").Replace(digits))
		if err != nil || len(bytes) == 0 {
			return config.BuildID{}, fmt.Errorf("'%s' is not a whole number of bytes in hexadecimal", style)
		}
		return config.BuildID{Style: "hex", Bytes: bytes}, nil
	}
	_, err := oneOf(style, "fast", "md5", "sha1", "sha256", "uuid", "none", "0xHEX")
	return config.BuildID{Style: style}, err
}

// unescapeMetadata undoes the escapes that get JSON past a compiler driver, which splits -Wl at commas.
func unescapeMetadata(text string) string {
	pairs := []string{"%[comma]", ",", "%[lbrace]", "{", "%[rbrace]", "}", "%[quot]", `"`, "%[space]", " "}
	for b := 1; b < 256; b++ {
		char := string([]byte{byte(b)})
		pairs = append(pairs, fmt.Sprintf("%%%02x", b), char, fmt.Sprintf("%%%02X", b), char)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// appendPaths adds the folders of a colon-separated list that are not there yet.
func appendPaths(dirs []string, list string) []string {
	for dir := range strings.SplitSeq(list, ":") {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
