package elffile

// GNUHash returns the hash of a name in a DT_GNU_HASH table.
func GNUHash(name string) uint32 {
	h := uint32(5381)
	for ; len(name) >= 4; name = name[4:] { // four at a time shortens the chain of multiplications
		h = h*(33*33*33*33) + uint32(name[0])*(33*33*33) + uint32(name[1])*(33*33) + uint32(name[2])*33 + uint32(name[3])
	}
	for _, c := range []byte(name) {
		h = h*33 + uint32(c)
	}
	return h
}
