#include "compute/solve/cuda/card.h"

#include "compute/solve/cuda/launcher.h"
#include "compute/solve/cuda/transfers.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

/// A kernel's fault sticks to the context, and only a new process can use the card again.
bool sticks(CUresult result)
{
    constexpr std::array faults{
        CUDA_ERROR_ILLEGAL_ADDRESS,       CUDA_ERROR_LAUNCH_TIMEOUT,      CUDA_ERROR_ASSERT,
        CUDA_ERROR_HARDWARE_STACK_ERROR,  CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS,
        CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_PC,          CUDA_ERROR_LAUNCH_FAILED,
        CUDA_ERROR_ECC_UNCORRECTABLE};
    return std::ranges::count(faults, result) > 0;
}

} // namespace

Card::Card(int number)
{
    std::array<char, 256> name{};
    cudaDriver().device(&m_device, number);
    cudaDriver().deviceName(name.data(), name.size() - 1, m_device);
    m_name = name.data();
    m_limits.sharedBytes = std::max(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                                    attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
    m_limits.multiprocessors = std::max(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), 1);
    // A multiprocessor has 128 units for floats, except on these, where it has 64.
    const int capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    const double units = (capability >= 70 && capability <= 80 ? 64.0 : 128.0) /
                         std::max(attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO), 2);
    const double hertz = std::max(1e3 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE), 1e9);
    m_limits.peakWork = static_cast<double>(m_limits.multiprocessors) * units * hertz;
    m_limits.watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
    m_limits.cooperates = attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0;
    m_limits.tensorCores = capability >= 80;
    cudaDriver().totalMemory(&m_totalBytes, m_device);
}

Card::~Card() = default;

int Card::attribute(CUdevice_attribute which) const
{
    int value = 0;
    cudaDriver().deviceAttribute(&value, which, m_device);
    return value;
}

GpuStatus Card::status()
{
    std::call_once(m_started, [this] {
        try {
            start();
        } catch (const GpuError& failure) {
            const std::scoped_lock lock(m_mutex);
            m_fault = failure.what();
            m_fault.pop_back(); // A reason is a clause, with no full stop.
        }
    });
    const std::scoped_lock lock(m_mutex);
    if (m_fault.empty() && !hasItsContext())
        m_fault = fmt::format(
            "this program has reset the {}, which pagefit can use again only in a new process", m_name);
    return {m_fault.empty(), m_name, m_fault};
}

bool Card::hasItsContext() const noexcept
{
    unsigned long long id = 0;
    return cudaDriver().contextId(m_context, &id) == CUDA_SUCCESS && id == m_contextId;
}

void Card::start()
{
    if (const CUresult result = cudaDriver().retainContext(&m_context, m_device); result != CUDA_SUCCESS)
        throw GpuError(
            fmt::format("the {} could not be started: {}.", m_name, cudaDriver().describe(result)));
    cudaDriver().contextId(m_context, &m_contextId);
    const CUresult loaded =
        tryTo(cudaDriver().loadModule, &m_modules[pagefit_utility_kernels], pagefit_utility_kernels);
    const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (loaded != CUDA_SUCCESS && 10 * major + minor < 61)
        throw GpuError(
            fmt::format("the {} has compute capability {}.{}, and pagefit needs 6.1.", m_name, major, minor));
    if (loaded == CUDA_ERROR_NO_BINARY_FOR_GPU || loaded == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        throw GpuError(fmt::format(
            "this build has no code for the {} (compute capability {}.{}); build it again on this machine{}.",
            m_name, major, minor, 10 * major + minor < 75 ? " with CUDA 12" : ""));
    check(loaded, "load its kernels");
    m_transfers = std::make_unique<Transfers>(*this);
}

void Card::start(const KernelName& kernel, LaunchSize size, CUstream stream, void** arguments)
{
    const auto startBy = [&](auto function, auto... more) {
        call("start a kernel", function, functionOf(kernel), static_cast<unsigned>(size.blocks), 1U, 1U,
             size.threads, 1U, 1U, static_cast<unsigned>(size.sharedBytes), stream, arguments, more...);
    };
    size.together ? startBy(cudaDriver().launchTogether) : startBy(cudaDriver().launch, nullptr);
}

bool Card::tensorCoresSumInOrder(CUstream stream)
{
    std::call_once(m_tried, [&] {
        const DeviceArray<int> passed(1, *this);
        launch({pagefit_tiled_fit_kernels, "tryTensorCores"}, {1, 128}, stream, passed.data(), trialSide);
        call("download results", cudaDriver().download, &m_passedTrial, addressOf(passed.data()), sizeof(int),
             stream);
        wait(stream);
    });
    return m_passedTrial != 0;
}

void Card::check(CUresult result, std::string_view action)
{
    if (result == CUDA_SUCCESS)
        return;
    const std::string cause = cudaDriver().describe(result);
    if (sticks(result)) {
        const std::scoped_lock lock(m_mutex);
        if (m_fault.empty())
            m_fault = fmt::format("the {} failed earlier in this run ({})", m_name, cause);
    }
    throw GpuError(fmt::format("CUDA could not {}: {}.", action, cause));
}

CUfunction Card::functionOf(const KernelName& kernel)
{
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_functions.find(kernel.function); known != m_functions.end())
        return known->second;
    CUmodule& module = m_modules[kernel.image];
    if (module == nullptr)
        call("load its kernels", cudaDriver().loadModule, &module, kernel.image);
    CUfunction function = nullptr;
    call("find the kernel " + kernel.function, cudaDriver().findFunction, &function, module,
         kernel.function.c_str());
    // Cards before compute capability 7.0 have no more to ask for.
    if (m_limits.sharedBytes > leastSharedBytes) {
        int own = 0;
        call("query a kernel", cudaDriver().functionAttribute, &own, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
             function);
        call("reserve shared memory", cudaDriver().setFunctionAttribute, function,
             CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
             attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - own);
    }
    return m_functions[kernel.function] = function;
}

std::size_t Card::freeBytes()
{
    std::size_t free = 0;
    std::size_t total = 0;
    call("query the card's memory", cudaDriver().memoryInfo, &free, &total);
    return free;
}

std::shared_ptr<void> Card::allocateOn(CUstream stream, std::size_t bytes)
{
    unsigned long long id = 0;
    call("find the stream", cudaDriver().streamId, stream, &id);
    return allocateFor(bytes, id);
}

std::shared_ptr<void> Card::allocateFor(std::size_t bytes, StreamId stream)
{
    bytes = std::max<std::size_t>(bytes, 1);
    CUdeviceptr address = takeSpare(bytes, stream);
    if (address == 0 && tryTo(cudaDriver().allocate, &address, bytes) != CUDA_SUCCESS) {
        releaseSpares(0);
        call(fmt::format("allocate {} bytes", bytes), cudaDriver().allocate, &address, bytes);
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers.
    return {reinterpret_cast<void*>(address), [this, bytes, stream](void* memory) {
                const std::scoped_lock lock(m_mutex);
                m_spares.push_back({bytes, stream, addressOf(memory)});
                releaseSpares(std::max(m_totalBytes / 128, std::size_t{128} << 20));
            }};
}

CUdeviceptr Card::takeSpare(std::size_t bytes, StreamId stream)
{
    const std::scoped_lock lock(m_mutex);
    const auto spare = std::ranges::find_if(
        m_spares, [&](const Spare& one) { return one.bytes == bytes && one.stream == stream; });
    if (spare == m_spares.end())
        return 0;
    const CUdeviceptr address = spare->address;
    m_spares.erase(spare);
    return address;
}

void Card::releaseSpares(std::size_t keptBytes) noexcept
{
    constexpr std::size_t mostSpares = 256;
    const std::scoped_lock lock(m_mutex);
    std::size_t kept = 0;
    for (std::size_t index = m_spares.size(); index-- > 0;) {
        const auto [bytes, stream, address] = m_spares[index];
        if (kept + bytes <= keptBytes && m_spares.size() - index <= mostSpares) {
            kept += bytes;
            continue;
        }
        tryTo(cudaDriver().release, address);
        m_spares.erase(m_spares.begin() + static_cast<std::ptrdiff_t>(index));
    }
}

} // namespace pagefit
