// expect-exit: 0
// A branch keeps its number, whatever type the other has.
i8 small = -1;
i32 negative = -2;
u8 byte = 200;
u32 large = 4000000000;
bool yes = true, no;

i32 main() {
    assert((yes ? negative : large) == -2 && (no ? negative : large) == 4000000000);
    assert((yes ? large : small) == 4000000000 && (no ? large : small) == -1);
    assert((no ? small : byte) == 200 && (no ? byte : small) == -1);
    assert(match (byte) { 0 => negative, 1 => yes, _ => large } == 4000000000);
    assert((no ? yes : 5) == 5 && (no ? yes : byte) == 200 && (no ? byte : yes) == 1);
    assert(match ((u8) 200 + (u8) 200) { 400 => true, _ => false });
}
