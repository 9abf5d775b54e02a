#include "compute/structure/indicator.h"

#include "compute/base/parallel.h"
#include "compute/response/units.h"

#include <Eigen/Eigenvalues>

namespace pagefit {

std::vector<double> modeIndicator(const Response& response, std::span<const Complex> x,
                                  const Progress& progress)
{
    const std::vector<double> inputFactors = toCommonUnits(response.inputs);
    const std::vector<double> outputFactors = toCommonUnits(response.outputs);
    const auto inputs = std::ssize(inputFactors);
    const auto outputs = std::ssize(outputFactors);
    const auto count = std::min(inputs, outputs);
    std::vector<double> values(response.hertz.size() * count);
    parallelFor(
        response.hertz.size(), 1 + 4096 / response.entries(), [&](std::size_t begin, std::size_t end) {
            progress.report("Finding the mode indicator", -1);
            Eigen::MatrixXcd tall(std::max(inputs, outputs), count);
            Eigen::MatrixXcd gram;
            Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> solver(count);
            for (std::size_t line = begin; line < end; ++line) {
                bool measured = false;
                for (Eigen::Index output = 0; output < outputs; ++output)
                    for (Eigen::Index input = 0; input < inputs; ++input) {
                        const Complex value = x[response.entry(line, input, output)] *
                                              (outputFactors[output] / inputFactors[input]);
                        const bool finite = std::isfinite(
                            std::norm(value) + std::norm(response.x[response.entry(line, input, output)]));
                        measured = measured || finite;
                        (inputs > outputs ? tall(input, output) : tall(output, input)) = finite ? value : 0;
                    }
                // Squaring loses only what lies below 1e-8 of the greatest value, and no measurement has
                // that.
                gram.noalias() = tall.adjoint().lazyProduct(tall);
                solver.compute(gram, Eigen::EigenvaluesOnly);
                for (Eigen::Index index = 0; index < count; ++index)
                    values[line * count + index] =
                        measured ? std::sqrt(std::max(solver.eigenvalues()[count - 1 - index], 0.0)) : NAN;
            }
        });
    return values;
}

} // namespace pagefit
