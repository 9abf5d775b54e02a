#include "compute/base/build_info.h"

#include <cstdio>
#include <cstdlib>

#if defined(__x86_64__) && defined(__GNUC__)

namespace pagefit {
namespace {

/// Runs before all other code of the program, and alone is compiled for any x86-64 processor.
[[gnu::constructor(101), gnu::target("arch=x86-64")]] void requireInstructionSet()
{
    __builtin_cpu_init();
    bool capable = true;
#ifdef __AVX2__
    capable =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#endif
#ifdef __AVX512F__
    capable = capable && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl");
#endif
#ifdef __AVX512VBMI2__
    capable = capable && __builtin_cpu_supports("avx512vbmi2");
#endif
    if (capable)
        return;
    std::fprintf(
        stderr,
        "pagefit: this processor lacks instructions that this build uses (%s). pagefit needs AVX2 and "
        "FMA, which a virtual machine may have to be told to pass on. A native build runs only on the "
        "kind of processor that built it.\n",
        instructionSet);
    std::_Exit(1);
}

} // namespace
} // namespace pagefit

#endif
