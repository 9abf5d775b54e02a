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
    bool together = false; ///< the blocks wait for one another, and so must all run at once
};

/// One GPU in its primary context, which other libraries share. It lives as long as the process, and any
/// thread may use it. A failure is a GpuError.
class Card {
public:
    /// Throws if that card is not usable.
    [[nodiscard]] static Card& chosen(CardChoice choice = {});

    explicit Card(int number);
    ~Card();

    /// The first call starts the card. One that a kernel has broken, or whose context the program has reset,
    /// is unusable from then on.
    [[nodiscard]] GpuStatus status();
    [[nodiscard]] const std::string& name() const { return m_name; }
    /// Without `freeBytes`, which is slow to ask for.
    [[nodiscard]] const CardLimits& limits() const { return m_limits; }
    [[nodiscard]] std::size_t freeBytes();
    [[nodiscard]] std::size_t totalBytes() const { return m_totalBytes; }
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
        if (!hasItsContext())
            return CUDA_ERROR_CONTEXT_IS_DESTROYED;
        if (const CUresult entered = cudaDriver().pushContext(m_context); entered != CUDA_SUCCESS)
            return entered;
        // Otherwise a wait or an allocation here would spoil a graph that another stream is capturing.
        CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        cudaDriver().swapCaptureMode(&mode);
        const CUresult result = function(arguments...);
        cudaDriver().swapCaptureMode(&mode);
        CUcontext left = nullptr;
        cudaDriver().popContext(&left);
        return result;
    }

    /// The arguments must have the very types of the kernel's parameters.
    template <class... Arguments>
    void launch(const KernelName& kernel, LaunchSize size, CUstream stream, Arguments... arguments)
    {
        std::array<void*, sizeof...(Arguments)> places{&arguments...};
        start(kernel, size, stream, places.data());
    }

    void wait(CUstream stream = nullptr) { call("finish its work", cudaDriver().waitForStream, stream); }
    /// For NVIDIA's libraries, which work in the thread's context.
    void makeCurrent() { check(cudaDriver().setContext(m_context), "enter the card"); }

    /// Whether its tensor cores give the bits of a chain of fused multiply-adds. The first call tries them.
    [[nodiscard]] bool tensorCoresSumInOrder(CUstream stream = nullptr);

    /// Unset memory, which its owner drops only when its work on it is done. Blocks are kept for the next
    /// call, since the driver takes longer than a fit.
    [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes)
    {
        return allocateFor(bytes, std::nullopt);
    }
    /// For results. As in other libraries, a caller may drop them while work on this stream still reads them,
    /// so only later work on that stream may write them.
    [[nodiscard]] std::shared_ptr<void> allocateOn(CUstream stream, std::size_t bytes);

private:
    using StreamId = std::optional<unsigned long long>;

    struct Spare {
        std::size_t bytes;
        StreamId stream; ///< that may still be reading it
        CUdeviceptr address;
    };

    /// A reset takes all our memory and modules with it, and the handle then names a new context.
    [[nodiscard]] bool hasItsContext() const noexcept;
    [[nodiscard]] std::shared_ptr<void> allocateFor(std::size_t bytes, StreamId stream);
    void start();
    void start(const KernelName& kernel, LaunchSize size, CUstream stream, void** arguments);
    void check(CUresult result, std::string_view action);
    [[nodiscard]] int attribute(CUdevice_attribute which) const;
    [[nodiscard]] CUfunction functionOf(const KernelName& kernel);
    [[nodiscard]] CUdeviceptr takeSpare(std::size_t bytes, StreamId stream);
    void releaseSpares(std::size_t keptBytes) noexcept;

    CUdevice m_device = 0;
    CUcontext m_context = nullptr;
    unsigned long long m_contextId = 0;
    std::string m_name;
    CardLimits m_limits;
    std::size_t m_totalBytes = 0;
    std::once_flag m_started;
    std::once_flag m_tried;
    int m_passedTrial = 0;
    std::unique_ptr<Transfers> m_transfers;

    std::recursive_mutex m_mutex; ///< guards the rest
    std::string m_fault;
    std::map<const unsigned char*, CUmodule> m_modules;
    std::map<std::string, CUfunction> m_functions;
    std::vector<Spare> m_spares; ///< oldest first
};

} // namespace pagefit
