// What a target cannot do is refused, and never becomes another target's code.
#opcode svc(n) 0xd4000001 | n << 5
void call() { svc(0); }                                  //~ E5000 unit of raw code on x86_64-linux
void branch() { reloc(BRANCH26, "call"); emit(0); }      //~ E5000 it has BRANCH32
void unknown() { reloc(NEAR, "call"); emit(0); }         //~ E3006 no such relocation
void dangling() { reloc(BRANCH32, "call"); }             //~ E3006 must emit
void varying(i32 n) { svc(n); }                          //~ E2003 constant integers
void miscounted() { svc(); }                             //~ E3001 takes 1 argument
naked void clothed() { return; }                         //~ E3006 only raw code
// ----
// target: aarch64
void wide() { emit(1 << 32); }                           //~ E5000 32 bits
void branch() { reloc(BRANCH32, "wide"); emit(0); }      //~ E5000 it has BRANCH26
// ----
// target: arm
void call(i64 n) { syscall(1, 0, n, 0, n); }             //~ E5000 8 registers
// ----
// target: i386-melf
#section ".init_array"                                   //~ E5000 init and fini
uptr hook = 0;
#section
i32 main() { return 0; }
i32 fini;                                                //~ E2004 fini must be
// ----
#include <sys>
#if os != "linux" || arch != "x86_64" || ptr_size != 8 || unset
#error the defaults are wrong
#endif
