struct Point { i64 x; i64 y; }
struct Other { i64 x; i64 y; }
enum Shape { Circle(i64), Empty }
const i32 fixed = 1;
i64 add(i64 a, i64 b) { return a + b; }
void nothing() {}

void names(Point p) {
    missing;                         //~ E2000 missing is not declared
    puts("");                        //~ E2000 #include <sys>
    p.z;                             //~ E2000 no field z
    (1, 2).2;                        //~ E2000 no part 2
    Shape.Square;                    //~ E2000 no variant Square
    i32 a;
    i64 a;                           //~ E2001 declared twice
    let (b, b) = (1, 2);             //~ E2001 declared twice
    { i32 inner; }
    inner;                           //~ E2000 not declared
}

void values(Point p, &Point r, f64 f, uptr address) {
    i32 a = p;                       //~ E3000 expected i32, found Point
    Other o = p;                     //~ E3000 expected Other
    i32 b = f;                       //~ E3000 cast
    bool c = 1;                      //~ E3000 cast
    Point d = r;                     //~ E3000 read through it
    &mut Point e = r;                //~ E3000 expected &mut Point
    &Point g = address;              //~ E3000 expected &Point
    [i32; 2] h = [1, 2, 3];          //~ E3000 found [i32; 3]
    i32 i = nothing();               //~ E3000 no value
    i32 j = if (true) { 1 };         //~ E3000 no value
    let k = true ? p : 1;            //~ E3000 expected Point
    p == p;                          //~ E3000 does not apply
    f % 2;                           //~ E3000 does not apply
    r + 1;                           //~ E3000 does not apply
    if (f) {}                        //~ E3000 condition
    *address;                        //~ E3000 ld8
    address[0];                      //~ E3000 cannot be indexed
    [1, 2][f];                       //~ E3000 index must be an integer
    (Shape) 1;                       //~ E3000 cannot cast
    address(1);                      //~ E3000 callp
    uptr l = add;                    //~ E3000 take its address
    syscall(1, f);                   //~ E3000 integers and addresses
}

void arguments() {
    add(1);                          //~ E3001 takes 2 arguments, not 1
    add(1, 2, 3);                    //~ E3001 not 3
    add(1, a: 2);                    //~ E3001 given twice
    add(a: 1, c: 2);                 //~ E3001 no parameter c
    add(b: 1, 2);                    //~ E3001 needs a name
    add(b: 1);                       //~ E3001 takes 2
    Point { x: 1 };                  //~ E3001 y of Point is missing
    Point { x: 1, y: 2, x: 3 };      //~ E3001 given twice
    Shape.Circle;                    //~ E3001 holds 1 value
    ld8();                           //~ E3001 ld8(address)
    syscall(1, 2, 3, 4, 5, 6, 7, 8); //~ E3001 six
    va_arg(i32);                     //~ E3001 va_arg belongs
}

void writes(&Point r, & &mut i64 deep) {
    r.x = 1;                         //~ E3002 shared reference
    let m = &mut r.y;                //~ E3002 shared reference
    **deep = 1;                      //~ E3002 shared reference
    fixed++;                         //~ E3002 const
    add(1, 2) = 3;                   //~ E3002 not a variable
    u8 raw[2];
    raw = 0;                         //~ E3002 raw array
}
// ----
struct Point { i64 x; i64 y; }
enum Shape { Circle(i64), Empty }
i32 fixed;

i32 falls(bool b) {
    if (b) return 1;
}                                    //~ E3003 can end here
i32 breaks() {
    loop { break; }                  //~ E3003 can end here
}
i32 spins() { loop {} }
never stops() {}                     //~ E3003 can reach its end
i32 bare() { return; }               //~ E3000 must return i32
void extra() { return 1; }           //~ E3000 cannot return a value

void jumps(Shape s) {
    break;                           //~ E3004 not inside a loop
    loop { continue 2; }             //~ E3004 cannot count 2
    loop { break 0; }                //~ E3004 cannot count 0
    while (fixed) { break => 1; }    //~ E3004 no condition
    let a = loop { if (fixed) break; break => 1; }; //~ E3000 needs a value
    let Shape.Circle(r) = s else {}; //~ E3003 must not reach its end
}

void patterns(Shape s, u8 byte, bool b, Point p) {
    match (s) { Shape.Empty => {} }                              //~ E3005 Shape.Circle(_)
    match (s) { Shape.Circle(r) if r > 0 => {} Shape.Empty => {} } //~ E3005 Shape.Circle(_)
    match (s) { Shape.Circle(0) => {} Shape.Empty => {} }        //~ E3005 Shape.Circle(1)
    match (byte) { 0..=99 => {} 101..=255 => {} }                //~ E3005 100
    match ((b, b)) { (true, _) => {} (_, true) => {} }           //~ E3005 (false, false)
    match (p) { Point { x: 0, .. } => {} }                       //~ E3005 Point { x: 1, y: _ }
    match (b) {}                                                 //~ E3005
    let Shape.Circle(r) = s;                                     //~ E3005 add an else
    match (byte) { 256 => {} _ => {} }                           //~ E3000 no u8
    match (byte) { 9..=1 => {} _ => {} }                         //~ E3000 range
    match (byte) { Shape.Empty => {} }                           //~ E3000 this pattern is Shape
    let (x, y, z) = (1, 2);                                      //~ E3000 does not fit
    match (s) { Shape.Circle(n) | Shape.Empty => {} }            //~ E2004 cannot bind
}
