// Enough of HTTP/1.1 for one request on each connection, from this machine only.
#include <sys>
#include <mem>

#define AF_INET 2
#define SOCK_STREAM 1
#define SOL_SOCKET 1
#define SO_REUSEADDR 2
#define SO_RCVTIMEO 20
#define SO_SNDTIMEO 21
#define SIGPIPE 13
#define SIG_IGN 1

struct Address { u16 family; u16 port; [u8; 4] host; [u8; 8] unused; }
struct Duration { isize seconds; isize microseconds; }

extern i32 socket(i32 family, i32 type, i32 protocol);
extern i32 setsockopt(i32 fd, i32 level, i32 option, uptr value, u32 size);
extern i32 bind(i32 fd, &Address address, u32 size);
extern i32 getsockname(i32 fd, &mut Address address, &mut u32 size);
extern i32 listen(i32 fd, i32 backlog);
extern i32 accept(i32 fd, uptr address, uptr size);
extern u16 htons(u16 n);
extern uptr signal(i32 number, uptr handler);
extern i32 dprintf(i32 fd, uptr format, ...);
extern i32 sscanf(uptr text, uptr format, ...);
extern uptr strstr(uptr text, uptr part);
extern uptr strcasestr(uptr text, uptr part);
extern usize strtoul(uptr text, uptr end, i32 base);

enum Listener { Open(i32, u16), Refused }

// Port 0 asks for any that is free.
static Listener listen_on_loopback(u16 port) {
    signal(SIGPIPE, SIG_IGN); // a client may leave before its reply
    i32 fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    let address = Address { family: AF_INET, port: htons(port), host: [127, 0, 0, 1], unused: [0; 8] };
    u32 size = sizeof(Address);
    if (bind(fd, &address, size) < 0 || listen(fd, 16) < 0 || getsockname(fd, &mut address, &mut size) < 0) return Listener.Refused;
    Listener.Open(fd, htons(address.port))
}

static i32 next_client(i32 listener) {
    i32 fd = accept(listener, 0, 0);
    let patience = Duration { seconds: 5, microseconds: 0 };
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
    fd
}

struct Request { [char; 8] method; [char; 256] path; uptr body; }
enum Received { Whole(Request), TooLarge, Malformed }

#define MAX_REQUEST 65536
static u8 incoming[MAX_REQUEST + 1];

// The request's body lasts until the next call.
static Received receive(i32 fd) {
    for (usize size = 0; size < MAX_REQUEST;) {
        isize more = read(fd, incoming + size, MAX_REQUEST - size);
        if (more <= 0) return Received.Malformed;
        size += more;
        incoming[size] = 0;

        uptr gap = strstr(incoming, "\r\n\r\n"), field = strcasestr(incoming, "\r\nContent-Length:");
        if (!gap) continue;
        Request request;
        request.body = gap + 4;
        usize length = field && field < gap ? strtoul(field + strlen("\r\nContent-Length:"), 0, 10) : 0;
        if (length > incoming + size - request.body) continue;
        st8(request.body + length, 0);
        if (strlen(request.body) != length) return Received.Malformed;
        return sscanf(incoming, "%7s %255s", &request.method, &request.path) == 2 ? Received.Whole(request) : Received.Malformed;
    }
    Received.TooLarge
}

static void reply(i32 fd, uptr status, uptr json) {
    dprintf(fd, "HTTP/1.1 %s\r\nContent-Type: application/json\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s\n",
        status, strlen(json) + 1, json);
}
