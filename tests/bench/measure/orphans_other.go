//go:build !linux

package measure

import "errors"

func adoptOrphans() error { return errors.New("the benchmark runs only on Linux") }

func awaitOrphans() {}
