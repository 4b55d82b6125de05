package inprocess

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"mc/mc-ld/link"
)

// Image is linked code and its data. Its methods may be called from several goroutines.
type Image struct {
	mu       sync.RWMutex
	host     *host
	linked   *link.Image // nil once it is closed
	finished sync.Once

	indexed sync.Once // by the first Lookup, since Exec needs none
	byName  map[string]*link.Definition
}

// Link links the inputs into this process, and runs their constructors. A strong reference that nothing resolves is
// a *LinkError, and a weak one is null. After an error nothing stays mapped.
func Link(options Options) (*Image, error) {
	image, err := load(&options)
	if err != nil {
		return nil, err
	}
	if err := image.host.activate(image.linked); err != nil {
		return nil, errors.Join(err, image.host.release())
	}
	image.host.construct(image.linked.Constructors)
	return image, nil
}

// load returns an image in which nothing has run, and nothing can yet.
func load(options *Options) (*Image, error) {
	host, err := newHost(options)
	if err != nil {
		return nil, err
	}
	linked, err := options.linkInto(host)
	if err != nil {
		_ = host.release() // the first error says more
		return nil, err
	}
	return &Image{host: host, linked: linked}, nil
}

// Lookup returns the address of a global function or variable that the linked objects define, hidden or not.
// It reports false for any other name, for a thread-local variable, and after Close.
func (image *Image) Lookup(name string) (uintptr, bool) {
	image.mu.RLock()
	defer image.mu.RUnlock()
	if image.linked == nil {
		return 0, false
	}
	image.indexed.Do(func() {
		image.byName = make(map[string]*link.Definition, len(image.linked.Symbols))
		for i, d := range image.linked.Symbols {
			image.byName[d.Name] = &image.linked.Symbols[i]
		}
	})
	found := image.byName[name]
	if found == nil {
		return 0, false
	}
	if found.Indirect {
		return choose(found.Addr), true
	}
	return uintptr(found.Addr), found.Addr != 0
}

// Func returns a function of the image as a Go function of type F, which must match it in the way that
// purego.RegisterFunc describes. It must not be called after Close.
func Func[F any](image *Image, name string) (F, error) {
	var function F
	addr, ok := image.Lookup(name)
	if !ok {
		return function, fmt.Errorf("the image does not define %s", name)
	}
	bind(&function, addr)
	return function, nil
}

// Finish runs the functions that the image has passed to atexit, which include the destructors of C++ objects, and then
// its destructors, each last to first. The image stays mapped. Only the first call does anything.
func (image *Image) Finish() {
	image.finished.Do(func() { // Close waits here, so linked is set
		image.host.runExitFunctions(image.linked.Handle)
		for _, destructor := range slices.Backward(image.linked.Destructors) {
			call(uintptr(destructor))
		}
	})
}

// Close calls Finish, and frees all that the image holds. No thread may still be running its code.
// A second call does nothing.
func (image *Image) Close() error {
	image.Finish()
	image.mu.Lock()
	defer image.mu.Unlock()
	if image.linked == nil {
		return nil
	}
	image.linked, image.byName = nil, nil
	return image.host.release()
}
