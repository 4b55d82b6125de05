// The little of SQLite that the notes need.
#define SQLITE_OK 0
#define SQLITE_ROW 100
#define SQLITE_DONE 101

extern i32 sqlite3_open(uptr path, &mut uptr database);
extern uptr sqlite3_errmsg(uptr database);
extern i32 sqlite3_prepare_v2(uptr database, uptr sql, i32 size, &mut uptr statement, uptr rest);
extern i32 sqlite3_bind_parameter_count(uptr statement);
extern i32 sqlite3_bind_text(uptr statement, i32 index, uptr text, i32 size, uptr destructor);
extern i32 sqlite3_step(uptr statement);
extern uptr sqlite3_column_text(uptr statement, i32 column);
extern uptr sqlite3_mprintf(uptr format, ...);
extern void sqlite3_free(uptr memory);
extern i32 sqlite3_finalize(uptr statement);

// A Row holds text for the caller to pass to sqlite3_free.
enum Answer { Row(uptr), Nothing, Failure }

// Runs a statement that gives at most one value. If it has a parameter, that gets the text.
static Answer query(uptr database, uptr sql, uptr text) {
    uptr statement;
    if (sqlite3_prepare_v2(database, sql, -1, &mut statement, 0) != SQLITE_OK) return Answer.Failure;
    if (sqlite3_bind_parameter_count(statement) > 0) sqlite3_bind_text(statement, 1, text, -1, 0);
    uptr value;
    i32 outcome = sqlite3_step(statement);
    if (outcome == SQLITE_ROW) value = sqlite3_mprintf("%s", sqlite3_column_text(statement, 0));
    if (sqlite3_finalize(statement) != SQLITE_OK) { // a write is committed only here
        sqlite3_free(value);
        return Answer.Failure;
    }
    outcome == SQLITE_DONE ? Answer.Nothing : value ? Answer.Row(value) : Answer.Failure
}
