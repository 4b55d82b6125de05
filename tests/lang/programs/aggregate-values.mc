// expect-exit: 0
struct Point { i16 x; i64 y; }
struct Body { u8 id; Point at; [Point; 2] path; (bool, u32) flags; char name[4]; }
enum Tree { Leaf, Node(Point, [u8; 3]) }
struct Empty {}

Point swap(Point p) {
    let old = p.x;
    p.x = p.y; // changes only this copy
    p.y = old;
    return p;
}

(Empty, u8) nothing(Empty e, u8 n, [i64; 0] none) { return (e, n + 1); }

i32 main() {
    Body b;
    assert(b.id == 0 && b.path[1].y == 0 && !b.flags.0);
    b.at = Point { x: 1, y: 2 };
    b.path = [b.at, swap(b.at)];
    b.flags = (true, 7);
    b.name[2] = 'c';
    assert(b.at.x == 1 && b.path[1].x == 2 && b.path[1].y == 1);

    Body copy = b;
    copy.path[0].y += 40;
    copy.flags.1 *= 6;
    assert(b.path[0].y == 2 && copy.path[0].y == 42 && copy.flags.1 == 42 && copy.name[2] == 'c');

    // The right side is complete before the left changes.
    b.path = [b.path[1], b.path[0]];
    b.at = Point { x: b.at.y, y: b.at.x };
    b.at = swap(b.at);
    b = b;
    assert(b.path[0].x == 2 && b.path[1].x == 1 && b.at.x == 1 && b.at.y == 2);

    [[i32; 3]; 2] grid = [[1, 2, 3], [4, 5, 6]];
    for (i32 i = 0; i < 3; i++) grid[0][i] += grid[1][2 - i];
    let row = grid[0];
    grid = [[9; 3]; 2];
    assert(row[0] == 7 && row[2] == 7 && grid[1][2] == 9 && [10, 20, 30][b.at.y] == 30);

    let nested = (1, (2, (3, 4)), (5,));
    assert(nested.1.1.0 == 3 && nested.2.0 == 5 && swap(swap(b.at)).y == 2);

    [Tree; 2] trees = [Tree.Leaf, Tree.Node(b.at, [7, 8, 9])];
    trees[0] = trees[1];
    trees[1] = Tree.Leaf;
    let [Tree.Node(Point { y, .. }, [_, _, last]), Tree.Leaf] = trees else { return 1; };
    assert(y == 2 && last == 9);
    assert(nothing(Empty {}, 1, []).1 == 2 && sizeof(Empty) == 0);

    // A result kept from one round is not overwritten by the next.
    Point previous;
    for (i32 i = 1; i < 4; i++) {
        Point current = swap(Point { x: i, y: previous.y });
        assert(previous.y == i - 1);
        previous = current;
    }
}
