// How long until the tea can be drunk? Each step of its life is a minute.
#include <sys>
#include "body.mc"

static Body tea = Body { celsius: 95, loss: 0.002 };
static i32 minutes;

i32 init() {
    room_celsius = 18;
    return 0;
}

bool life() {
    cool(&mut tea, seconds: 60);
    minutes++;
    tea.celsius > 55
}

void fini() {
    putnum((i64) (tea.celsius + 0.5));
    puts(" degrees after ");
    putnum(minutes);
    puts(" minutes\n");
}
