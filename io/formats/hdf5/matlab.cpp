#include "io/formats/hdf5/walker.h"

namespace pagefit {
namespace {

bool holdsReferences(const InputFile& file, hid_t object)
{
    return H5Iget_type(object) == H5I_DATASET && !liesOutsideHdf5(file, object) &&
           H5Tequal(Hdf5Handle(file, H5Dget_type(object)), H5T_STD_REF_OBJ) > 0;
}

Variable readMatlabCell(Hdf5Walker& walker, hid_t dataset, const std::string& name, std::size_t depth)
{
    const InputFile& file = *walker.file;
    const std::size_t count = file.product(hdf5Shape(file, Hdf5Handle(file, H5Dget_space(dataset))));
    file.require(0, count, "cell '" + name + "'");
    requireSoundChunks(file, dataset, sizeof(hobj_ref_t));
    std::vector<hobj_ref_t> references(count);
    checkHdf5(file, H5Dread(dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references.data()));
    Variable cell{.kind = Variable::Kind::Cell};
    for (const hobj_ref_t& reference : references) {
        const Hdf5Handle element(file, H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &reference));
        cell.children.push_back(readMatlabHdf5(walker, element, name, depth + 1));
    }
    return cell;
}

/// The fields of a struct array hold references but, unlike cells, have no class.
Variable readMatlabStruct(Hdf5Walker& walker, hid_t group, const std::string& name, std::size_t depth)
{
    Variable variable{.kind = Variable::Kind::Struct};
    bool isArray = true;
    for (const Hdf5Link& link : walker.links(group)) {
        const Hdf5Handle field = walker.open(group, link.name);
        isArray = isArray && holdsReferences(*walker.file, field) &&
                  !hasHdf5Attribute(*walker.file, field, "MATLAB_class");
        variable.fields.push_back(link.name);
        variable.children.push_back(readMatlabHdf5(walker, field, name + "." + link.name, depth + 1));
    }
    return isArray ? structArrayVariable(*walker.file, std::move(variable)) : variable;
}

} // namespace

Variable readMatlabHdf5(Hdf5Walker& walker, hid_t object, const std::string& name, std::size_t depth)
{
    walker.visit(depth);
    const InputFile& file = *walker.file;
    const std::string matlabClass = firstText(hdf5TextsOfAttribute(file, object, "MATLAB_class"));
    if (hasHdf5Attribute(file, object, "MATLAB_empty"))
        return matlabClass == "char" ? textVariable() : skippedVariable("empty");
    if (hasHdf5Attribute(file, object, "MATLAB_sparse"))
        return skippedVariable("sparse");
    if (H5Iget_type(object) == H5I_GROUP &&
        (matlabClass.empty() || matlabClass == "struct" || isPlainObject(matlabClass)))
        return readMatlabStruct(walker, object, name, depth);
    if (holdsReferences(file, object))
        return readMatlabCell(walker, object, name, depth);

    if (H5Iget_type(object) == H5I_DATASET && hasHdf5Attribute(file, object, "MATLAB_object_decode"))
        return objectVariable(matlabClass, describeHdf5Dataset(walker.file, object, name, Hdf5Axes::Reversed,
                                                               walker.source.notes));

    const bool numeric = matlabClass.empty() || matlabClass == "double" || matlabClass == "single" ||
                         matlabClass.starts_with("int") || matlabClass.starts_with("uint");
    if (H5Iget_type(object) != H5I_DATASET || !(numeric || matlabClass == "char" || matlabClass == "logical"))
        return skippedVariable(matlabClass);
    Variable variable =
        describeHdf5Dataset(walker.file, object, name, Hdf5Axes::Reversed, walker.source.notes);
    return numeric ? variable : matlabClass == "logical" ? logicalVariable(variable) : textOfCodes(variable);
}

} // namespace pagefit
