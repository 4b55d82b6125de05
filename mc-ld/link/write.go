package link

import (
	"cmp"
	"io/fs"
	"slices"

	"mc/lib/mem"
	"mc/lib/output"
)

const maxFileSize = 1 << 40

func (l *linker) outputPath() string {
	path := l.cfg.Output
	for _, s := range l.scripts {
		path = cmp.Or(path, s.Output)
	}
	return cmp.Or(path, "a.out")
}

// spare refuses a path that would replace a file that the link has read.
func (l *linker) spare(path string) error {
	if l.inputAt(path) != "" {
		return output.IsAnInput(path)
	}
	return output.Spare(path, l.cfg.ResponseFiles...)
}

// create starts one of the files that the link writes.
func (l *linker) create(path string, perm fs.FileMode) (*output.File, error) {
	if err := l.spare(path); err != nil {
		return nil, err
	}
	return output.Create(path, perm)
}

func (l *linker) writeOutput() {
	create, perm := l.create, fs.FileMode(0o777)
	if l.relocatable() {
		perm = 0o666
		old := l.inputAt(l.outputPath())
		if slices.ContainsFunc(l.listed, func(f *file) bool { return f.path == old && !f.binary }) {
			create = output.Create // the output holds all of that object, so nothing is lost
		}
	}
	file, err := create(l.outputPath(), perm)
	if err != nil {
		l.log.fail(err)
		return
	}
	files := []*output.File{file}
	defer func() {
		for _, file := range files {
			file.Abort()
		}
	}()
	if l.fileSize > maxFileSize {
		l.log.errorf("the output would take %d bytes: is a section's address or alignment wrong?", l.fileSize)
	} else if file.Stream || l.wantsFlatImage() {
		var image mem.File
		if image, err = mem.Zeros(l.fileSize); err == nil {
			defer image.Close()
			err = l.writeImage(memoryFile(image.Data))
		}
		if err == nil && !l.log.failed() {
			files = append(files, l.writeFlatImages(image.Data)...)
			l.writeAs(file, l.format, image.Data)
		}
	} else if err = file.Reserve(int64(l.fileSize)); err == nil {
		err = l.writeImage(file)
	}
	if err != nil {
		l.log.fail(file.Fault(err))
	}
	if !l.log.failed() {
		l.writeReports()
	}
	for _, file := range slices.Backward(files) { // the output last, since make goes by its date
		if !l.log.failed() {
			l.log.fail(file.Commit())
		}
	}
}

// memoryFile is an output held in memory.
type memoryFile []byte

func (m memoryFile) WriteAt(b []byte, offset int64) (int, error) { return copy(m[offset:], b), nil }

func (memoryFile) Prepare(_, _ int64) {}

// writeImage writes the whole ELF file.
func (l *linker) writeImage(to destination) error {
	id := l.newBuildID()
	for _, chunks := range [][]chunk{l.chunks, l.late} {
		if err := l.writeJobs(to, chunks, id); err != nil {
			return err
		}
	}
	return id.write(to)
}
