#pragma once

#include "compute/base/errors.h"
#include "compute/response/response.h"
#include "io/source/source.h"

/// The kinds of file that hold a finished response, and what their readers share.
namespace pagefit {

struct ImportedResponse {
    Response response;
    std::vector<std::string> notes; ///< sentences on what was decided
};

/// Its message does not name the file yet.
class ResponseError : public InputError {
public:
    using InputError::InputError;
};

[[nodiscard]] std::vector<std::shared_ptr<Array>> uffResponses(const Source& source);
[[nodiscard]] std::optional<ImportedResponse> readUffResponse(const Source& source);

/// The array of all entries on all lines, or null.
[[nodiscard]] std::shared_ptr<Array> responseArray(const Source& source);
[[nodiscard]] std::optional<ImportedResponse> readArrayResponse(const Source& source);

[[nodiscard]] bool isResponseTable(const Source& source);
[[nodiscard]] std::optional<ImportedResponse> readTableResponse(const Source& source);

/// The vector whose name most plainly means frequency, or null.
[[nodiscard]] std::shared_ptr<Array> frequencyArray(const Source& source);
/// Its values, converted by its unit or else by its name.
[[nodiscard]] std::vector<double> hertzOf(const Array& frequencies, std::vector<std::string>& notes);
/// The one array with this name, in whatever group or struct; or null.
[[nodiscard]] std::shared_ptr<Array> arrayCalled(const Source& source, std::string_view leaf);

/// In storage order.
[[nodiscard]] std::vector<Complex> valuesOf(const Array& array);
[[nodiscard]] std::vector<double> realValuesOf(const Array& array);

/// Applies `excited` and `status`, where a result of pagefit holds them.
void markUnusableLines(const Source& source, Response& response);

} // namespace pagefit
