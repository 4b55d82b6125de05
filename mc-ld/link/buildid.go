package link

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"hash"
	"io"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"mc/lib/mem"
)

// buildID computes .note.gnu.build-id as a tree: each job is hashed while it is in the cache, and then their digests.
type buildID struct {
	offset  int64 // of the ID in the file
	size    int
	newHash func() hash.Hash // nil if the ID does not depend on the contents
	digests []digest
}

// digest is a job's offset, and the hash of its bytes.
type digest [8 + sha256.Size]byte

const noteHeaderSize = 16

// buildIDStyle returns the size of a style's IDs, and its hash.
func buildIDStyle(style string) (int, func() hash.Hash) {
	switch style {
	case "md5":
		return md5.Size, md5.New
	case "sha1":
		return sha1.Size, sha1.New
	case "sha256":
		return sha256.Size, sha256.New
	case "fast": // as long as GNU ld's default.
		return sha1.Size, func() hash.Hash { return xxh3.New128() }
	}
	return 0, nil
}

func (l *linker) sizeBuildID() {
	const kind = 3 // NT_GNU_BUILD_ID
	size, _ := buildIDStyle(l.cfg.BuildID.Style)
	id := make([]byte, size)
	switch l.cfg.BuildID.Style {
	case "":
		return
	case "hex":
		id = l.cfg.BuildID.Bytes
	case "uuid":
		id = mem.Bytes([]uint64{rand.Uint64(), rand.Uint64()}) // seeded by the kernel; crypto/rand would slow every start
		id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	}
	l.fillWith(l.made.buildID, note("GNU", kind, id))
}

func (l *linker) newBuildID() *buildID {
	id, sec := &buildID{}, &l.secs[l.made.buildID]
	if sec.Out != 0 && l.layout.ByID[sec.Out].Type != elf.SHT_NOBITS {
		id.size, id.newHash = buildIDStyle(l.cfg.BuildID.Style)
		id.offset = int64(l.sections[l.shndx[sec.Out]].Off + sec.Addr - l.baseOf(l.layout.ByID[sec.Out]) + noteHeaderSize)
	}
	return id
}

// reserve returns room for the digests of n more jobs.
func (id *buildID) reserve(n int) []digest {
	id.digests = append(id.digests, make([]digest, n)...)
	return id.digests[len(id.digests)-n:]
}

// ofJob returns the digest of what write gives to the hash.
func (id *buildID) ofJob(offset uint64, write func(hash io.Writer)) (d digest) {
	if id.newHash == nil {
		write(io.Discard)
		return d
	}
	h := id.newHash()
	write(h)
	copy(d[:], h.Sum(binary.LittleEndian.AppendUint64(nil, offset)))
	return d
}

func (id *buildID) write(to io.WriterAt) error {
	if id.newHash == nil {
		return nil
	}
	d := sha256.Sum256(mem.Bytes(id.digests))
	_, err := to.WriteAt(d[:id.size], id.offset)
	return err
}
