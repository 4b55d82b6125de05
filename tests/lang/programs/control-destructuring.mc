// expect-exit: 0
struct Point { i32 x; i32 y; }
struct Line { Point from; Point to; u8 width; }
enum Option { None, Some(i64) }
enum Wrapper { Only(Point) }

Option find(&[i64; 4] values, i64 wanted) {
    for (i32 i = 0; i < 4; i++) {
        if (values[i] == wanted) return Option.Some(i);
    }
    Option.None
}

i64 position(i64 wanted) {
    let Option.Some(index) = find(&[5, 6, 7, 8], wanted) else { return -1; };
    index
}

i32 main() {
    let line = Line { width: 3, to: Point { x: 5, y: 6 }, from: Point { x: 1, y: 2 } };
    let Line { from: Point { x, y: top }, to, .. } = line;
    assert(x == 1 && top == 2 && to.y == 6);
    to.y = 0; // a copy
    assert(line.to.y == 6);

    let (a, (b, _), [c, _, d]) = (1, (2, 3), [4, 5, 6]);
    let (a, b) = (b, a);
    assert(a == 2 && b == 1 && c + d == 10);
    let Wrapper.Only(Point { y, .. }) = Wrapper.Only(to);
    assert(y == 0);

    assert(position(7) == 2 && position(9) == -1);
    i32 found;
    for (i64 n = 0; n < 20; n++) {
        let Option.Some(1..=2) = find(&[5, 6, 7, 8], n) else { continue; };
        let (6 | 7, true) = (n, n > 0) else { trap(); };
        found++;
    }
    assert(found == 2);
}
