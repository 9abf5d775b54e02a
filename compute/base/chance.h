#pragma once

/// How far noise reaches. The tests of signals and of fits share these limits.
namespace pagefit {

/// Standard errors that a complex value exceeds once in 8,000 times: enough where a test has more to pass.
inline constexpr double beyondChance = 3;
/// Deviations that a real value exceeds once in two million times.
inline constexpr double surelyBeyondChance = 5;
/// Deviations that no recording of noise reaches: once in 4e11 samples.
inline constexpr double neverByChance = 7;
/// A drive with this many times the power of its noise gives an X that is under a tenth too low.
inline constexpr double drivenOverNoise = 10;

} // namespace pagefit
