// Notes over HTTP, kept in SQLite.
//
//     mc-run . -- notes.db 8080
//     curl -d 'buy tea' localhost:8080/notes
//     curl localhost:8080/notes
//     curl localhost:8080/notes/1
//     curl -X DELETE localhost:8080/notes/1
#include "http.mc"
#include "sqlite.mc"

enum Route { List, Add(uptr), Show(uptr), Remove(uptr), Unknown }

static Route route(&Request request) {
    uptr method = &request.method, path = &request.path;
    let (get, post, delete) = (strcmp(method, "GET") == 0, strcmp(method, "POST") == 0, strcmp(method, "DELETE") == 0);
    let id = path + strlen("/notes/");
    match ((strcmp(path, "/notes") == 0, memcmp(path, "/notes/", id - path) == 0)) {
        (true, _) if get => Route.List,
        (true, _) if post => Route.Add(request.body),
        (_, true) if get => Route.Show(id),
        (_, true) if delete => Route.Remove(id),
        _ => Route.Unknown,
    }
}

// What the client sent only ever fills a parameter, and SQLite writes the JSON.
static void serve(i32 client, uptr database, &Request request) {
    let (status, answer) = match (route(request)) {
        Route.List => ("200 OK", query(database, "SELECT json_group_array(json_object('id', id, 'text', text)) FROM notes", 0)),
        Route.Add(text) => ("201 Created", query(database, "INSERT INTO notes (text) VALUES (?) RETURNING json_object('id', id)", text)),
        Route.Show(id) => ("200 OK", query(database, "SELECT json_object('id', id, 'text', text) FROM notes WHERE id = ?", id)),
        Route.Remove(id) => ("200 OK", query(database, "DELETE FROM notes WHERE id = ? RETURNING json_object('id', id)", id)),
        Route.Unknown => ("", Answer.Nothing),
    };
    match (answer) {
        Answer.Row(json) => {
            reply(client, status, json);
            sqlite3_free(json);
        }
        Answer.Nothing => reply(client, "404 Not Found", "null"),
        Answer.Failure => {
            dprintf(2, "notes: %s\n", sqlite3_errmsg(database));
            reply(client, "500 Internal Server Error", "null");
        }
    }
}

static never fail(uptr what, uptr why) {
    dprintf(2, "notes: %s: %s\n", what, why);
    exit(1);
}

i32 main(i32 argc, uptr argv) {
    if (argc != 3) fail("usage", "notes DATABASE PORT");
    let (path, port) = (ldptr(argv + sizeof(uptr)), ldptr(argv + 2 * sizeof(uptr)));

    uptr database;
    sqlite3_open(path, &mut database); // a failure shows in the first query
    let Answer.Nothing = query(database, "CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL)", 0) else {
        fail(path, sqlite3_errmsg(database));
    };
    let Listener.Open(listener, chosen) = listen_on_loopback(strtoul(port, 0, 10)) else { fail(port, "cannot listen on this port"); };
    dprintf(1, "http://127.0.0.1:%d\n", chosen);

    loop {
        i32 client = next_client(listener);
        match (receive(client)) {
            Received.Whole(request) => serve(client, database, &request),
            Received.TooLarge => reply(client, "413 Content Too Large", "null"),
            Received.Malformed => reply(client, "400 Bad Request", "null"),
        }
        close(client);
    }
}
