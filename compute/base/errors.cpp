#include "compute/base/errors.h"

namespace pagefit {
namespace {

std::string withFlags(std::string message, const std::vector<Remedy>& remedies)
{
    for (const Remedy& remedy : remedies)
        message += (remedies.size() == 1 ? " " : "\n  ") + remedy.sentenceWithFlags();
    return message;
}

} // namespace

InputError::InputError(const std::string& cause, std::vector<Remedy> remedies)
    : std::runtime_error(withFlags(cause, remedies)),
      m_advice(std::make_shared<Advice>(Advice{cause, std::move(remedies)}))
{
}

} // namespace pagefit
