#include "compute/solve/cuda/card.h"
#include "tests/support/suite.h"

#include <QScopeGuard>
#include <QTest>

namespace pagefit {

/// What must not be done to a real card is done to a stand-in for its driver.
class StandInDriverTest : public QObject {
    Q_OBJECT

    static inline unsigned long long context = 0;
    static inline std::size_t allocations = 0;
    static inline std::size_t releases = 0;

    template <class Test>
    static void withStandIn(Test test)
    {
        auto& driver = const_cast<CudaDriver&>(cudaDriver());
        const auto restore = qScopeGuard([&driver, real = driver] { driver = real; });
        const auto succeed = [](auto&... functions) {
            ((functions = [](auto...) { return CUDA_SUCCESS; }), ...);
        };
        succeed(driver.device, driver.deviceName, driver.deviceAttribute, driver.totalMemory,
                driver.errorText, driver.retainContext, driver.pushContext, driver.popContext,
                driver.swapCaptureMode, driver.loadModule, driver.createStream, driver.createEvent,
                driver.allocatePinned);
        driver.contextId = [](CUcontext, unsigned long long* id) { return *id = context, CUDA_SUCCESS; };
        driver.streamId = [](CUstream stream, unsigned long long* id) {
            return *id = addressOf(stream), CUDA_SUCCESS;
        };
        driver.allocate = [](CUdeviceptr* address, std::size_t) {
            return *address = ++allocations, CUDA_SUCCESS;
        };
        driver.release = [](CUdeviceptr) { return ++releases, CUDA_SUCCESS; };
        allocations = releases = 0;
        Card card(0);
        QVERIFY(card.status().usable);
        test(card);
    }

private slots:
    void aResetGivesAPlainErrorAndFreesNothingOfTheProgram()
    {
        withStandIn([](Card& card) {
            std::shared_ptr<void> large = card.allocate(std::size_t{1} << 30);
            ++context;
            large.reset();
            QCOMPARE(releases, 0U);
            QVERIFY(card.status().reason.starts_with("this program has reset"));
            QVERIFY_THROWS_EXCEPTION(GpuError, std::ignore = card.allocate(8));
        });
    }

    void onlyAStickyErrorCostsTheCard()
    {
        withStandIn([](Card& card) {
            for (const CUresult error : {CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                                         CUDA_ERROR_ILLEGAL_ADDRESS}) {
                QVERIFY_THROWS_EXCEPTION(GpuError, card.call("work", [error] { return error; }));
                QCOMPARE(card.status().usable, error != CUDA_ERROR_ILLEGAL_ADDRESS);
            }
        });
    }

    void aResultsMemoryReturnsOnlyToItsStream()
    {
        withStandIn([](Card& card) {
            const void* dropped = card.allocateOn(CU_STREAM_LEGACY, 64).get();
            QVERIFY(card.allocateOn(CU_STREAM_PER_THREAD, 64).get() != dropped);
            QVERIFY(card.allocate(64).get() != dropped);
            QCOMPARE(card.allocateOn(CU_STREAM_LEGACY, 64).get(), dropped);
        });
    }
};

PAGEFIT_SUITE(StandInDriverTest);

} // namespace pagefit

#include "stand_in_driver_test.moc"
