// expect-exit: 0
// expect-stdout: 312 123 21
// Named arguments, and the fields of a literal, are evaluated in the order written.
#include <sys>

struct Pair { i64 first; i64 second; }

i64 say(i64 n) {
    putnum(n);
    return n;
}

i64 digits(i64 hundreds, i64 tens, i64 ones) { return 100 * hundreds + 10 * tens + ones; }
i64 before(i64 later, Pair early) { return early.first * 10 + later; }

i64 spoil(&mut Pair pair) {
    pair.first = 9;
    return 2;
}

i32 main() {
    assert(digits(ones: say(3), hundreds: say(1), tens: say(2)) == 123);
    puts(" ");
    assert(digits(say(1), ones: say(2), tens: say(3)) == 132);
    puts(" ");
    let pair = Pair { second: say(2), first: say(1) };
    assert(before(early: pair, later: spoil(&mut pair)) == 12 && pair.first == 9);
    i64 n = 1;
    assert(digits(ones: n, tens: { n++; n }, hundreds: { n++; n }) == 321);
}
