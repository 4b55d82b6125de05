package link

import (
	"cmp"
	"debug/elf"
	"path/filepath"
	"slices"

	"mc/lib/output"
	"mc/mc-ld/config"
	"mc/mc-ld/flat"
	"mc/mc-ld/layout"
)

// wantsFlatImage reports whether the link needs the whole ELF file in memory, to make flat images from.
func (l *linker) wantsFlatImage() bool { return l.format != config.ELF || len(l.cfg.Images) > 0 }

// A gap in a raw image is filled with zeros. One as wide as these is nearly always data in RAM that lacks "AT> FLASH".
const (
	suspectGap  = 64 << 20
	hopelessGap = 1 << 32
)

// loadedPieces returns the contents of the ELF file by load address.
func (l *linker) loadedPieces(image []byte, format config.Format) []flat.Piece {
	outs := slices.Clone(l.layout.Outputs)
	outs = slices.DeleteFunc(outs, func(out *layout.Output) bool {
		return out.Flags&elf.SHF_ALLOC == 0 || out.Type == elf.SHT_NOBITS || out.Size == 0
	})
	slices.SortStableFunc(outs, func(a, b *layout.Output) int { return cmp.Compare(a.Load, b.Load) })
	pieces := make([]flat.Piece, len(outs))
	for i, out := range outs {
		pieces[i] = flat.Piece{Addr: out.Load, Data: image[out.Offset:][:out.Size]}
		if i == 0 {
			continue
		}
		report := l.log.warnf
		switch gap := out.Load - pieces[i-1].End(); {
		case out.Load < pieces[i-1].End():
			l.log.errorf("an image cannot hold both %s and %s, whose load addresses overlap", outs[i-1].Name, out.Name)
		case format == config.Binary && gap >= hopelessGap:
			report = l.log.errorf
			fallthrough
		case format == config.Binary && gap >= suspectGap:
			report("a raw image needs %d MiB of zeros between %s, loaded at %#x, and %s, loaded at %#x",
				gap>>20, outs[i-1].Name, outs[i-1].Load, out.Name, out.Load)
		}
	}
	return pieces
}

// writeAs writes the ELF file's image to a file, in the given format.
func (l *linker) writeAs(file *output.File, format config.Format, image []byte) {
	var err error
	if format == config.ELF {
		_, err = file.Write(image)
	} else if pieces := l.loadedPieces(image, format); l.log.failed() {
		return
	} else if format == config.Binary {
		err = flat.WriteBinary(file, pieces)
	} else {
		err = flat.WriteIntelHex(file, pieces, l.header.Entry)
	}
	if err != nil {
		l.log.fail(file.Fault(err))
	}
}

// writeFlatImages writes the further images that were asked for. The caller commits or aborts them with the output.
func (l *linker) writeFlatImages(image []byte) (files []*output.File) {
	taken := []string{filepath.Clean(l.outputPath())}
	for _, want := range l.cfg.Images {
		if slices.Contains(taken, filepath.Clean(want.Path)) {
			l.log.errorf("%s is named as more than one output", want.Path)
			break
		}
		taken = append(taken, filepath.Clean(want.Path))
		file, err := l.create(want.Path, 0o666)
		if err != nil {
			l.log.fail(err)
			break
		}
		files = append(files, file)
		l.writeAs(file, want.Format, image)
	}
	return files
}
