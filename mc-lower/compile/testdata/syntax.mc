i64 a = 0x;                      //~ E1000 well-formed
i64 b = 18446744073709551616;    //~ E1000 too large
i64 c = 09;                      //~ E1000 well-formed
u8 d = 'ab';                     //~ E1000 one byte
uptr e = "\q";                   //~ E1000 escape
i64 f = $;                       //~ E1000 cannot appear
uptr g = "open;                  //~ E1000 closing
/* never                         //~ E1000 never closed
// ----
#rule stmt: x                    //~ E1003 #rule
#token "<+>"                     //~ E1003 #token
#infix "<+>" 5                   //~ E1003 #infix
#prefix "!!"                     //~ E1003 #prefix
#pragma once                     //~ E1002 unknown directive #pragma
#include <nothing>               //~ E1004 no header <nothing>
#include "nothing.mc"            //~ E1004 cannot find
#include nothing                 //~ E1002 expected
#embed data "nothing.bin"        //~ E1004 cannot find
#error not here                  //~ E1005 not here
#endif                           //~ E1002 has no #if
#define SIZE 4
#if SIZE > 2                     //~ E1002 is a constant
#else
#else                            //~ E1002 after #else
#endif
#if arch ==                      //~ E1002 expected
#endif
#if true                         //~ E1002 no #endif
// ----
i32 main() {                     //~ E1001 never closed
// ----
#define SQUARE(x) x * x          //~ E1001 takes no parameters
u8 *pointer;                     //~ E1001 no pointer types
42;                              //~ E1001 expected a declaration
i32 main() {
    i32 a = 1                    //~ E1001 expected ';'
    i32 b = 2;
    a = (b + ;                   //~ E1001 expected an expression
    if (a = b) return 1;         //~ E1001 an assignment is a statement
    a = b = 3;                   //~ E1001 expected ';'
    a = f[b++];                  //~ E1001 has no value
    do { a++; }                  //~ E1001 use loop
    switch (a) { case 1: }       //~ E1001 use match
    static i32 c;                //~ E1001 outside functions
    match (a) { + => 1 }         //~ E1001 expected a pattern
    return 0;
}
// ----
// Habits from other languages.
void arrow(&i64 p) { p->x; }         //~ E1001 no '->'
void colons() { let c = Colour::Red; } //~ E1001 Enum.Variant
void mutable() { let mut n = 1; }    //~ E1001 takes no 'mut'
// ----
enum Status { Found = 200 }          //~ E1001 its position
// ----
#ifndef GUARD                        //~ E1002 included only once
#endif
