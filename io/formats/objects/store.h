#pragma once

#include "io/formats/workspace.h"

namespace pagefit {

/// MATLAB saves an object as its number, and the properties of all objects in one cell array at the end of
/// the file. Its first element is a directory of classes, objects and properties, and its last has the
/// defaults of each class. The values lie between.
class ObjectStore {
public:
    /// Refuses the file where the directory is damaged.
    ObjectStore(const InputFile& file, Variable cells);

    /// The numbers of the objects that a variable refers to; none where it is no reference.
    [[nodiscard]] std::vector<std::size_t> objectsIn(const Variable& variable) const;
    /// With its package: "ltipack.frddata".
    [[nodiscard]] const std::string& classOf(std::size_t object) const;
    /// Its own, and then the defaults of its class. They may refer to further objects.
    [[nodiscard]] std::vector<std::pair<std::string, const Variable*>> propertiesOf(std::size_t object) const;

private:
    using Properties = std::vector<std::pair<std::size_t, const Variable*>>;
    struct Object {
        std::size_t type = 0;
        std::size_t saved = 0; ///< its block among those that saveobj() made, or 0
        std::size_t plain = 0;
    };

    [[nodiscard]] std::vector<Properties> readBlocks(Bytes region);
    template <class List>
    [[nodiscard]] const auto& entryOf(const List& list, std::size_t index) const;

    const InputFile& m_file;
    Variable m_cells;
    std::vector<Variable> m_names; ///< as texts, since a value may be one
    std::vector<std::string> m_classes;
    std::vector<Object> m_objects;
    std::vector<Properties> m_saved;
    std::vector<Properties> m_plain;
};

} // namespace pagefit
