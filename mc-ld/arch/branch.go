package arch

// Branch describes a kind of jump or call.
type Branch struct{}
