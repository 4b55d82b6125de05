// expect-exit: 0
struct Point { i64 x; i64 y; }
struct Counter { [i32; 4] counts; Point origin; }

void swap(&mut i64 a, &mut i64 b) {
    let old = *a;
    *a = *b;
    *b = old;
}

void bump(&mut Counter c, i32 index) { c.counts[index]++; }
i64 sum(&Point a, &Point b) { return a.x + a.y + b.x + b.y; }
void reset(&mut Point p) { *p = Point { x: 0, y: 0 }; }

void twice(&mut Counter c) {
    bump(&mut *c, 1); // lent again, so c stays
    bump(c, 1);
}

i32 main() {
    Counter c;
    c.origin = Point { x: 1, y: 2 };
    swap(&mut c.origin.x, &mut c.origin.y); // two fields are two places
    assert(c.origin.x == 2 && sum(&c.origin, &c.origin) == 6);
    twice(&mut c);
    assert(c.counts[1] == 2);

    u8 byte = 255;
    &mut u8 r = &mut byte;
    *r += 2;
    assert(byte == 1); // the borrow ended with its last use

    &Point shared = &c.origin;
    &Point copy = shared;
    &&Point deep = &copy;
    assert(shared.y == 1 && deep.x == 2 && (**deep).y == 1 && c.origin.x == 2);

    &mut Point exclusive = &mut c.origin;
    assert(sum(exclusive, exclusive) == 6); // lent as shared, not moved
    reset(exclusive);
    assert(sum(&c.origin, &Point { x: 3, y: 4 }) == 7);

    // An address is outside the checked world.
    i64 n = 1;
    uptr address = &mut n;
    n = 2;
    st64(address, ld64(address) + 1);
    *(&mut i64) address += 1;
    assert(n == 4);
}
