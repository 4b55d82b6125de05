package link

import (
	"cmp"
	"debug/elf"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	"mc/lib/mem"
	"mc/lib/output"
	"mc/mc-ld/layout"
)

// chunk is a stretch of the output, and the function that writes every byte of it.
type chunk struct {
	offset, size uint64
	write        func(w *worker, out []byte)
}

// job is a run of chunks that one worker builds in its buffer, hashes for the build ID, and writes.
// Jobs depend only on the layout, so the build ID does not depend on the number of workers.
type job struct {
	offset, size uint64
	chunks       []chunk
}

// jobSize keeps a worker's buffer in its own cache between building it and copying it to the kernel.
const jobSize = 256 << 10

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
	return nil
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

// writeImage writes the whole ELF file to a destination that starts as zeros.
func (l *linker) writeImage(to io.WriterAt) error {
	id := l.newBuildID()
	for _, chunks := range [][]chunk{l.chunks, l.late} {
		if err := l.writeJobs(to, batch(chunks), id); err != nil {
			return err
		}
	}
	return id.write(to)
}

// batch joins chunks that lie close together into jobs.
func batch(chunks []chunk) []job {
	chunks = slices.DeleteFunc(chunks, func(c chunk) bool { return c.size == 0 })
	sortByKey(chunks, func(c chunk) uint64 { return c.offset })
	var jobs []job
	for len(chunks) > 0 {
		j, n := job{offset: chunks[0].offset}, 0
		for ; n < len(chunks) && (n == 0 || chunks[n].offset+chunks[n].size-j.offset <= jobSize); n++ {
			j.size = max(j.size, chunks[n].offset+chunks[n].size-j.offset)
		}
		j.chunks, chunks = chunks[:n], chunks[n:]
		jobs = append(jobs, j)
	}
	// The few large jobs go first, so that none is left running alone at the end.
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(b.size/(2*jobSize), a.size/(2*jobSize)) })
	return jobs
}

// build returns a job's bytes. They are in *buffer, which it replaces if that is too small.
func (j *job) build(w *worker, buffer *[]byte) []byte {
	if uint64(len(*buffer)) < j.size {
		*buffer = mem.Large[byte](int(max(j.size, min(4*j.size, jobSize))))
	}
	out, end := (*buffer)[:j.size], uint64(0)
	for _, c := range j.chunks {
		start := c.offset - j.offset
		clear(out[min(end, start):start])
		c.write(w, out[start:start+c.size:start+c.size])
		end = max(end, start+c.size)
	}
	return out
}

// backlog is the jobs that a worker has built and not yet written. A file takes one write at a time,
// so while another worker is writing, this one builds a few more instead of spinning in the kernel.
type backlog struct {
	jobs    []*job
	buffers [4][]byte
	err     error
}

func (b *backlog) flush(to io.WriterAt) {
	for i, j := range b.jobs {
		if _, err := to.WriteAt(b.buffers[i][:j.size], int64(j.offset)); err != nil {
			b.err = err
		}
	}
	b.jobs = b.jobs[:0]
}

func (l *linker) writeJobs(to io.WriterAt, jobs []job, id *buildID) (err error) {
	var writing atomic.Int32
	digests := id.reserve(len(jobs))
	l.each(len(jobs), func(w *worker, i int) {
		j, b := &jobs[i], &w.backlog
		id.hash(digests, i, j.offset, j.build(w, &b.buffers[len(b.jobs)]))
		if b.jobs = append(b.jobs, j); writing.Load() == 0 || len(b.jobs) == len(b.buffers) || j.size > 2*jobSize {
			writing.Add(1)
			b.flush(to)
			writing.Add(-1)
		}
	})
	for i := range l.workers {
		l.workers[i].backlog.flush(to)
		err = cmp.Or(err, l.workers[i].backlog.err)
	}
	return err
}

// outputChunks splits an output section, at the starts of its members, into chunks of about jobSize.
func (l *linker) outputChunks(out *layout.Output, fileOffset uint64) []chunk {
	var chunks []chunk
	members, data := out.Members, out.Data
	startOf := func(id secID) uint64 { return l.secs[id].Addr - l.baseOf(out) }
	for start := uint64(0); start < out.Size; {
		for len(data) > 0 && data[0].Offset+data[0].Size <= start {
			data = data[1:]
		}
		for len(members) > 0 && l.secs[members[0]].Type == elf.SHT_NOBITS && l.secs[members[0]].Size > jobSize {
			members = members[1:]
		}
		// A long stretch of nothing is left as the zeros that the file starts with.
		next := out.Size
		if len(members) > 0 {
			next = startOf(members[0])
		}
		if len(data) > 0 {
			next = min(next, data[0].Offset)
		}
		if next > start+jobSize {
			start = next
			continue
		}
		n, _ := slices.BinarySearchFunc(members, start+jobSize, func(id secID, limit uint64) int { return cmp.Compare(startOf(id), limit) })
		if n > 1 && startOf(members[n-1]) > start && startOf(members[n-1])+l.secs[members[n-1]].Size > start+jobSize {
			n-- // the last would reach past the limit
		}
		end := min(out.Size, start+jobSize)
		if n > 0 {
			end = max(end, startOf(members[n-1])+l.secs[members[n-1]].Size)
		}
		if n < len(members) {
			end = min(end, startOf(members[n]))
		}
		from, some, someData := start, members[:n], data
		chunks = append(chunks, chunk{fileOffset + start, end - start, func(w *worker, b []byte) { l.writeMembers(w, out, some, someData, from, b) }})
		start, members = end, members[n:]
	}
	return chunks
}

// baseOf returns the address that the members of an output section count from.
func (l *linker) baseOf(out *layout.Output) uint64 {
	if len(out.Members) > 0 && l.secs[out.Members[0]].Addr < out.Addr {
		return 0
	}
	return out.Addr
}

// writeMembers writes the part of an output section that starts at offset from.
func (l *linker) writeMembers(w *worker, out *layout.Output, members []secID, data []layout.Data, from uint64, b []byte) {
	base, end := l.baseOf(out)+from, uint64(0)
	gap := func(to uint64) {
		if out.Flags&elf.SHF_EXECINSTR != 0 && len(l.arch.Nop) > 0 {
			repeat(b[end:to], l.arch.Nop, from+end)
		} else {
			clear(b[end:to])
		}
	}
	var last fileID
	worthPrefetching := len(b) >= 4096 && !l.relocatable()
	for i, id := range members {
		if i+2*lookAhead < len(members) {
			mem.Prefetch(l.inputs[members[i+2*lookAhead]:][:1])
		}
		if i+lookAhead < len(members) {
			l.prefetchSection(members[i+lookAhead])
		}
		if in := &l.inputs[id]; in.file != last && len(in.rels) > 0 && worthPrefetching && (out.Flags&elf.SHF_EXECINSTR != 0 || len(in.rels) > 256) {
			last = in.file
			l.prefetchTargets(l.files[last], len(in.rels), out.Flags&elf.SHF_ALLOC == 0)
		}
		if sec := &l.secs[id]; sec.Size > 0 {
			start := sec.Addr - base
			if start > end {
				gap(start)
			}
			end = start + sec.Size
			l.writeSection(w, id, b[start:end:end])
		}
	}
	gap(uint64(len(b)))
	for _, d := range data {
		if d.Offset >= from+uint64(len(b)) {
			break
		}
		start := max(d.Offset, from)
		repeat(b[start-from:min(d.Offset+d.Size-from, uint64(len(b)))], d.Pattern, start-d.Offset)
	}
}

// repeat fills b with a pattern, starting skip bytes into it.
func repeat(b, pattern []byte, skip uint64) {
	at := int(skip % uint64(len(pattern)))
	for i := range b {
		b[i] = pattern[at]
		if at++; at == len(pattern) {
			at = 0
		}
	}
}

func (l *linker) writeSection(w *worker, id secID, out []byte) {
	switch in := &l.inputs[id]; in.kind {
	case copied:
		clear(out[copy(out, in.data):])
		if len(in.rels) > 0 {
			l.relocate(&patch{w: w, sec: id, file: l.files[in.file], in: in.data, out: out, addr: l.addr(id)}, in.rels)
		}
		if l.secs[id].Flags&elf.SHF_EXECINSTR != 0 {
			l.finishCode(w, id, out)
		}
	case merged:
		l.writeMerged(id, out)
	case frames:
		l.writeFrames(w, id, out)
	case generated:
		clear(out)
		if l.made.all[id].write != nil {
			l.made.all[id].write(out)
		}
	}
}
