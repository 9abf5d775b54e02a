#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/format.h"
#include "io/formats/hdf5/filters.h"
#include "io/formats/hdf5/number_type.h"
#include "io/formats/hdf5/walker.h"
#include "io/formats/objects/objects.h"
#include "io/formats/tidy.h"
#include "io/source/condition_names.h"
#include "io/source/rate_names.h"

#include <fmt/core.h>

#include <map>

namespace pagefit {
namespace {

class Hdf5Lister {
public:
    Hdf5Lister(const SharedFile& file, hid_t root, Source& source, const Progress& progress)
        : m_walker(file, source, progress), m_file(*file), m_source(source),
          m_matlab(asText(file->read(0, 6)) == "MATLAB"), m_objects(*file, [this, root] {
              return readMatlabHdf5(m_walker, m_walker.open(root, "#subsystem#/MCOS"),
                                    "the store of objects");
          })
    {
    }

    void listGroup(hid_t group, const std::string& path, std::size_t depth)
    {
        if (const auto [first, isNew] = m_groups.emplace(hdf5Address(m_file, group), path); !isNew) {
            m_source.skipped.push_back({path, "it is another name for " + first->second + "/"});
            return;
        }
        listAttributes(group, path);
        for (const Hdf5Link& link : m_walker.links(group)) {
            m_walker.visit(depth);
            // MATLAB keeps the contents of cells, objects and Simulink's logs in groups of its own.
            if (isAmong(link.name, {"#refs#", "#subsystem#", "#sigstream#"}))
                continue;
            const std::string name = path + "/" + link.name;
            listOrSkip(m_file, m_source, m_matlab ? link.name : name,
                       [&] { listLink(group, link, name, depth); });
        }
    }

private:
    void listLink(hid_t group, const Hdf5Link& link, const std::string& name, std::size_t depth)
    {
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

    void listObject(hid_t object, const std::string& path, std::size_t depth)
    {
        const H5I_type_t kind = H5Iget_type(object);
        const std::string name = depth == 0 ? path.substr(1) : path;
        if (kind != H5I_GROUP && kind != H5I_DATASET)
            return;
        if (m_matlab || hasHdf5Attribute(m_file, object, "MATLAB_class"))
            listMatlabVariable(name, readMatlabHdf5(m_walker, object, name, depth));
        else if (hasHdf5Attribute(m_file, object, "OCTAVE_NEW_FORMAT"))
            listVariable(m_file, name, readOctaveHdf5(m_walker, object, name, depth), m_source);
        else if (kind == H5I_GROUP)
            listGroup(object, path, depth + 1);
        else
            listDataset(object, path);
    }

    void listMatlabVariable(const std::string& name, Variable variable)
    {
        m_objects.expand(variable);
        listVariable(m_file, name, variable, m_source);
    }

    void listDataset(hid_t dataset, const std::string& path)
    {
        const Variable variable =
            describeHdf5Dataset(m_walker.file, dataset, path, Hdf5Axes::AsStored, m_source.notes);
        for (const char* attribute : {"units", "unit", "Units", "Unit", "names"})
            if (const auto texts = hdf5TextsOfAttribute(m_file, dataset, attribute);
                variable.array && !texts.empty())
                applyChannelText(variable.array->info, attribute[0] == 'n' ? &Channel::name : &Channel::unit,
                                 texts);
        for (const char* attribute : {"long_name", "label", "name"})
            if (variable.array && variable.array->info.alias.empty())
                variable.array->info.alias = firstText(hdf5TextsOfAttribute(m_file, dataset, attribute));
        listVariable(m_file, path, variable, m_source);
        listAttributes(dataset, path);
    }

    /// The axis and the rate. Other attributes would only crowd the list.
    void listAttributes(hid_t object, const std::string& path)
    {
        std::vector<std::string> names;
        const auto keep = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/,
                             void* list) -> herr_t {
            static_cast<std::vector<std::string>*>(list)->emplace_back(name);
            return 0;
        };
        checkHdf5(m_file, H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, keep, &names));
        for (const std::string& name : names) {
            const bool isAxis = isAmong(name, {"f", "freq", "freqs", "frequency", "frequencies"});
            if (!isAxis && !namesRate(name) && !namesCondition(name))
                continue;
            const std::string whole = (path.empty() ? "/" : path) + "." + name;
            std::vector<double> values = hdf5NumbersOfAttribute(m_file, object, name.c_str());
            const std::size_t count = values.size();
            if (isAxis && count > 1)
                m_source.arrays.push_back(
                    makeMemoryArray({.name = whole, .shape = {count}, .type = "float64"}, std::move(values)));
            else if (namesCondition(name))
                m_source.skipped.push_back(conditionItem(
                    whole, count == 1 ? fmt::format("{}", values[0])
                                      : firstText(hdf5TextsOfAttribute(m_file, object, name.c_str()))));
            else if (const auto rate = count == 1 ? rateStatedBy(name, values[0], {})
                                                  : rateStatedBy(name, firstText(hdf5TextsOfAttribute(
                                                                           m_file, object, name.c_str()))))
                m_source.rates.push_back({whole, *rate});
        }
    }

    Hdf5Walker m_walker;
    const InputFile& m_file;
    Source& m_source;
    bool m_matlab;
    ObjectReader m_objects;
    std::map<haddr_t, std::string> m_groups;
};

void listHdf5File(const SharedFile& file, Source& source, const Progress& progress)
{
    const auto lock = enterHdf5();
    registerLzfFilter();
    const Hdf5Handle root(*file, H5Gopen2(openHdf5(*file), "/", H5P_DEFAULT));
    Hdf5Lister(file, root, source, progress).listGroup(root, "", 0);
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
