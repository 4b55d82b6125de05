// expect-exit: 0
#include <mem>

// A string in a directive is not joined to one on the next line.
uptr words[] = {
#if os != "none"
    "one",
#endif
    "two" // but comments do not part strings
    /* of either kind */ " three",
};

// A cast can start a statement.
enum Colour { Red, Green }
i64 whole(f64 x) { (i64) x }
i64 tag(Colour c, bool wanted) { if (wanted) (i64) c else -1 }

i64 sum(i64 kind) {
    i64 total;
    match (kind) {
        0 => for (i64 i = 0; i < 4; i++) total += i;
        1 => while (total < 9) { total += 2; },
        2 => if (total) { total = 1; } else { total = 2; }
        _ => total = -1,
    }
    total
}

#if os != "melf" // which keeps these names for a MODEL
// No start file could call these, so their types are as declared.
i64 init(i64 high, i64 low) { high << 32 | low }
i64 life(i64 n) { n << 40 }
#endif

i32 main() {
    assert(sizeof(words) == 2 * sizeof(uptr) && strcmp(words[1], "two three") == 0);
    (void) whole(0);
    (i64, i64) pair = (whole(2.5), tag(Colour.Green, true));
    assert(pair.0 == 2 && pair.1 == 1 && (pair, 3).0.1 == 1);
    assert(.5 == 0.5 && 2. == 2 && (f32) .25f == 1.f / 4 && 1.e2 == 100);
    assert(sum(0) == 6 && sum(1) == 10 && sum(2) == 2);
#if os != "melf"
    assert(init(1 << 30, 1) == (1 << 62) + 1 && life(1) == 1 << 40);
#endif
}
