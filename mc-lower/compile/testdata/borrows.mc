struct Point { i64 x; i64 y; }
struct Holder { &mut i64 target; }
struct View { &i64 target; }
enum Slot { Empty, Full(&mut i64) }
i64 global;

void consume(&mut i64 r);
void look(&i64 r);
void both(&mut i64 a, &mut i64 b);
void mixed(&mut i64 a, &i64 b);
&i64 same(&i64 r);
&i64 either(&i64 a, &i64 b);
&mut i64 field(&mut Point p);
void point_at(&mut View view, &i64 target);
bool chance();

void moved_by_call(&mut i64 r) {
    consume(r);                      //~ note it moves here
    *r = 1;                          //~ E4000 r is used after a move
}

void moved_by_copy(&mut i64 r) {
    let other = r;
    look(r);                         //~ E4000 after a move
}

void moved_in_aggregate(&mut i64 r, Holder h) {
    let slot = Slot.Full(r);
    consume(r);                      //~ E4000 after a move
    let copy = h;
    *h.target = 1;                   //~ E4000 h is used after a move
}

void moved_in_part((&mut i64, &mut i64) pair) {
    consume(pair.0);
    *pair.1 = 1;
    let whole = pair;                //~ E4000 after a move
}

void moved_on_one_path(&mut i64 r) {
    if (chance()) consume(r);
    *r = 1;                          //~ E4000 after a move
}

void moved_in_loop(&mut i64 r) {
    while (chance()) consume(r);     //~ E4000 after a move
}

void moved_by_pattern(Slot slot) {
    match (slot) { Slot.Full(r) => consume(r), _ => {} }
    let again = slot;                //~ E4000 after a move
}

void moved_twice_in_call(&mut i64 r) {
    both(r, r);                      //~ E4000 after a move
}

void moved_by_unknown_index([&mut i64; 2] all, i32 i) {
    consume(all[i]);
    consume(all[0]);                 //~ E4000 after a move
}

void moved_then_returned(&mut i64 r) {
    if (chance()) {
        consume(r);
        return;
    }
    *r = 1;
}

void released(&i64 r, i64 n) {
    release(r);                      //~ note released here
    look(r);                         //~ E4000 after its release
    release(n);
    n + 1;                           //~ E4000 after its release
}

void released_while_borrowed(i64 n) {
    let r = &n;
    release(n);                      //~ E4001 cannot release n
    look(r);
}

void unset() {
    &i64 r;
    if (chance()) r = &global;
    look(r);                         //~ E4000 before it has a value
}

void write_while_shared(i64 n) {
    let r = &n;                      //~ note the borrow starts here
    n = 1;                           //~ E4001 cannot assign to n while it is borrowed
    look(r);                         //~ note is used here
}

void read_while_exclusive(i64 n) {
    let r = &mut n;
    let copy = n;                    //~ E4001 cannot read n while it is exclusively borrowed
    *r = 1;
}

void aliased_arguments(i64 n, [i64; 2] pair, i32 i) {
    both(&mut n, &mut n);            //~ E4001 exclusively borrow n
    mixed(&mut n, &n);               //~ E4001 cannot borrow n
    both(&mut pair[0], &mut pair[i]); //~ E4001 exclusively borrow pair
    both(&mut pair[0], &mut pair[1]);
}

void whole_and_part(Point p) {
    let r = &p.x;
    p.y = 1;
    p = Point { x: 0, y: 0 };        //~ E4001 cannot assign to p
    look(r);
}

void through_result(Point p) {
    let r = field(&mut p);
    p.y++;                           //~ E4001 exclusively borrowed
    *r = 1;
}

void through_aggregate(i64 n) {
    let views = [View { target: &n }];
    n = 1;                           //~ E4001 cannot assign to n
    look(views[0].target);
}

void through_reborrow(&mut Point p) {
    let r = &p.x;
    p.x = 1;                         //~ E4001 cannot assign to p.x
    look(r);
}

void owner_of_reborrow(i64 n) {
    let r = &mut n;
    let again = &mut *r;
    n = 1;                           //~ E4001 cannot assign to n
    *again = 2;
}

void move_while_reborrowed(&mut i64 r) {
    let again = &*r;
    consume(r);                      //~ E4001 cannot move r
    look(again);
}

void in_next_round(i64 n) {
    &i64 r = &global;
    while (chance()) {
        look(r);
        r = &n;
        n++;                         //~ E4001 cannot assign to n
    }
}

void global_while_borrowed() {
    let r = &global;
    global = 1;                      //~ E4001 cannot assign to global
    look(r);
}

void after_last_use(i64 n) {
    let r = &mut n;
    *r = 1;
    n = 2;
    for (i32 i = 0; i < 3; i++) consume(&mut n);
    uptr address = &n;
    n = 3;
    ld64(address);
}

&i64 local_result() {
    i64 n;
    return &n;                       //~ E4002 outlives n //~ note is returned here
}

&i64 parameter_result(Point p) {
    &p.x                             //~ E4002 outlives p
}

View result_in_aggregate() {
    i64 n;
    return View { target: same(&n) }; //~ E4002 outlives n
}

&i64 result_of_either(&i64 r) {
    i64 n;
    return either(r, &n);            //~ E4002 outlives n
}

&i64 temporary_result() {
    return &(global + 1);            //~ E4002 outlives a temporary
}

void inner_scope() {
    &i64 r;
    {
        i64 n;
        r = &n;                      //~ E4002 outlives n
    }                                //~ note n ends here
    look(r);
}

void block_value() {
    let r = { i64 n; &n };           //~ E4002 outlives n
    let s = loop { i64 m; break => &m; }; //~ E4002 outlives m
}

void loop_variable() {
    &i64 r = &global;
    while (chance()) {
        i64 n;
        look(r);
        r = &n;                      //~ E4002 outlives n
    }
}

void stored_for_caller(&mut View view) {
    i64 n;
    view.target = &n;                //~ E4002 outlives n
}

void stored_by_callee(View view) {
    {
        i64 n;
        point_at(&mut view, &n);     //~ E4002 outlives n
    }
    look(view.target);
}

void stored_through_alias(View view) {
    {
        i64 n;
        let alias = &mut view;
        alias.target = &n;           //~ E4002 outlives n
    }
    look(view.target);
}

&i64 binding_result(&Point p) {
    let Point { x, .. } = *p;
    return &x;                       //~ E4002 outlives x
}

// A place is found before its index, a compound assignment's right side, or a guard runs.
void redirected_by_index([i64; 2] pair) {
    let r = &pair;
    { [i64; 2] inner; r = &inner; }  //~ E4002 outlives inner
    r[{ r = &pair; 0 }];
}

void redirected_by_right_side(i64 n) {
    let r = &mut n;
    { i64 inner; r = &mut inner; }   //~ E4002 outlives inner
    *r += { r = &mut n; 1 };         //~ E4001 cannot assign to r
}

&i64 redirected_by_guard(&i64 outer) {
    i64 n;
    let view = View { target: &n };  //~ E4002 outlives n
    match (view) {
        _ if { view = View { target: outer }; false } => outer,
        View { target } => target,
    }
}

i64 next(&mut Point p);
void lent_meanwhile(&mut Point p, &mut [i64; 2] pair) {
    p.x += next(&mut *p);
    pair[next(&mut *p)] += pair[0];
}

&i64 from_caller(&Point p, View view) { if (chance()) { &p.x } else if (chance()) { view.target } else { &global } }

void out_from_behind(&mut Holder h) {
    consume(&mut *h.target);
    consume(h.target);               //~ E4003 from behind a reference
}

void repeated(&mut i64 r, Point p) {
    [r; 2];                          //~ E4003 cannot be repeated
    release(p.x);                    //~ E4003 whole local variable
}
// ----
// A shared reference freezes the exclusive ones behind it, but no other shared one.
struct Holder { &mut i64 target; }
i64 behind_shared(&mut i64 r) {
    let p = &r;
    let s = &**p;
    *r = 1;                          //~ E4001 cannot assign to *r
    return *s;
}

i64 field_behind_shared(Holder h) {
    let p = &h;
    &i64 s = p.target;
    *h.target = 1;                   //~ E4001 cannot assign to *h.target
    return *s;
}

&i64 shared_behind_shared(&i64 r) { let p = &r; return &**p; }
// ----
// What a call can store in its arguments.
struct Slot { &mut &i64 room; &i64 other; }
void put(Slot slot, &i64 value);
i64 already_held(&i64 r) {
    {
        i64 inner;
        let s = &inner;              //~ E4002 outlives inner
        put(Slot { room: &mut r, other: s }, s);
    }
    return *r;
}

struct Knot { i64 n; bool flag; &i64 r; }
void set(&mut &i64 room, &i64 value);
void set_if(&mut &i64 room, &bool condition);
void add(&mut i64 sum, &i64 term);
void tie(&mut Knot k) { set(&mut k.r, &k.n); } //~ E4001 inside that thing
Knot tied_through_another(Knot k) {
    let p = &mut k;
    p.r = &p.n;
    return k;                        //~ E4001 cannot read k
}

void untie(&mut Knot k);
void lent_while_tied(Knot k) {
    k.r = &k.n;
    untie(&mut k);                   //~ E4001 cannot exclusively borrow k
}

struct Reader { &u8 next; }
struct Pair { Reader a; Reader b; u8 last; }
void follow(&mut Reader r, &Reader leader);
void same_source(&mut Pair p) { follow(&mut p.a, &p.b); }

void loose(&mut Knot k) {
    set_if(&mut k.r, &k.flag);
    { i64 term; add(&mut k.n, &term); }
}
// ----
// A guard only reads the references that its pattern binds.
enum View { Of(&i64), None }
enum Owner { Of(&mut i64), None }
i64 dangling(View v) {
    match (v) {
        View.Of(r) if { i64 t; r = &t; true } => *r, //~ E4001 cannot assign to r in a guard
        _ => 0,
    }
}

void taken_twice(Owner o, &mut i64 kept) {
    match (o) {
        Owner.Of(r) if { kept = r; true } => *r = 1, //~ E4001 cannot move r in a guard
        _ => {}
    }
}

i64 read_later(Owner o, &i64 kept) {
    match (o) {
        Owner.Of(r) if { kept = &*r; true } => { *r = 1; *kept } //~ E4001 cannot move o
        _ => 0,
    }
}

void subject_taken(Owner o, Owner kept) {
    match (o) {
        _ if { kept = o; o = Owner.None; false } => {} //~ E4001 cannot move o
        Owner.Of(r) => *r = 1,
        _ => {}
    }
}

bool is_small(&i64 n);
void only_reads(Owner o) {
    loop match (o) {
        Owner.Of(r) if *r > 9 || is_small(r) => { *r = 0; return; }
        Owner.Of(r) => { *r += 1; o = Owner.Of(r); }
        _ => return,
    }
}
// ----
// An index cannot swap the reference that leads to its array.
void swapped(&mut [i64; 2] r, &mut [i64; 2] old, &mut [i64; 2] other) {
    let element = &mut r[{ old = &mut *r; r = other; 0 }]; //~ E4001 cannot assign to r
    old[0] = *element;
}
