#pragma once

#include "io/formats/objects/store.h"

#include <functional>

namespace pagefit {

/// Turns the objects of one MAT file into structs, so that the rules for those apply.
class ObjectReader {
public:
    /// `readStore` is called once, and only if an object is of a class that is read.
    ObjectReader(const InputFile& file, std::function<Variable()> readStore)
        : m_file(file), m_readStore(std::move(readStore))
    {
    }

    /// At any depth of cells and structs. An object that cannot be read stays skipped, with the reason.
    void expand(Variable& variable);

private:
    [[nodiscard]] Variable fetch(const Variable& stored, std::size_t depth);
    [[nodiscard]] Variable fetchObject(std::size_t object, std::size_t depth);

    const InputFile& m_file;
    std::function<Variable()> m_readStore;
    std::optional<ObjectStore> m_store;
    std::string m_failure; ///< of the store
    std::size_t m_fetched = 0;
};

} // namespace pagefit
