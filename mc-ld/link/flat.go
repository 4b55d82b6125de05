package link

// wantsFlatImage reports whether the link needs the whole ELF file in memory, to make flat images from.
func (l *linker) wantsFlatImage() bool { return false }

// finishImage returns what goes into the output file, given the ELF file.
func (l *linker) finishImage(image []byte) []byte { return image }
