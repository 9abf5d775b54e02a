"""What differs between operating systems."""

import ctypes
import sys

if sys.platform == "win32":
    LIBRARY = "pagefit.dll"

    def has_avx2() -> bool:
        # Windows 10 cannot be asked for AVX2 before version 2004, but tells whether it keeps the registers of AVX.
        kernel = ctypes.windll.kernel32
        if sys.getwindowsversion().build < 19041:
            return bool(kernel.GetEnabledXStateFeatures() & 4)
        return bool(kernel.IsProcessorFeaturePresent(40))

else:
    LIBRARY = "libpagefit.so"

    def has_avx2() -> bool:
        with open("/proc/cpuinfo", encoding="ascii", errors="replace") as info:
            flags = next((line.split() for line in info if line.startswith("flags")), None)
        return flags is None or {"avx2", "fma", "bmi2"}.issubset(flags)
