#pragma once

#include <filesystem>
#include <vector>

namespace pagefit {

/// Throws InputError, before the long work, for a path that cannot be written or is one of the inputs. Unless
/// `overwrite`, it also refuses a file that opens as a measurement and is no result of pagefit's.
void checkTargets(const std::vector<std::filesystem::path>& paths,
                  const std::vector<std::filesystem::path>& inputs, bool overwrite);

} // namespace pagefit
