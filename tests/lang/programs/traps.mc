// expect-exit: 0
// Given a letter, this stops at the line that has it.
i64 zero, minus_one = -1, sixty_four = 64, high = 1 << 32;
u8 raw[4];

i64 main(i32 argc, uptr argv) {
    if (argc < 2) return 0;
    [i32; 3] three;
    [[u8; 0]; 5] empty;
    match (ld8(ldptr(argv + sizeof(uptr)))) {
        'a' => 1 / zero,                    // trap a: division by zero
        'b' => (u32) high % (u32) high,     // trap b: division by zero
        'c' => high / 0,                    // trap c: division by zero
        'd' => 1 << sixty_four,             // trap d: shift count out of range
        'e' => high >> minus_one,           // trap e: shift count out of range
        'f' => (u8) 1 << high,              // trap f: shift count out of range
        'g' => three[zero + 3],             // trap g: index out of range
        'h' => three[(i8) minus_one],       // trap h: index out of range
        'i' => { three[high] = 1; 1 }       // trap i: index out of range
        'j' => raw[4],                      // trap j: index out of range
        'k' => { empty[zero + 5]; 1 }       // trap k: index out of range
        'l' => { assert(high < 0); 1 }      // trap l: assertion failed
        'm' => { high / zero; 1 }           // trap m: division by zero
        _ => 1,
    }
}
