package main

import (
	"slices"
	"testing"
)

func TestChoose(t *testing.T) {
	for _, c := range []struct{ names, want []string }{
		{[]string{"clang"}, []string{"clang"}},
		{[]string{"ld/files", "hello*"}, []string{"hello", "hello-static", "ld/files"}},
	} {
		chosen, err := choose(workloads(), c.names)
		var got []string
		for _, w := range chosen {
			got = append(got, w.Name)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%v chose %v, %v; want %v", c.names, got, err, c.want)
		}
	}
	if _, err := choose(workloads(), []string{"link", "clnag"}); err == nil {
		t.Error("a misspelt name was accepted")
	}
}

func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{"link": true, "tools": true, "scaling": true}
	for _, w := range workloads() {
		if seen[w.Name] {
			t.Errorf("two things are called %q", w.Name)
		}
		seen[w.Name] = true
	}
}
