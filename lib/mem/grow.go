package mem

// Append is append for one element. It doubles a full slice, where append adds a quarter and so leaves four times
// the garbage behind a long one.
func Append[T any](list []T, element T) []T {
	if len(list) == cap(list) {
		grown := make([]T, len(list), 2*len(list)+16)
		Populate(grown)
		list = grown[:copy(grown, list)]
	}
	return append(list, element)
}

// Room returns an empty slice with room for n elements, in the memory of old if that is large enough.
func Room[T any](old []T, n int) []T {
	if cap(old) < n {
		old = make([]T, n, max(n, 2*cap(old)))
		Populate(old[:n/2]) // n is often a bound
	}
	return old[:0]
}
