// A stack machine, running a loop that folds a counter into a checksum.
#include <stdio.h>

typedef struct {
  enum { Push, Load, Store, Add, Sub, Mul, And, Dup, JumpIf, Halt } kind;
  long n;
} Op;

long run(const Op *code) {
  long stack[8] = {0}, slots[2] = {0}, top = 0, pc = 0;
  for (;;) {
    pc++;
    long n = code[pc - 1].n;
    switch (code[pc - 1].kind) {
    case Push: top++; stack[top] = n; break;
    case Load: top++; stack[top] = slots[n]; break;
    case Store: slots[n] = stack[top]; top--; break;
    case Add: top--; stack[top] += stack[top + 1]; break;
    case Sub: top--; stack[top] -= stack[top + 1]; break;
    case Mul: top--; stack[top] *= stack[top + 1]; break;
    case And: top--; stack[top] &= stack[top + 1]; break;
    case Dup: top++; stack[top] = stack[top - 1]; break;
    case JumpIf: if (stack[top] != 0) pc = n; top--; break;
    case Halt: return slots[1];
    }
  }
}

int main(int argc, char **argv) {
  Op code[16] = {
      {Push, 8000000 * argc},
      {Dup}, {Load, 1}, {Push, 31}, {Mul}, {Add}, {Push, 0xffffff}, {And}, {Store, 1},
      {Push, 1}, {Sub}, {Dup}, {JumpIf, 1},
      {Store, 0}, {Halt}, {Halt},
  };
  printf("%ld\n", run(code));
}
