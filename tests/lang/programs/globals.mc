// expect-exit: 0
// expect-stdout: two llo embedded
#include <sys>
#include "include/units.mc"
#include "include/../include/units.mc"
#embed blob "embedded.bin"

#define SUM 1 + 2
#define GREETING "hello"
#define LATER (EARLIER * 2)
#define EARLIER sizeof(Entry)

struct Entry { u8 key; u32 value; }
enum Setting { Off, Level(u8, i64) }

i64 counter;
static i16 negative = -2;
const u32 squares[] = {0, 1, 4, 9};
u8 buffer[4 * KIB];
uptr names[] = {"one", "two", GREETING + 2};
uptr inside = buffer + 5, of_counter = &counter, of_field = &entries[1].value;
[Entry; 2] entries = [Entry { value: 10, key: 1 }, Entry { key: 2, value: 20 }];
Setting setting = Setting.Level(3, -4);
(u8, f64) pair = (1, 2.5);
[i16; 100] sevens = [7; 100];
char title[] = "title";

#section __DATA __table 0 3
u32 first_row = 11;
u32 second_row = 22;
#section __DATA __scratch 1
u64 zeroed[64];
#section __TEXT __hot 0x80000400 4
i32 hot(i32 n) { return n + 1; }
#section ".text.boot"
i32 boot(i32 n) { return hot(n) * 2; }
#section

i32 main() {
    assert(SUM * 3 == 9 && LATER == 16 && kibibytes(2) == 2048);
    assert(counter == 0 && negative == -2 && squares[3] == 9 && sizeof(squares) == 16 && buffer[4095] == 0);
    st64(of_counter, 5);
    st8(inside, 6);
    assert(counter == 5 && buffer[5] == 6 && ld32(of_field) == 20 && entries[0].key == 1);
    let Setting.Level(3, -4) = setting else { return 1; };
    assert(pair.1 == 2.5 && sevens[99] == 7 && sizeof(title) == 6);
    assert(blob_size == 11 && ld8(blob + 8) == 0 && blob[9] == 255);

    zeroed[63] += second_row;
    assert(zeroed[63] == 22 && boot(first_row) == 24);

    puts(names[1]);
    puts(" ");
    puts(names[2]);
    puts(" ");
    puts(blob);
}
