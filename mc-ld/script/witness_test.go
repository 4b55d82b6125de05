package script

import "testing"

// The shortcut around demangling must not change any answer.
func TestWitnessesKeepMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"app::Widget::*", "_ZN3app6Widget4drawEv", true},
		{"app::Widget::*", "_ZN3app6Gadget4drawEv", false},
		{"v2::Widget::*", "_ZN2v26Widget4drawEv", true},
		{"app::Wid*", "_ZN3app6WidgetC1Ev", true},
		{"app::Widget::~Widget()", "_ZN3app6WidgetD1Ev", true},
		{"app::operator()*", "_ZN3appclEv", true},
		{"std::allocator<char>::*", "_ZNSaIcEC1Ev", true},
		{"vtable?for?app::*", "_ZTVN3app6WidgetE", true},
		{"*::draw()", "_ZN3app6Widget4drawEv", true},
		{"free_function(int)", "_Z13free_functioni", true},
	} {
		m := NewVersionMatcher([]Version{{Global: []Pattern{{Text: c.pattern, CPlusPlus: true}}}})
		if _, _, got := m.Match(c.name); got != c.want {
			t.Errorf("%s against %s: matched is %v", c.pattern, c.name, got)
		}
	}
}
