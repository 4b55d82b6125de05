// expect-exit: 0
// The left operand says whether / % and >> are signed.
i64 minus_seven = -7, two = 2, minus_one = -1, least = -0x7fffffffffffffff - 1;
u64 huge = 0xfffffffffffffff9, unsigned_two = 2;
i32 least32 = -2147483648, minus_one32 = -1;
u32 most32 = 0xffffffff;
i8 least8 = -128;

i32 main() {
    assert(minus_seven / two == -3 && minus_seven % two == -1 && 7 / -two == -3 && 7 % -two == 1);
    assert(minus_seven / unsigned_two == -3 && minus_seven % unsigned_two == -1);
    assert(huge / two == 0x7ffffffffffffffc && huge % two == 1 && huge / minus_one == 0 && huge % minus_one == huge);
    assert(minus_seven / 2 == -3 && minus_seven % 4 == -3 && huge / 10 == 1844674407370955160 && huge % 10 == 9);
    assert(huge / 0x100000001 == 0xfffffffe && least / 0x100000000 == -0x80000000);

    assert(least / minus_one == least && least % minus_one == 0 && least / -1 == least && least % -1 == 0);
    assert(least32 / minus_one32 == 2147483648 && least32 % minus_one32 == 0 && (i32) (least32 / minus_one32) == least32);
    assert(least8 / minus_one32 == 128);
    assert(most32 / 2 == 0x7fffffff && most32 / minus_one32 == 0 && minus_one32 / most32 == 0);

    assert(minus_seven >> 1 == -4 && huge >> 1 == 0x7ffffffffffffffc && minus_seven >> unsigned_two == -2);
    assert(least32 >> 31 == -1 && least32 >> 40 == -1 && most32 >> 31 == 1 && most32 >> 32 == 0);
    assert(most32 << 32 == 0xffffffff00000000 && two << 62 == least && least8 << two == -512);
    for (i32 count = 0; count < 64; count++) assert((u64) 1 << count >> count == 1 && least >> count < 0);
}
