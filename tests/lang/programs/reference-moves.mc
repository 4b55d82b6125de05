// expect-exit: 0
// References inside aggregates and results, moves, and release.
struct Cursor { &mut [i32; 3] cells; i32 at; }
struct Link { i32 value; Next next; }
enum Next { End, More(&Link) }
enum Slot { Empty, Full(&mut i64) }

&mut i64 larger(&mut i64 a, &mut i64 b) { if (*a > *b) { a } else { b } }
(&mut i32, &mut i32) ends(&mut [i32; 3] cells) { (&mut cells[0], &mut cells[2]) }
&i32 value_of(&Link link) { &link.value }

Cursor put(Cursor cursor, i32 value) {
    cursor.cells[cursor.at] = value;
    cursor.at++;
    cursor
}

i32 total(&Link link) {
    i32 sum;
    loop {
        sum += *value_of(link);
        match (link.next) {
            Next.More(next) => link = next,
            Next.End => return sum,
        }
    }
}

void fill(Slot slot) {
    let Slot.Full(target) = slot else { return; };
    *target = 99;
}

i32 main() {
    i64 a = 1, b = 2;
    *larger(&mut a, &mut b) += 10;
    assert(a == 1 && b == 12);

    [i32; 3] cells;
    let cursor = put(put(Cursor { cells: &mut cells, at: 0 }, 5), 6);
    cursor = put(cursor, 7); // a moved variable can be given a new value
    assert(cursor.at == 3);
    let (first, last) = ends(cursor.cells);
    *first += *last;
    assert(cells[0] == 12 && cells[1] == 6);

    let pair = (&mut a, &mut b);
    let taken = pair.0;
    *pair.1 = *taken + 1; // the other part has not moved
    assert(b == 2);

    fill(Slot.Full(&mut a));
    fill(Slot.Empty);
    assert(a == 99);

    let tail = Link { value: 3, next: Next.End };
    let middle = Link { value: 2, next: Next.More(&tail) };
    assert(total(&Link { value: 1, next: Next.More(&middle) }) == 6);

    let held = &mut a;
    *held = 5;
    release(held);
    a++;
    held = &mut b;
    *held = a;
    assert(b == 6);
}
