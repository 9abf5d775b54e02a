#pragma once

#include "app/c/result.h"

struct DLManagedTensor;

namespace pagefit {

/// A view of a result's numbers, which shares their owners until its deleter is called.
[[nodiscard]] DLManagedTensor* exportTensor(const Result& result, View view);

} // namespace pagefit
