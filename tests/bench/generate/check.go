package generate

import "mc/tests/bench/work"

// ObjectPrints returns a check that "out.o", linked by gcc, prints want.
func ObjectPrints(want string) func(*work.Folder) {
	return func(f *work.Folder) {
		f.Run("gcc", "out.o", "-o", "out")
		f.Expect(want, "./out")
	}
}

// IRPrints returns a check that "out.ir", assembled and linked, prints want.
func IRPrints(site *work.Site, want string) func(*work.Folder) {
	return func(f *work.Folder) {
		f.Run(site.Tool("mc-as"), "out.ir", "-o", "out.o")
		f.Run(site.Tool("mc-ld"), "out.o", "-o", "out")
		f.Expect(want, "./out")
	}
}
