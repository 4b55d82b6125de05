// expect-exit: 0
// expect-stdout: a bc de f hi
// expect-stdout: A*z
#include <sys>

bool say(uptr text, bool result) {
    puts(text);
    return result;
}

u32 bits = 0b1100_1010;
char letter = 'a';

i32 main() {
    assert(!(say("a", false) && say("?", true)));
    assert(say(" b", true) && say("c", true));
    bool either = say(" d", false) || say("e", true);
    assert(either && (say(" f", true) || say("?", true)));
    assert(say(" h", false) & say("i", true) | true);
    puts("\n");

    assert((bits & 0x0f) == 10 && (bits | 5) == 0xcf && (bits ^ 0xff) == 0x35 && (u8) ~bits == 0x35);
    bits &= 0xf0;
    bits |= 3;
    bits ^= 1;
    bits <<= 4;
    bits >>= 1;
    bits %= 1000;
    bits /= 2;
    assert(bits == 276);

    // Precedence is C's.
    assert(1 + 2 * 3 == 7 && 1 << 2 + 1 == 8 && (bits & 1 == 0) == 0 && (1 | 2 ^ 3 & 4) == 3 && 10 - 4 - 3 == 3);
    assert((true || false && false) && -bits * -1 == bits && (bits ? 1 : 0 ? 2 : 3) == 1);
    assert(0o17 == 15 && 017 == 15 && 1_000 == 1000 && '\n' == 10 && '\0' == 0 && '\x7f' == 127 && '\'' == 39);

    assert((bool) bits == true && (bool) (bits << 40) && (i32) either == 1 && sizeof(bool) == 1 && sizeof(char) == 1);
    char text[] = {letter - 32, 42, letter + 25, '\n'};
    write(1, text, sizeof(text));
}
