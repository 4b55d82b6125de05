package options

import "slices"

// ignoredOptions ask for what the linker does anyway, tune another linker's insides, or only add or drop a warning.
var ignoredOptions = []Option{
	{Names: names{"-plugin-opt", "-fuse-ld", "-flto-partition"}, Value: "VALUE", Help: "For compiler plugins and drivers"},
	{Names: names{"-flto"}, Value: "[VALUE]"},
	{Names: names{"-fno-lto"}},
	{Names: names{"--hash-size", "--max-cache-size", "--stub-group-size"}, Value: "SIZE", Help: "Tuning for other linkers"},
	{Names: names{"--no-keep-memory", "--reduce-memory-overheads", "--map-whole-files", "--no-map-whole-files",
		"--mmap-output-file", "--no-mmap-output-file", "--no-call-graph-profile-sort", "--no-gdb-index"}},
	{Names: names{"-EL", "--use-blx", "--long-plt", "--strip-discarded", "--no-accept-unknown-input-arch",
		"--enable-linker-version", "--disable-linker-version", "--no-dependent-libraries", "--no-execute-only",
		"--no-fix-cortex-a8", "--no-fix-arm1176", "--no-merge-exidx-entries",
		"--no-ld-generated-unwind-info", "--traditional-format", "--no-ctf-variables",
		"--apply-dynamic-relocs", "--no-apply-dynamic-relocs"},
		Help: "What happens anyway, or makes no difference to a program"},
	{Names: names{"--warn-once", "--warn-textrel", "--warn-shared-textrel", "--warn-constructors", "--warn-multiple-gp",
		"--warn-section-align", "--warn-alternate-em", "--warn-execstack-objects",
		"--no-enum-size-warning", "--no-wchar-size-warning", "--enable-non-contiguous-regions-warnings",
		"--print-map-discarded", "--no-print-map-discarded", "--print-map-locals", "--no-print-map-locals",
		"--no-color-diagnostics"},
		Help: "The detail of warnings and maps"},
	{Names: names{"--color-diagnostics"}, Value: "[WHEN]"},
	{Names: names{"-g", "-p", "-Qy", "-qmagic", "--no-pipeline-knowledge"}, Help: "For other systems"},
	{Names: names{"-A", "--architecture", "-G", "--gpsize", "-assert"}, Value: "VALUE"},
}

var ignoredKeywords = []Option{
	{Names: names{"combreloc", "nocombreloc", "common", "nocommon", "nounique", "nounique-symbol", "sectionheader",
		"noextern-protected-data", "noindirect-extern-access", "nomark-plt", "nomemory-seal"},
		Help: "What happens anyway, or makes no difference to a program"},
}

// refusals explains the options of other linkers that would change the output in a way that this one cannot.
// Listing them also keeps one such as -embedded-relocs from being read as -e with a value.
var refusals = []struct {
	names  names
	reason string
}{
	{names{"EB", "be8"}, "only little-endian output is supported"},
	{names{"mri-script"}, "MRI scripts are not supported; use a linker script"},
	{names{"gdb-index", "debug-names"}, "no index is built; run gdb-add-index on the output"},
	{names{"symbol-ordering-file", "section-ordering-file", "call-graph-ordering-file", "shuffle-sections"},
		"order sections with a linker script"},
	{names{"fix-cortex-a8", "fix-arm1176", "fix-v4bx", "fix-v4bx-interworking",
		"fix-stm32l4xx-629360", "vfp11-denorm-fix"}, "that processor's workaround is not supported"},
	{names{"cmse-implib", "in-implib", "out-implib"}, "import libraries are not supported"},
	{names{"accept-unknown-input-arch", "default-imported-symver", "disable-multiple-abs-defs", "embedded-relocs",
		"error-handling-script", "execute-only", "force-exe-suffix",
		"ld-generated-unwind-info", "no-strip-discarded",
		"remap-inputs", "remap-inputs-file", "reproduce", "split-by-file", "split-by-reloc",
		"task-link", "thumb-entry", "version-exports-section"}, "it is not supported"},
}

func whyRefused(name string) (string, bool) {
	for _, refusal := range refusals {
		if slices.Contains(refusal.names, name) {
			return refusal.reason, true
		}
	}
	return "", false
}
