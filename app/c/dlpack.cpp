#include "app/c/result.h"

#include <dlpack/dlpack.h>

#include <array>

namespace pagefit {
namespace {

struct ExportedTensor {
    std::vector<std::shared_ptr<const void>> owners;
    View view;
    DLManagedTensor managed{};
};

} // namespace

void* exportTensor(const Result& result, View view)
{
    constexpr std::uint8_t boolCode = 6; // named only since DLPack 0.8
    constexpr std::array<std::uint8_t, 8> codes{kDLFloat, kDLComplex, kDLFloat, kDLComplex,
                                                kDLInt,   kDLInt,     kDLUInt,  boolCode};
    const std::int64_t bytes = bytesOf(view.type);
    for (std::int64_t& stride : view.strides)
        stride /= bytes;
    auto exported = std::make_unique<ExportedTensor>(ExportedTensor{result.owners, std::move(view)});
    View& kept = exported->view;
    exported->managed = {
        {const_cast<std::byte*>(kept.data),
         {kept.card ? kDLCUDA : kDLCPU, kept.card.value_or(0)},
         static_cast<int>(kept.shape.size()),
         {codes.at(kept.type - PAGEFIT_FLOAT64), static_cast<std::uint8_t>(8 * bytes), 1},
         kept.shape.data(),
         kept.strides.data(),
         0},
        exported.get(),
        [](DLManagedTensor* self) { delete static_cast<ExportedTensor*>(self->manager_ctx); }};
    return &exported.release()->managed;
}

} // namespace pagefit
