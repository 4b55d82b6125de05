// A stack machine, running a loop that folds a counter into a checksum.
#include <sys>

enum Op { Push(i64), Load(i64), Store(i64), Add, Sub, Mul, And, Dup, JumpIf(i64), Halt }

i64 run(&[Op; 16] code) {
    [i64; 8] stack = [0, 0, 0, 0, 0, 0, 0, 0];
    [i64; 2] slots = [0, 0];
    i64 top = 0;
    i64 pc = 0;
    loop {
        pc++;
        match ((*code)[pc - 1]) {
            Op.Push(n) => { top++; stack[top] = n; },
            Op.Load(n) => { top++; stack[top] = slots[n]; },
            Op.Store(n) => { slots[n] = stack[top]; top--; },
            Op.Add => { top--; stack[top] += stack[top + 1]; },
            Op.Sub => { top--; stack[top] -= stack[top + 1]; },
            Op.Mul => { top--; stack[top] *= stack[top + 1]; },
            Op.And => { top--; stack[top] &= stack[top + 1]; },
            Op.Dup => { top++; stack[top] = stack[top - 1]; },
            Op.JumpIf(n) => { if (stack[top] != 0) { pc = n; } top--; },
            Op.Halt => { return slots[1]; },
        }
    }
}

i32 main(i32 argc) {
    [Op; 16] code = [
        Op.Push(8000000 * argc),
        Op.Dup, Op.Load(1), Op.Push(31), Op.Mul, Op.Add, Op.Push(0xffffff), Op.And, Op.Store(1),
        Op.Push(1), Op.Sub, Op.Dup, Op.JumpIf(1),
        Op.Store(0), Op.Halt, Op.Halt,
    ];
    putnum(run(&code));
    puts("\n");
    return 0;
}
