#include "io/formats/objects/objects.h"

#include "compute/base/errors.h"
#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/format.h"
#include "io/formats/objects/classes.h"

#include <algorithm>
#include <set>

namespace pagefit {
namespace {

/// Objects share their parts, so a small file could unfold without end. An object has some dozens of
/// properties for each array that it lists.
constexpr std::size_t mostFetchedValues = 4 * maxListed;

} // namespace

void ObjectReader::expand(Variable& variable)
{
    for (Variable& child : variable.children)
        expand(child);
    if (!variable.reference || !isMeasuredClass(variable.objectClass))
        return;
    try {
        if (!m_store && m_failure.empty())
            m_store.emplace(m_file, m_readStore());
        variable = m_store ? fetch(variable, 0) : Variable{.reason = m_failure};
    } catch (const InputError& error) {
        variable = {.reason = reasonOf(m_file, error)};
        m_failure = variable.reason;
    }
}

/// A copy with arrays of its own, since each place that holds one gives it a name.
Variable ObjectReader::fetch(const Variable& stored, std::size_t depth)
{
    if (depth > maxNesting)
        refuseAsTooDeep(m_file);
    m_fetched += 1 + (stored.fields.size() + stored.texts.size() +
                      (stored.texts.empty() ? 0 : stored.texts[0].size())) /
                         64;
    if (m_fetched > mostFetchedValues)
        refuseAsTooMany(m_file);
    m_file.requireMemory(m_fetched * (sizeof(Variable) + sizeof(Array)), "its objects");
    if (const std::vector<std::size_t> objects = m_store->objectsIn(stored); !objects.empty()) {
        Variable cell{.kind = Variable::Kind::Cell};
        for (const std::size_t object : objects)
            cell.children.push_back(fetchObject(object, depth + 1));
        return objects.size() == 1 ? std::move(cell.children[0]) : std::move(cell);
    }
    Variable copy{stored.kind, nullptr, stored.reason, stored.texts, stored.fields};
    if (const std::shared_ptr<Array>& array = stored.array)
        copy.array = makeArray(array->info,
                               [array](std::size_t first, auto values) { readValues(*array, first, values); },
                               {array});
    for (const Variable& child : stored.children)
        copy.children.push_back(fetch(child, depth + 1));
    return copy;
}

Variable ObjectReader::fetchObject(std::size_t object, std::size_t depth)
{
    const std::string& className = m_store->classOf(object);
    ++m_fetched;
    if (!isMeasuredClass(className) && !isHelperClass(className))
        return objectVariable(className, {});
    Variable stored{.kind = Variable::Kind::Struct, .objectClass = className};
    std::set<std::string> taken;
    const auto add = [&](std::string name, const Variable& value) {
        // What a class keeps for itself ends in an underscore.
        name.erase(name.find_last_not_of('_') + 1);
        if (++m_fetched > mostFetchedValues)
            refuseAsTooMany(m_file);
        if (name == "UserData" || (value.reason == skippedVariable("empty").reason) ||
            !taken.insert(name).second)
            return;
        stored.fields.push_back(std::move(name));
        stored.children.push_back(fetch(value, depth));
    };
    for (const auto& [name, value] : m_store->propertiesOf(object)) {
        // What saveobj() returned.
        if (name == "any" && value->kind == Variable::Kind::Struct &&
            value->children.size() == value->fields.size())
            for (std::size_t field = 0; field < value->fields.size(); ++field)
                add(value->fields[field], value->children[field]);
        else
            add(name, *value);
    }
    return asShown(stored);
}

} // namespace pagefit
