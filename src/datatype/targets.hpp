// The instruction sets that Highway compiles for, besides the baseline. Include this before Highway.
#pragma once

// Each costs seconds of build time, and these gain little over the baseline on loops that wait for memory.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
