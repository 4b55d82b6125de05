package scan

// Name is a spelling, numbered so that scopes are slices. Zero is no name.
type Name uint32

// Names numbers spellings. A keyword's number is its Kind.
//
// The table is our own so that the scanner can hash a name in the loop that finds its end.
type Names struct {
	text  []string
	slots []slot // open addressing; the length is a power of two
}

type slot struct {
	hash uint32
	name Name
}

const hashSeed = 2166136261

func hashStep(h uint32, c byte) uint32 { return (h ^ uint32(c)) * 16777619 }

func hashOf(text string) uint32 {
	h := uint32(hashSeed)
	for i := range len(text) {
		h = hashStep(h, text[i])
	}
	return h
}

func (t *Names) init() {
	t.text = make([]string, firstKeyword, 512)
	t.slots = make([]slot, 1024)
	for _, keyword := range spellings[firstKeyword:] {
		t.add(keyword, hashOf(keyword))
	}
}

// Count returns a number above every Name.
func (t *Names) Count() int { return len(t.text) }

// Text returns the spelling of a name.
func (t *Names) Text(n Name) string { return t.text[n] }

// Find returns the name with a spelling, or zero if the program never uses it.
func (t *Names) Find(text string) Name { return t.probe(text, hashOf(text)).name }

func (t *Names) probe(text string, hash uint32) *slot {
	mask := uint32(len(t.slots) - 1)
	for i := hash ^ hash>>16; ; i++ {
		if s := &t.slots[i&mask]; s.name == 0 || s.hash == hash && t.text[s.name] == text {
			return s
		}
	}
}

func (t *Names) add(text string, hash uint32) Name {
	s := t.probe(text, hash)
	if s.name != 0 {
		return s.name
	}
	name := Name(len(t.text))
	*s = slot{hash, name}
	t.text = append(t.text, text)
	if 2*len(t.text) > len(t.slots) {
		old := t.slots
		t.slots = make([]slot, 4*len(old))
		for _, s := range old {
			if s.name != 0 {
				*t.probe(t.text[s.name], s.hash) = s
			}
		}
	}
	return name
}
