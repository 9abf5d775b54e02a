#include "compute/solve/cuda/card.h"
#include "tests/compute/own_solvers.h"
#include "tests/support/suite.h"

namespace pagefit {

/// A trial that fails wrongly costs only speed, so no other test would notice it.
class TensorCoresTest : public QObject {
    Q_OBJECT

private slots:
    void thoseOfTheH100PassTheirTrial()
    {
        PAGEFIT_NEED_GPU();
        if (gpuStatus().name.find("H100") == std::string::npos)
            QSKIP("Only those of the H100 are known to pass.");
        QVERIFY(Card::chosen().tensorCoresSumInOrder());
    }
};

PAGEFIT_SUITE(TensorCoresTest);

} // namespace pagefit

#include "tensor_cores_test.moc"
