// The interface of libheat.so.
struct Body {
    f64 celsius;
    f64 loss; // the share of its lead over the room that it loses in a second
}

extern f64 room_celsius;

void cool(&mut Body body, i32 seconds);
