// The compiler proper, as clang -cc1 runs it.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>

// Debian packages Polly apart, but its libraries still ask for it.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "absent", "", [](llvm::PassBuilder &) {}};
}

int main(int argc, const char **argv) {
  for (auto initialize : {llvm::InitializeAllTargets, llvm::InitializeAllTargetMCs,
                          llvm::InitializeAllAsmParsers, llvm::InitializeAllAsmPrinters})
    initialize();
  clang::CompilerInstance compiler;
  compiler.createDiagnostics();
  llvm::ArrayRef<const char *> args(argv + 1, argc - 1);
  bool ok = clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), args, compiler.getDiagnostics());
  return ok && clang::ExecuteCompilerInvocation(&compiler) ? 0 : 1;
}
