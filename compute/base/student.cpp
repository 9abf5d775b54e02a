#include "compute/base/student.h"

#include <boost/math/distributions/students_t.hpp>

namespace pagefit {

double studentLimit(double freedom, double tail)
{
    // On Windows the precision of a long double depends on the thread.
    using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return quantile(complement(boost::math::students_t_distribution<double, InDoubles>(freedom), tail));
}

} // namespace pagefit
