// The game of life as a MODEL: the start files call init, then life until it returns false, then fini.
//
//     mc-run --steps 4 glider.mc
//
// expect-exit: 0
// expect-stdout: ........
// expect-stdout: ........
// expect-stdout: ...#....
// expect-stdout: ....#...
// expect-stdout: ..###...
// expect-stdout: ........
#include <sys>

#define WIDTH 8
#define HEIGHT 6
#define GENERATIONS 8

struct World { [[bool; WIDTH]; HEIGHT] alive; }

static World world;
static i32 generation;

// The edges wrap around.
static i32 neighbours(&World w, i32 x, i32 y) {
    i32 count = -w.alive[y][x];
    for (i32 dy = -1; dy <= 1; dy++) {
        for (i32 dx = -1; dx <= 1; dx++) count += w.alive[(y + dy + HEIGHT) % HEIGHT][(x + dx + WIDTH) % WIDTH];
    }
    count
}

static World next(&World w) {
    World after;
    for (i32 y = 0; y < HEIGHT; y++) {
        for (i32 x = 0; x < WIDTH; x++) {
            after.alive[y][x] = match ((w.alive[y][x], neighbours(w, x, y))) { (true, 2) | (_, 3) => true, _ => false };
        }
    }
    after
}

i32 init() {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    for (i32 i = 0; i < 5; i++) {
        let (x, y) = glider[i];
        world.alive[y][x] = true;
    }
    return 0;
}

bool life() {
    world = next(&world);
    generation++;
    generation < GENERATIONS
}

void fini() {
    for (i32 y = 0; y < HEIGHT; y++) {
        char line[WIDTH + 1];
        for (i32 x = 0; x < WIDTH; x++) line[x] = world.alive[y][x] ? '#' : '.';
        line[WIDTH] = '\n';
        write(1, line, sizeof(line));
    }
}
