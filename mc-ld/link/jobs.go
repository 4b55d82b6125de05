package link

import (
	"cmp"
	"io"
	"slices"

	"mc/lib/mem"
	"mc/mc-ld/order"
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

const (
	// chunkSize is what a chunk aims for. One that holds a single section may be any size.
	chunkSize = 64 << 10
	// blockSize is the unit of writing. It stays in the worker's cache until the kernel has copied it, and whole
	// aligned blocks take the kernel a third less time, since each is one piece of its page cache.
	blockSize = 256 << 10
	// maxBacklog is how much a worker builds while another is writing.
	maxBacklog = 3 * blockSize
)

// batch joins chunks that lie close together into jobs. limit returns how far one that starts at an offset may reach.
func batch(chunks []chunk, limit func(offset uint64) uint64) []job {
	chunks = slices.DeleteFunc(chunks, func(c chunk) bool { return c.size == 0 })
	order.ByKey(chunks, func(c chunk) uint64 { return c.offset })
	var jobs []job
	for len(chunks) > 0 {
		j, n := job{offset: chunks[0].offset}, 0
		for end := limit(j.offset); n < len(chunks); n++ {
			c := &chunks[n]
			if n > 0 && (c.offset+c.size > end || c.offset > j.offset+j.size+chunkSize) {
				break
			}
			j.size = max(j.size, c.offset+c.size-j.offset)
		}
		j.chunks, chunks = chunks[:n], chunks[n:]
		jobs = append(jobs, j)
	}
	return jobs
}

func oneBlock(offset uint64) uint64 { return offset + blockSize }

// jobLimit makes jobs shorter towards the end of the file, so that workers finish together.
func (l *linker) jobLimit(offset uint64) uint64 {
	return offset + min(max((l.fileSize-offset)/16, blockSize), 16*blockSize)
}

// extend adds a chunk to the bytes in b, which start at an offset in the file.
func (c *chunk) extend(w *worker, b []byte, offset uint64) []byte {
	start, filled := int(c.offset-offset), len(b)
	end := start + int(c.size)
	if end > cap(b) {
		grown := make([]byte, max(end, 2*cap(b), maxBacklog+2*blockSize)) // most links touch only the first block
		mem.Populate(grown[:end])
		b = grown[:copy(grown, b)]
	}
	b = b[:max(end, filled)]
	clear(b[min(filled, start):start])
	c.write(w, b[start:end:end])
	return b
}

// build returns a job's bytes, in the worker's buffer.
func (j *job) build(w *worker) []byte {
	w.buffer = w.buffer[:0]
	for i := range j.chunks {
		w.buffer = j.chunks[i].extend(w, w.buffer, j.offset)
	}
	return w.buffer
}

// stream builds a job a few blocks at a time, and copies it to the file and to hash.
func (s *sink) stream(w *worker, j *job, hash io.Writer) (err error) {
	b, offset := w.buffer[:0], j.offset
	flush := func(size uint64) {
		rest := b[size:]
		for some := b[:size]; len(some) > 0; {
			n := min(uint64(len(some)), blockSize-offset%blockSize)
			_, _ = hash.Write(some[:n]) // a hash never fails
			err = cmp.Or(err, s.write(some[:n], int64(offset)))
			some, offset = some[n:], offset+n
		}
		b = b[:copy(b, rest)]
	}
	for i := range j.chunks {
		c := &j.chunks[i]
		whole := min(c.offset, offset+uint64(len(b))) &^ (blockSize - 1)
		if whole > offset && (!s.isBusy() || len(b) >= maxBacklog) {
			flush(whole - offset)
		}
		b = c.extend(w, b, offset)
	}
	flush(uint64(len(b)))
	w.buffer = b
	return err
}

func (l *linker) writeJobs(to destination, chunks []chunk, id *buildID) error {
	jobs, s := batch(chunks, l.jobLimit), newSink(to)
	// A huge section goes first, so that it is not left running alone at the end.
	excess := func(j job) uint64 { return j.size / (l.jobLimit(j.offset) - j.offset + 1) }
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(excess(b), excess(a)) })
	digests, errs := id.reserve(len(jobs)), make([]error, len(jobs))
	l.each(len(jobs), func(w *worker, i int) {
		digests[i] = id.ofJob(jobs[i].offset, func(hash io.Writer) { errs[i] = s.stream(w, &jobs[i], hash) })
	})
	return cmp.Or(errs...)
}
