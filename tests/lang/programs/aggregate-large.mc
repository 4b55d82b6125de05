// expect-exit: 0
// Values and frames larger than any instruction's offset field.
#define COUNT 9000
struct Big { u8 first; [u64; COUNT] cells; u8 last; }
enum Maybe { No, Yes(Big) }

Big make(u64 seed) {
    Big big;
    big.first = 1;
    big.last = 2;
    for (i32 i = 0; i < COUNT; i++) big.cells[i] = seed + i;
    return big;
}

u64 drain(i32 a, Big big, i32 b, Big other, i32 c) {
    u64 sum = a + b + c + big.first + other.last;
    for (i32 i = 0; i < COUNT; i++) {
        sum += big.cells[i] - other.cells[i];
        big.cells[i] = 0;
    }
    return sum;
}

Maybe wrap(Big big) { Maybe.Yes(big) }

i32 main() {
    u8 before = 3;
    Big big = make(10);
    u16 after = 4;
    assert(drain(1, big, 2, make(7), 3) == 9 + 3 * COUNT);
    assert(big.cells[COUNT - 1] == COUNT + 9 && ld8(&before) == 3 && ld16(&after) == 4);
    let Maybe.Yes(same) = wrap(big) else { return 1; };
    assert(same.last == 2 && same.cells[4097] == 4107);
    [Big; 2] both = [big; 2];
    both[1].cells[8191]++;
    assert(both[0].cells[8191] + 1 == both[1].cells[8191]);
}
