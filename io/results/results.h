#pragma once

#include "io/run/run.h"

namespace pagefit {

enum class CsvStyle { CommaAndPoint, SemicolonAndComma };

class StagedFiles;

/// Throws what writeResults() would for this extension, so that it can be refused before the long work.
void requireResultFormat(const std::filesystem::path& path, bool ofModel = false);

/// Throws InputError, before the long work, for a path that cannot be written or is one of the inputs. Unless
/// `overwrite`, it also refuses a file that opens as a measurement and is no result of pagefit's.
void checkTargets(const std::vector<std::filesystem::path>& paths,
                  const std::vector<std::filesystem::path>& inputs, bool overwrite);

/// One of several files that are to be written all or none. The caller commits.
void stageResults(StagedFiles& files, const std::filesystem::path& path, const Outcome& outcome,
                  const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

/// Writes the outcome's model if it has one, and else its response, in the format that each extension names.
/// All are written or none: after a failure or Cancel, earlier files are as they were.
/// Throws InputError for an unknown extension, or for a path that is one of the inputs.
void writeResults(const std::vector<std::filesystem::path>& paths, const Outcome& outcome,
                  const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

} // namespace pagefit
