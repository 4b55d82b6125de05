// expect-exit: 42
struct Point { i64 x; i64 y; }
enum Shape { Circle(i64), Rect(Point, Point), Empty }

i64 area(&Shape s) {
    return match (*s) {
        Shape.Circle(r) if r > 0 => 3 * r * r,
        Shape.Rect(a, b) => (b.x - a.x) * (b.y - a.y),
        _ => 0,
    };
}

void grow(&mut Point p, i64 by) { p.x += by; }

i64 main() {
    Point p = Point { x: 1, y: 2 };
    grow(by: 2, p: &mut p);
    let (lo, hi) = (p.y, p.x);
    Shape s = Shape.Circle(hi);
    let Shape.Circle(r) = s else { return 1; };
    [i64; 3] parts = [area(&s), r, lo + 10];
    assert(parts[0] == 27);
    return parts[0] + parts[1] + parts[2];
}
