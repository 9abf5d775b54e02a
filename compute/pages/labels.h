#pragma once

#include "compute/pages/channel.h"
#include "compute/pages/finding.h"

#include <memory>
#include <vector>

namespace pagefit {

struct Provenance;

/// What the pages, rows and columns of a batch mean. No solver sees it.
struct Labels {
    std::vector<std::size_t> pageNumbers; ///< as the user counts them in the input, from 1
    std::vector<std::size_t> grid;        ///< the axes that count the pages, where there are several
    std::vector<double> axis;             ///< the frequency of each page or, without `hasAxis`, its number
    bool hasAxis = false;
    Channel axisChannel;
    std::vector<Channel> inputs;  ///< one for each column of A
    std::vector<Channel> outputs; ///< one for each column of B

    std::vector<Stretch> rowOrigins;              ///< empty unless the rows were cut from a recording
    std::shared_ptr<const Provenance> provenance; ///< null unless a method made the pages from a recording
    std::vector<Finding> findings;                ///< what is known before any fit, such as a clipped channel
};

} // namespace pagefit
