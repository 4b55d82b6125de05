// Newton's law of cooling, a second at a time.
#include "body.mc"

f64 room_celsius = 20;

void cool(&mut Body body, i32 seconds) {
    for (; seconds > 0; seconds--) body.celsius -= body.loss * (body.celsius - room_celsius);
}
