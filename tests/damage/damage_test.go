// Package damage feeds the linker damaged objects, archives and shared objects.
// It may refuse them or link them, but must name the trouble and never panic.
package damage

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/mc-ld/config"
	"mc/mc-ld/link"
	"mc/tests/toolchain"
)

// sample is a good object, and a library that it needs in two forms.
type sample struct{ object, archive, shared []byte }

func buildSamples(t testing.TB) (samples []sample) {
	source, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, arch := range target.Arches {
		dir, cc := t.TempDir(), arch.GNUTriple()+"-gcc"
		toolchain.Output(t, dir, cc, "-c", "-O1", "-g1", "-fPIC", "-ffunction-sections", source+"/sample.cc", source+"/library.c")
		toolchain.Output(t, dir, cc, "-shared", "-nostdlib", "-s", "-Wl,-n,--version-script="+source+"/versions", "-o", "library.so", "library.o")
		toolchain.Output(t, dir, "ar", "rcs", "library.a", "library.o")
		read := func(name string) []byte {
			return toolchain.Read(t, filepath.Join(dir, name))
		}
		samples = append(samples, sample{read("sample.o"), read("library.a"), read("library.so")})
	}
	return samples
}

// linkWith links an object and a library in the way that the bits of mode choose, and reports whether that worked.
func linkWith(t testing.TB, object, library []byte, mode uint16) bool {
	var messages strings.Builder
	bit := func(n int) bool { return mode>>n&1 != 0 }
	cfg := &config.Config{
		Program: "mc-ld", Stdout: io.Discard, Stderr: &messages, Output: os.DevNull, EHFrameHdr: true, ErrorLimit: 3,
		Kind: config.Kind(mode & 3), GCSections: bit(2), EmitRelocs: bit(3), PackRelative: bit(4), Fix843419: bit(5), Cref: bit(6),
		Inputs: []config.Input{{Name: "object", Data: object}, {Name: "library", Data: library}},
	}
	if bit(6) {
		cfg.MapFile, cfg.WhyLive = "-", []string{"*"}
	}
	if bit(7) {
		cfg.ICF = config.ICFSafe
	}
	if bit(8) {
		cfg.ReportUndefined = config.No
	}
	err := link.Link(cfg)
	if errors.Is(err, link.ErrReported) && !strings.Contains(messages.String(), "error: ") {
		t.Fatalf("the link failed without a message: %q", &messages)
	}
	return err == nil
}

// damage returns data with a few bytes changed, to the values that most often find a missing check.
func damage(random *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	for range 1 + random.IntN(4) {
		at := random.IntN(len(data))
		switch random.IntN(4) {
		case 0:
			data[at] = byte(random.Uint32())
		case 1:
			data[at&^3] = byte(random.IntN(40))
		case 2:
			data[at] ^= 1 << random.IntN(8)
		default:
			copy(data[at&^3:], [][]byte{{0xff, 0xff, 0xff, 0xff}, {0, 0, 0, 0}, {0xf1, 0xff}, {0, 0, 0, 0x80}}[random.IntN(4)])
		}
	}
	return data
}

// TestDamagedInputs is seeded. Set MC_SOAK to go on for a hundred times as long.
func TestDamagedInputs(t *testing.T) {
	rounds := 600
	if os.Getenv("MC_SOAK") != "" {
		rounds *= 100
	}
	for i, s := range buildSamples(t) {
		const ignoreUndefined = 1 << 8
		if !linkWith(t, s.object, s.archive, ignoreUndefined) || !linkWith(t, s.object, s.shared, ignoreUndefined|1) {
			t.Fatalf("%s: the undamaged sample does not link", target.Arches[i])
		}
		random, refused := rand.New(rand.NewPCG(1, uint64(i))), 0
		for range rounds {
			object, library := s.object, [][]byte{s.archive, s.shared}[random.IntN(2)]
			if random.IntN(4) == 0 {
				library = damage(random, library)
			} else {
				object = damage(random, object)
			}
			if !linkWith(t, object, library, uint16(random.Uint32())) {
				refused++
			}
		}
		if refused == 0 || refused == rounds {
			t.Errorf("%s: %d of %d damaged links were refused, so the damage tests nothing", target.Arches[i], refused, rounds)
		}
	}
}

func FuzzLink(f *testing.F) {
	for i, s := range buildSamples(f) {
		f.Add(s.object, s.archive, uint16(0x1fc+i))
		f.Add(s.object, s.shared, uint16(0x101))
	}
	f.Fuzz(func(t *testing.T, object, library []byte, mode uint16) {
		if looksLikeText(object) || looksLikeText(library) {
			return // that would be a script, free to name any file; package script has its own target
		}
		linkWith(t, object, library, mode)
	})
}

func looksLikeText(data []byte) bool { return !slices.Contains(data[:min(len(data), 512)], 0) }
