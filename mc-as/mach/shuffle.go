package mach

// Shuffler orders moves that are meant to happen all at once.
type Shuffler struct {
	moves []shuffle
	regs  []shuffled
}

type shuffle struct{ dst, src Reg }

type shuffled struct {
	readers int32 // how many moves have yet to read it
	move    int32 // the move that writes it, plus one, until that is made
}

// Add adds a move. No two may have one destination.
func (s *Shuffler) Add(dst, src Reg) {
	if dst == src {
		return
	}
	if need := int(max(dst, src)) + 1 - len(s.regs); need > 0 {
		s.regs = append(s.regs, make([]shuffled, need)...)
	}
	s.moves = append(s.moves, shuffle{dst, src})
	s.regs[src].readers++
	s.regs[dst].move = int32(len(s.moves))
}

// Run makes the moves and forgets them. To break a cycle it asks for a spare register like one of the cycle's.
func (s *Shuffler) Run(move func(dst, src Reg), spare func(like Reg) Reg) {
	// chain writes dst, then the register that this frees, and so on. Reads of saved come from its copy.
	chain := func(dst, saved, copied Reg) {
		for s.regs[dst].move != 0 && (s.regs[dst].readers == 0 || dst == saved) {
			src := s.moves[s.regs[dst].move-1].src
			s.regs[dst].move = 0
			s.regs[src].readers--
			if src == saved {
				move(dst, copied)
			} else {
				move(dst, src)
			}
			dst = src
		}
	}
	for _, m := range s.moves {
		chain(m.dst, -1, -1)
	}
	for _, m := range s.moves {
		if s.regs[m.dst].move != 0 {
			copied := spare(m.dst)
			move(copied, m.dst)
			chain(m.dst, m.dst, copied)
		}
	}
	s.moves = s.moves[:0]
}
