package link

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// recorder is a file in memory that counts the calls it gets.
type recorder struct {
	memoryFile
	writes, prepared int
}

func (r *recorder) WriteAt(b []byte, offset int64) (int, error) {
	r.writes++
	return r.memoryFile.WriteAt(b, offset)
}

func (r *recorder) Prepare(_, size int64) { r.prepared += int(size) }

func TestSlowWritesLeadToTheNextWayWhichWritesTheSameBytes(t *testing.T) {
	const offset, size = 1000, 3 * smallWrite
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	for way, want := range [waysToWrite]struct{ writes, prepared int }{{1, 0}, {4, 0}, {1, size}} {
		to := &recorder{memoryFile: make(memoryFile, offset+size)}
		s := newSink(to)
		s.learn(inOneWrite, 1000*slowWrite) // one stall changes nothing
		for slow := range way {
			for range 10 {
				s.learn(slow, 2*slowWrite)
			}
		}
		if err := s.write(data, offset); err != nil {
			t.Fatal(err)
		}
		if same := bytes.Equal(to.memoryFile[offset:], data); !same || to.writes != want.writes || to.prepared != want.prepared {
			t.Errorf("way %d: %d writes, %d bytes prepared, same bytes: %v", way, to.writes, to.prepared, same)
		}
	}
}
