#include "ui/response/overlay.h"

#include "compute/base/errors.h"
#include "io/formats/open_source.h"
#include "io/import/import_response.h"
#include "io/results/contents/summary.h"
#include "ui/reduce/response_data.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

bool unitsAgree(const Channel& one, const Channel& other)
{
    // Files that hold only ASCII write um for µm, and s^2 for s².
    const auto spelt = [](const std::string& unit) {
        return toQString(unit).normalized(QString::NormalizationForm_KC).replace(u'\u03bc', 'u').remove('^');
    };
    return one.unit.empty() || other.unit.empty() || spelt(one.unit) == spelt(other.unit);
}

std::optional<std::size_t> matchChannel(const std::vector<Channel>& kept, const std::vector<Channel>& current,
                                        std::size_t index)
{
    const Channel& wanted = current[index];
    const bool inPlace = index < kept.size() && kept[index].name == wanted.name;
    const auto named =
        static_cast<std::size_t>(std::ranges::find(kept, wanted.name, &Channel::name) - kept.begin());
    const bool otherNames =
        std::ranges::find_first_of(kept, current, {}, &Channel::name, &Channel::name) == kept.end();
    const std::size_t found = inPlace || (otherNames && kept.size() == current.size()) ? index : named;
    return found < kept.size() && unitsAgree(kept[found], wanted) ? std::optional(found) : std::nullopt;
}

double axisFactor(const Channel& from, const Channel& to)
{
    if ((from.name == "page") == (to.name == "page")) {
        if (unitsAgree(from, to))
            return 1;
        if (hertzPerUnit(from) > 0 && hertzPerUnit(to) > 0)
            return hertzPerUnit(from) / hertzPerUnit(to);
    }
    throw InputError("It runs along another axis.");
}

QString pinnedLabel(const ResponseSource& source)
{
    QStringList traits;
    if (const auto& solution = source.solution) {
        const Batch& batch = solution->batch();
        if (const Provenance* method = methodOf(batch))
            traits.append((batch.references > 0 ? "closed loop, " : "") + toQString(method->method));
        if (const ResponseEstimator estimator = solution->fit.options.estimator;
            estimator != ResponseEstimator::H1)
            traits.append(estimator == ResponseEstimator::H2 ? "H2" : "Hv");
        for (const std::string& phrase : leftOut({solution->analysis, batch, solution->fit}))
            traits.append("without " + toQString(phrase));
    }
    // A legend shortens this, and the title is what comparisons most often share.
    traits.append(source.dataset->title);
    return "pinned: " + traits.join(", ");
}

} // namespace

Overlay overlayOf(const ResponseSource& source, bool withLoop)
{
    const OpenDataset& dataset = *source.dataset;
    Overlay overlay{"pinned", pinnedLabel(source), dataset.axis->channel()};
    if (source.finished) {
        overlay.response = *source.finished;
    } else {
        Batch described = describeBatch(dataset.batch().shape);
        described.hasAxis = true;
        described.inputs = dataset.batch().inputs;
        described.outputs = dataset.batch().outputs;
        described.provenance = dataset.batch().provenance;
        overlay.response = responseOf(described, source.solution->fit);
        if (withLoop && dataset.hertzPerKey > 0)
            overlay.loop = loopOf(dataset.batch(), source.solution->fit);
    }
    for (std::size_t page = 0; page < dataset.axis->size(); ++page)
        overlay.response.hertz[page] = dataset.axis->keyOf(page);
    return overlay;
}

Overlay readOverlay(const std::filesystem::path& file, const Progress& progress,
                    std::optional<std::size_t> memoryLimit)
{
    const QString name = fromPath(file.filename());
    return {
        name, name, {"frequency", "Hz"}, importResponse(openSource({file}, progress, memoryLimit)).response};
}

Response alignedWith(const Response& shown, const Channel& shownAxis, const Response& other,
                     const Channel& otherAxis)
{
    const std::size_t lines = other.hertz.size();
    Response aligned{.hertz = other.hertz,
                     .inputs = shown.inputs,
                     .outputs = shown.outputs,
                     .x = std::vector(lines * shown.entries(), Complex(NAN, NAN)),
                     .usable = other.usable,
                     .sharedLines = other.sharedLines};
    const double factor = axisFactor(otherAxis, shownAxis);
    for (double& key : aligned.hertz)
        key *= factor;
    aligned.radius.assign(other.radius.empty() ? 0 : aligned.x.size(), NAN);
    aligned.standardError = aligned.radius;
    bool any = false;
    for (std::size_t entry = 0; entry < shown.entries(); ++entry) {
        const auto input = matchChannel(other.inputs, shown.inputs, entry % shown.inputs.size());
        const auto output = matchChannel(other.outputs, shown.outputs, entry / shown.inputs.size());
        if (!input || !output)
            continue;
        any = true;
        for (std::size_t line = 0; line < lines; ++line) {
            const std::size_t from = other.entry(line, *input, *output);
            const std::size_t to = line * shown.entries() + entry;
            aligned.x[to] = other.x[from];
            if (!other.radius.empty()) {
                aligned.radius[to] = other.radius[from];
                aligned.standardError[to] = other.standardError[from];
            }
        }
    }
    if (!any)
        throw InputError("It has other channels or units.");
    return aligned;
}

} // namespace pagefit
