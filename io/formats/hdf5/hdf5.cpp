#include "io/formats/arrays.h"
#include "io/formats/format.h"
#include "io/formats/hdf5/filters.h"
#include "io/formats/hdf5/number_type.h"
#include "io/formats/hdf5/walker.h"
#include "io/formats/tidy.h"

#include <map>

namespace pagefit {
namespace {

class Hdf5Lister {
public:
    Hdf5Lister(const SharedFile& file, Source& source, const Progress& progress)
        : m_walker(file, source, progress), m_file(*file), m_source(source),
          m_matlab(asText(file->read(0, 6)) == "MATLAB")
    {
    }

    void listGroup(hid_t group, const std::string& path, std::size_t depth)
    {
        if (const auto [first, isNew] = m_groups.emplace(hdf5Address(m_file, group), path); !isNew) {
            m_source.skipped.push_back({path, "it is another name for " + first->second + "/"});
            return;
        }
        listAxisAttributes(group, path);
        for (const Hdf5Link& link : m_walker.links(group)) {
            m_walker.visit(depth);
            // MATLAB keeps the contents of cells and objects in groups of its own.
            if (link.name == "#refs#" || link.name == "#subsystem#")
                continue;
            const std::string name = path + "/" + link.name;
            if (link.type == H5L_TYPE_HARD)
                listObject(m_walker.open(group, link.name), name, depth);
            else if (link.type != H5L_TYPE_SOFT)
                m_source.skipped.push_back({name, "it is a link to another file. Open that file"});
            else if (const auto target = m_walker.tryOpen(group, link.name);
                     target && H5Iget_type(*target) == H5I_DATASET)
                listObject(*target, name, depth);
            else
                m_source.skipped.push_back({name, "it is a link that leads to no dataset in this file"});
        }
    }

private:
    void listObject(hid_t object, const std::string& path, std::size_t depth)
    {
        const H5I_type_t kind = H5Iget_type(object);
        const std::string name = depth == 0 ? path.substr(1) : path;
        if (kind != H5I_GROUP && kind != H5I_DATASET)
            return;
        if (m_matlab || hasHdf5Attribute(m_file, object, "MATLAB_class"))
            listVariable(m_file, name, readMatlabHdf5(m_walker, object, name, depth), m_source);
        else if (hasHdf5Attribute(m_file, object, "OCTAVE_NEW_FORMAT"))
            listVariable(m_file, name, readOctaveHdf5(m_walker, object, name, depth), m_source);
        else if (kind == H5I_GROUP)
            listGroup(object, path, depth + 1);
        else
            listDataset(object, path);
    }

    void listDataset(hid_t dataset, const std::string& path)
    {
        const Variable variable =
            describeHdf5Dataset(m_walker.file, dataset, path, Hdf5Axes::AsStored, m_source.notes);
        for (const char* attribute : {"units", "unit", "Units", "Unit", "names"})
            if (const auto text =
                    variable.array ? hdf5TextAttribute(m_file, dataset, attribute) : std::nullopt)
                applyChannelText(variable.array->info, attribute[0] == 'n' ? &Channel::name : &Channel::unit,
                                 *text);
        listVariable(m_file, path, variable, m_source);
        listAxisAttributes(dataset, path);
    }

    /// Other attributes are settings, and would only crowd the list.
    void listAxisAttributes(hid_t object, const std::string& path)
    {
        for (const char* name : {"f", "freq", "freqs", "frequency", "frequencies"}) {
            if (!hasHdf5Attribute(m_file, object, name))
                continue;
            const Hdf5Handle attribute(m_file, H5Aopen(object, name, H5P_DEFAULT));
            const Hdf5Handle type(m_file, H5Aget_type(attribute));
            const auto number = hdf5Number(m_file, type);
            const auto shape = hdf5Shape(m_file, Hdf5Handle(m_file, H5Aget_space(attribute)));
            if (!number || number->imaginaryOffset || shape.size() != 1 || shape[0] == 0)
                continue;
            m_file.require(0, m_file.product(shape, number->bytes), "an attribute");
            std::vector<std::byte> stored(shape[0] * number->bytes);
            checkHdf5(m_file, H5Aread(attribute, type, stored.data()));
            std::vector<double> values(shape[0]);
            convertElements(stored.data(), number->part, values);
            m_source.arrays.push_back(makeMemoryArray({.name = (path.empty() ? "/" : path) + "." + name,
                                                       .shape = shape,
                                                       .type = number->part.name()},
                                                      std::move(values)));
        }
    }

    Hdf5Walker m_walker;
    const InputFile& m_file;
    Source& m_source;
    bool m_matlab;
    std::map<haddr_t, std::string> m_groups;
};

void listHdf5File(const SharedFile& file, Source& source, const Progress& progress)
{
    const auto lock = enterHdf5();
    registerLzfFilter();
    const Hdf5Handle root(*file, H5Gopen2(openHdf5(*file), "/", H5P_DEFAULT));
    Hdf5Lister(file, source, progress).listGroup(root, "", 0);
}

bool isHdf5File(const InputFile& file)
{
    // The signature may follow a block of the writer's own, such as the header of a MAT file.
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    for (std::uint64_t offset = 0; offset + signature.size() <= file.size();
         offset = offset == 0 ? 512 : 2 * offset)
        if (asText(file.read(offset, signature.size())) == signature)
            return true;
    return false;
}

} // namespace

extern const Format hdf5Format{"HDF5", isHdf5File, listHdf5File};

} // namespace pagefit
