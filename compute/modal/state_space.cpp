#include "compute/modal/state_space.h"

#include <algorithm>
#include <cmath>

namespace pagefit {

// Each mode is one state z, or two for its real and imaginary part:
// z' = pole z + participation · u, and y = shape z, plus the conjugate.
StateSpace stateSpaceOf(const Model& model, std::size_t inputs)
{
    const std::size_t outputs = model.constant.size() / inputs;
    const std::size_t states = std::max<std::size_t>(model.order, 1);
    StateSpace space{states, std::vector<double>(states * states), std::vector<double>(states * inputs),
                     std::vector<double>(outputs * states), std::vector<double>(outputs * inputs)};
    space.a.front() = -1;
    for (std::size_t entry = 0; entry < model.constant.size(); ++entry)
        space.d[entry % inputs * outputs + entry / inputs] = model.constant[entry];
    std::size_t state = 0;
    for (const Mode& mode : model.modes) {
        const std::size_t width = mode.isReal() ? 1 : 2;
        // B and C of like size suit the numerics of a controller's design.
        double balance = 1e-150;
        for (const Complex value : mode.participation)
            balance = std::max(balance, std::sqrt(std::abs(value)));
        for (std::size_t part = 0; part < width; ++part) {
            const auto partOf = [part](Complex value) { return part == 0 ? value.real() : value.imag(); };
            space.a[state * states + state + part] = partOf(mode.pole);
            if (width == 2)
                space.a[(state + 1) * states + state + part] = partOf(Complex(0, 1) * mode.pole);
            for (std::size_t input = 0; input < inputs; ++input)
                space.b[input * states + state + part] = partOf(mode.participation[input]) / balance;
            for (std::size_t output = 0; output < outputs; ++output)
                space.c[(state + part) * outputs + output] =
                    static_cast<double>(width) * balance * partOf(std::conj(mode.shape[output]));
        }
        state += width;
    }
    return space;
}

} // namespace pagefit
