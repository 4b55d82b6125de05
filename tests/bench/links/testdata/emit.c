// Builds a function with LLVM and prints its x86-64 assembly.
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>

int main(void) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();

  LLVMModuleRef module = LLVMModuleCreateWithName("square");
  LLVMTypeRef word = LLVMInt64Type();
  LLVMValueRef square = LLVMAddFunction(module, "square", LLVMFunctionType(word, &word, 1, 0));
  LLVMValueRef x = LLVMGetParam(square, 0);
  LLVMBuilderRef builder = LLVMCreateBuilder();
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(square, "start"));
  LLVMBuildRet(builder, LLVMBuildMul(builder, x, x, "product"));

  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), "x86_64-linux-gnu", "", "",
                                                         LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
  char *error;
  LLVMMemoryBufferRef text;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &error, &text)) {
    puts(error);
    return 1;
  }
  fwrite(LLVMGetBufferStart(text), 1, LLVMGetBufferSize(text), stdout);
  return 0;
}
