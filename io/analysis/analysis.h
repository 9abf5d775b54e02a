#pragma once

#include "compute/estimate/settings.h"
#include "compute/modal/model_options.h"
#include "compute/pages/batch.h"
#include "compute/pages/fit_options.h"
#include "compute/response/loop.h"
#include "compute/structure/motion.h"
#include "io/source/source.h"

namespace pagefit {

/// Numbers as the user counts them, from 1, ends included.
struct NumberRange {
    std::size_t first = 1;
    std::size_t last = 1;

    bool operator==(const NumberRange&) const = default;
};

struct EvenAxis {
    double start = 0;
    double step = 1;

    bool operator==(const EvenAxis&) const = default;
};

/// What the two real columns of a finished response are.
enum class Parts { RealImag, RealMinusImag, RatioDeg, RatioRad, DbDeg, DbRad };

/// Which arrays hold pages, or a finished response. What is empty is found without help.
struct ArrayChoice {
    std::string a;
    std::string b;
    std::string axis;
    std::optional<Layout> layout;
    std::optional<EvenAxis> evenAxis; ///< typed by the user, for a file that has no axis
    bool toeplitz = false;
    std::string weights = {}; ///< the array of weights on the rows; none if empty
    bool oneA = false;
    std::string response = {}; ///< its arrays or columns, with commas between
    std::optional<Parts> parts = {};
    std::string axisUnit = {}; ///< of a finished response, in place of the file's

    bool operator==(const ArrayChoice&) const = default;
};

/// Which channels of a recording become pages, and how. Names may end in [2-4].
struct RecordingChoice {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::vector<std::string> references;
    std::optional<double> rate;
    std::vector<std::string> axes; ///< "time", "channel" or "run" for each axis; empty for the default
    SpectrumSettings spectrum;

    bool operator==(const RecordingChoice&) const = default;
};

/// What moves on from one file or run to the next.
enum class Roving { Inputs, Outputs, None };

/// Where on a structure the channels were measured.
struct StructureChoice {
    std::optional<Roving> roving; ///< by the nodes where not given
    /// Such as "12+Z" or "1-25": one for each channel or, where they rove, for each channel of each run.
    /// Empty for those of the files.
    std::vector<std::string> inputPoints;
    std::vector<std::string> outputPoints;
    std::optional<Motion> motion;      ///< to convert the outputs to
    std::filesystem::path geometry;    ///< empty for any that the files hold
    std::filesystem::path otherShapes; ///< to compare with; may be empty

    bool operator==(const StructureChoice&) const = default;
};

/// All that turns files into a batch.
struct ImportSettings {
    ArrayChoice arrays;
    std::optional<RecordingChoice> recording; ///< where set, `arrays` is not used
    std::vector<double> gainsA;               ///< one for each column, or none
    std::vector<double> gainsB;
    std::vector<NumberRange> pages; ///< none for all
    /// Names and units typed by the user. An empty string leaves the file's.
    std::vector<Channel> inputs;
    std::vector<Channel> outputs;
    Channel axis;
    StructureChoice structure = {};
    std::string speed = {}; ///< of a rotor: rpm, or the name of a value; empty to look for one

    bool operator==(const ImportSettings&) const = default;
};

/// As the user typed them. An end that is missing follows the data.
struct AxisLimits {
    std::optional<double> low;
    std::optional<double> high;

    bool operator==(const AxisLimits&) const = default;
};

struct PlotLimits {
    AxisLimits magnitude;
    std::string scale; ///< the quantity and the unit that those are meant for
    AxisLimits phase;

    bool operator==(const PlotLimits&) const = default;
};

/// A response that is kept for comparison. It needs neither its measurement nor its file any more.
struct Overlay {
    std::string name;  ///< "pinned", or that of its file
    std::string label; ///< for a legend
    std::shared_ptr<const Response> response;

    bool operator==(const Overlay&) const = default;
};

/// The user's work that changes no result.
struct Presentation {
    std::string title; ///< of the report; empty for the name of the data
    std::string notes;
    std::optional<Band> range; ///< of the axis, where it was typed
    PlotLimits responseLimits;
    PlotLimits modelLimits;
    std::vector<Overlay> overlays;

    bool operator==(const Presentation&) const = default;
};

/// What the user chose for one member of a series, in place of the series' own setting.
struct OwnChoices {
    std::optional<std::set<std::size_t>> excludedRows = {};
    std::optional<Band> time = {};
    std::optional<std::vector<PoleGuess>> poles = {};

    bool operator==(const OwnChoices&) const = default;
};

/// All that it takes to repeat a result. Both programs build one, and a .pagefit file stores one.
struct Analysis {
    std::vector<std::filesystem::path> files;
    ImportSettings import;
    std::string solver = "auto";
    FitOptions options;
    std::vector<double> limitLines; ///< magnitudes that the user drew on `limitQuantity`
    ModelOptions model = {};
    Presentation view = {};
    LoopOptions loop = {};
    std::string by = {}; ///< the name of the value that orders a series; empty to choose one
    std::string limitQuantity = "Response";

    /// Every file that it reads, and that must therefore not be written.
    [[nodiscard]] std::vector<std::filesystem::path> filesRead() const
    {
        std::vector<std::filesystem::path> all = files;
        for (const std::filesystem::path& file : {import.structure.geometry, import.structure.otherShapes})
            if (!file.empty())
                all.push_back(file);
        return all;
    }

    bool operator==(const Analysis&) const = default;
};

} // namespace pagefit
