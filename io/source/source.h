#pragma once

#include "compute/base/progress.h"
#include "compute/pages/batch.h"
#include "compute/structure/geometry.h"
#include "compute/structure/shapes.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pagefit {

enum class Layout { PagesFirst, PagesLast };

/// Values of ArrayInfo::functionType, as UFF numbers them.
inline constexpr int responseFunction = 4;
inline constexpr int transmissibilityFunction = 5;
inline constexpr int spectrumFunction = 12;

class Array;
using Arrays = std::vector<std::shared_ptr<Array>>;

struct ArrayInfo {
    std::string name;               ///< as the user types it
    std::vector<std::size_t> shape; ///< as the program that wrote it shows it
    bool columnMajor = false;       ///< whether the first axis is the fastest in storage order
    bool complex = false;
    std::string type;           ///< as stored: "float64", "complex64", "int16"
    std::string label;          ///< a description from the file, where the name is only a number
    std::string unit;           ///< of the values
    std::optional<double> step; ///< of an even axis that the file gives with the array: seconds or hertz
    double start = 0;           ///< of that axis
    bool spectrum = false;      ///< whether the file says that the values lie over frequency, not time
    Layout habit = Layout::PagesFirst; ///< of the file's format
    std::filesystem::path file;
    bool layoutKnown = false;     ///< the file itself says which axis is the page, and `habit` is that layout
    bool blockwise = false;       ///< whether a part can be read without holding the whole in memory
    std::vector<Channel> columns; ///< names and units, where the file gives them for each column

    std::string alias;                  ///< a second name that may be typed
    Arrays elements;                    ///< the arrays that this one was stacked from
    std::shared_ptr<const Array> times; ///< or frequencies, where the file links them to its values
    std::string stepName;               ///< the setting that gave `step`, where the samples do not carry it
    bool holdsTimes = false;            ///< the file says that these are the times of samples
    bool cutOff = false;                ///< its recorder never finished, so its neighbours may be longer
    bool mayBeReversed = false;         ///< its format does not say whether the writer was column-major
    /// Of a UFF function, in that format's numbers: its kind, where it was measured, and where its reference
    /// was.
    int functionType = 0;
    int node = 0;
    int direction = 0;
    int referenceNode = 0;
    int referenceDirection = 0;
    int quantity = 0;   ///< such as 13 for a force, or 12 for an acceleration
    std::string entity; ///< the part of the structure within which `node` counts
    std::string referenceEntity;

    double stepRounding = 0; ///< how far `step` may be off, where it was printed with few digits
    std::string stepUnit; ///< of a spectrum, as the file gives it. `step` is in hertz if hertzIn() knows it.
    bool outputsFirst = false;        ///< of a response: each matrix has a row for each output, as in `frd`
    std::vector<Channel> inputs;      ///< of such a response, whose outputs are `columns`
    std::optional<std::string> table; ///< the scope of the table whose column it is; `label` is its heading

    [[nodiscard]] std::size_t size() const;
};

struct Slice;

/// A numeric array in a file, read on demand. Reads may come from several threads at once.
class Array {
public:
    explicit Array(ArrayInfo description) : info(std::move(description)) {}
    virtual ~Array() = default;

    /// Fills `values` with the elements from `first` on, in storage order. Throws InputError on damage.
    virtual void read(std::size_t first, std::span<Complex> values) const = 0;
    /// The same for an array that is not complex.
    virtual void readReal(std::size_t first, std::span<double> values) const = 0;

    /// Copies a box of elements to any layout, on all threads where that helps.
    virtual void copySlice(const Slice& slice) const;
    /// Whether reading is fast only from front to back.
    [[nodiscard]] virtual bool readsInOrder() const { return false; }
    /// Ends a run of reads: completes the checksum of an array that was read in part, and frees caches.
    virtual void finishReading() const {}

    ArrayInfo info;
};

template <class Value>
void readValues(const Array& array, std::size_t first, std::span<Value> values)
{
    if constexpr (std::is_same_v<Value, Complex>)
        array.read(first, values);
    else
        array.readReal(first, values);
}

struct SkippedItem {
    std::string name;
    std::string reason;
    std::vector<std::string> texts; ///< its contents, where it is one or more short texts
    bool damaged = false;    ///< it holds numbers that cannot be read, so a job that needs them is refused
    bool holdsTimes = false; ///< as for an array
    std::filesystem::path file;
    std::shared_ptr<Array> logical; ///< its contents as 0 and 1, where it is a logical array
};

/// A sample rate that a file states in a setting or an attribute.
struct StatedRate {
    std::string name; ///< with the scope that it belongs to
    double hertz = 0;
    std::filesystem::path file;
};

/// What one or more files hold.
struct Source {
    std::vector<std::filesystem::path> files; ///< all that were opened, companions such as B.npy included
    std::vector<std::shared_ptr<Array>> arrays;
    std::vector<SkippedItem> skipped;
    std::vector<std::string> notes; ///< what the user should know, such as empty cells read as NaN
    std::vector<std::filesystem::file_time_type> savedAt; ///< of each file, when it was opened
    std::vector<StatedRate> rates;
    /// Of tables, as they are written: not joined, paged or sorted. One with a bad cell throws when it is
    /// read.
    Arrays columns;
    Geometry geometry = {};
    Shapes shapes = {}; ///< of the first file that has any
};

/// A file that was saved again since it was listed, if there is one.
[[nodiscard]] std::optional<std::filesystem::path> changedFile(const Source& source);

/// Throws InputError for such a file, as its arrays may then lie elsewhere.
void requireUnchanged(const Source& source);

/// Takes NAME or STEM:NAME, or a short name (lookup.h). Throws InputError with the names that exist, or why
/// this one was skipped.
[[nodiscard]] std::shared_ptr<Array> findArray(const Source& source, const std::string& name);

/// Throws InputError with the reason why an item that is needed was skipped.
[[noreturn]] void refuseSkipped(const Source& source, const SkippedItem& item);

} // namespace pagefit
