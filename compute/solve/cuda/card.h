#pragma once

#include "compute/solve/card_limits.h"
#include "compute/solve/cuda/driver.h"
#include "compute/solve/gpu.h"

#include <array>
#include <map>
#include <mutex>

namespace pagefit {

class Transfers;

/// An `extern "C"` function in the array that the build makes of a .cu file.
struct KernelName {
    const unsigned char* image = nullptr;
    std::string function;
};

struct LaunchSize {
    std::size_t blocks = 1;
    unsigned threads = 1;
    std::size_t sharedBytes = 0;
};

/// One GPU in its primary context, which other libraries share. It lives as long as the process, and any
/// thread may use it. A failure is a GpuError.
class Card {
public:
    /// Throws if that card is not usable.
    [[nodiscard]] static Card& chosen(CardChoice choice = {});

    explicit Card(int number);
    ~Card();

    /// The first call starts the card. One that a kernel has broken is unusable from then on.
    [[nodiscard]] GpuStatus status();
    [[nodiscard]] const std::string& name() const { return m_name; }
    /// Without `freeBytes`, which is slow to ask for.
    [[nodiscard]] const CardLimits& limits() const { return m_limits; }
    [[nodiscard]] std::size_t freeBytes();
    [[nodiscard]] Transfers& transfers() { return *m_transfers; }

    /// Calls a function of the driver in this card's context. `action` completes "CUDA could not ...".
    template <class Function, class... Arguments>
    void call(std::string_view action, Function function, Arguments... arguments)
    {
        check(tryTo(function, arguments...), action);
    }

    template <class Function, class... Arguments>
    CUresult tryTo(Function function, Arguments... arguments) const noexcept
    {
        if (const CUresult entered = cudaDriver().pushContext(m_context); entered != CUDA_SUCCESS)
            return entered;
        const CUresult result = function(arguments...);
        CUcontext left = nullptr;
        cudaDriver().popContext(&left);
        return result;
    }

    /// The arguments must have the very types of the kernel's parameters.
    template <class... Arguments>
    void launch(const KernelName& kernel, LaunchSize size, CUstream stream, Arguments... arguments)
    {
        std::array<void*, sizeof...(Arguments)> places{&arguments...};
        call("start a kernel", cudaDriver().launch, functionOf(kernel), static_cast<unsigned>(size.blocks),
             1U, 1U, size.threads, 1U, 1U, static_cast<unsigned>(size.sharedBytes), stream, places.data(),
             nullptr);
    }

    void wait(CUstream stream = nullptr) { call("finish its work", cudaDriver().waitForStream, stream); }
    /// For NVIDIA's libraries, which work in the thread's context.
    void makeCurrent() { check(cudaDriver().setContext(m_context), "enter the card"); }

    /// Unset memory. Small blocks are kept for the next call, since the driver takes longer than a fit.
    [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes);

private:
    void start();
    void check(CUresult result, std::string_view action);
    [[nodiscard]] int attribute(CUdevice_attribute which) const;
    [[nodiscard]] CUfunction functionOf(const KernelName& kernel);
    [[nodiscard]] CUdeviceptr takeSpare(std::size_t bytes);
    void releaseSpares(std::size_t keptBytes) noexcept;

    CUdevice m_device = 0;
    CUcontext m_context = nullptr;
    std::string m_name;
    CardLimits m_limits;
    std::once_flag m_started;
    std::unique_ptr<Transfers> m_transfers;

    std::recursive_mutex m_mutex; ///< guards the rest
    std::string m_fault;
    std::map<const unsigned char*, CUmodule> m_modules;
    std::map<std::string, CUfunction> m_functions;
    std::vector<std::pair<std::size_t, CUdeviceptr>> m_spares; ///< with their sizes, oldest first
};

} // namespace pagefit
