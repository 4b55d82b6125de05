i64 twice;                       //~ note first defined
i64 twice;                       //~ E2001 defined twice
extern i32 f(i32 a);             //~ E2001 differs
i32 f(i64 a) { return 0; }       //~ note the other
struct S { i32 a; i32 a; }       //~ E2001 has a twice
struct Loop { Loop inner; }      //~ E2002 in terms of itself
#define A B
#define B A                      //~ E2002 in terms of itself
int n;                           //~ E2000 C's int is i32
void nothing;                    //~ E3000 has no values
enum None {}                     //~ E2004 needs a variant
i64 computed = f(1);             //~ E2003 must be constant
i64 copied = twice;              //~ E2003 must be constant
u8 narrow = &twice + 0;          //~ E2003 must be constant
#define BAD (1 / 0)              //~ E2003 division by zero
#define FAR (1 << 64)            //~ E2003 shift count
u8 unsized[];                    //~ E2004 needs a length
u8 varying[twice];               //~ E2003 constant integer
u8 full[2] = {1, 2, 3};          //~ E3001 room for 2
&i64 reference;                  //~ E2004 cannot hold a reference
static extern i32 g();           //~ E2004 static
extern i32 defined = 1;          //~ E2004 extern
f64 main() { return 0; }         //~ E2004 must return an integer
// ----
#section __DATA __zeros 1
i64 filled = 1;                  //~ E2004 zero-filled
#section ".mixed"
i64 variable;                    //~ E2004 holds code
void code() {}
#section ".tdata"                //~ E1002 thread-local
i64 local;
// ----
i32 init(uptr first) { return 0; } //~ E2004 init must
i32 life(i32 step) { return 0; }   //~ E2004 take nothing
void fini() {}
// ----
// Oversized layouts.
struct Huge { [u64; 1 << 28] cells; }    //~ E6000 larger than the limit
u8 endless[1 << 40];                     //~ E6000 length must be
u8 negative[-1];                         //~ E6000 length must be
struct Empty {}
[Empty; 1 << 31] weightless;             //~ E6000 length must be
[[[u8; 1 << 30]; 1 << 30]; 1 << 30] vast; //~ E6000 larger than the limit
[u8; 1 << 25] spelled = [1; 1 << 25];    //~ E6000 repeated values
[u8; 1 << 25] blank = [0; 1 << 25];
// ----
void fits() { u8 a[16 << 20]; }
void one() { u8 a[(16 << 20) + 1]; }                //~ E6000 needs a frame
void two() { u8 a[9 << 20]; [u8; 9 << 20] b; }      //~ E6000 needs a frame
[u8; 17 << 20] large;
void take([u8; 17 << 20] value);
void pass() { take(large); }                        //~ E6000 needs a frame
// ----
#include <sys>
void write(uptr text) { puts(text); } //~ E2001 a header calls C's write
// ----
#include <sys>
static void write(uptr text) { puts(text); }
i64 read;
