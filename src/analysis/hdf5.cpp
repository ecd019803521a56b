#include "analysis/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <numeric>

#include "config/error.hpp"

namespace flumen::analysis {
namespace {

using Handle = Hdf5Handle;
using Sizes = std::vector<hsize_t>;

/// While one lives, HDF5 prints no errors. Another user of the library, such as h5py, then gets its own setting back.
class Quiet {
public:
    Quiet() {
        H5Eget_auto2(H5E_DEFAULT, &printer_, &argument_);
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }
    Quiet(const Quiet&) = delete;
    Quiet& operator=(const Quiet&) = delete;
    ~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, argument_); }

private:
    H5E_auto2_t printer_ = nullptr;
    void* argument_ = nullptr;
};

Sizes sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

hsize_t product(const Sizes& factors) {
    return std::accumulate(factors.begin(), factors.end(), hsize_t{1}, std::multiplies());
}

Sizes extent(hid_t space) {
    Sizes all(std::max(H5Sget_simple_extent_ndims(space), 0));
    H5Sget_simple_extent_dims(space, all.data(), nullptr);
    return all;
}

/// Selects a box of `space`, and returns a space of that size.
hid_t select(hid_t space, const Sizes& start, const Sizes& count) {
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
    return H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr);
}

hid_t open_file(const fs::path& path) {
    const Quiet quiet;
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_cache(access, 0, 521, 4 << 20, 0.75);
    H5Pset_sieve_buf_size(access, 0);  // it would read 64 kB for each block
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
    if (file < 0) throw InputError("{}: not a run or a whole VTKHDF snapshot of Flumen's", path.string());
    return file;
}

hid_t create_file(const fs::path& path) {
    const Quiet quiet;
    return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
}

bool exists(hid_t file, const std::string& object) {
    const Quiet quiet;
    return H5Lexists(file, object.c_str(), H5P_DEFAULT) > 0;
}

/// Of fixed length, as Flumen writes them. Empty for anything else.
template <class Read>
std::string read_text(hid_t type, hid_t space, Read read) {
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 || product(extent(space)) != 1) return "";
    std::string text(H5Tget_size(type), '\0');
    return read(text.data()) < 0 ? "" : text.substr(0, text.find('\0'));
}

}  // namespace

Hdf5Handle::~Hdf5Handle() {
    const Quiet quiet;
    if (id_ >= 0) H5Idec_ref(id_);
}

Hdf5Reader::Hdf5Reader(fs::path path) : path_(std::move(path)), file_(open_file(path_)) {}

void Hdf5Reader::damaged(const std::string& object) const {
    throw InputError("{}: not a whole snapshot of Flumen's: {} is missing or damaged", path_.string(), object);
}

bool Hdf5Reader::has(const std::string& object) const { return exists(file_, object); }

std::int64_t Hdf5Reader::dataset(const std::string& name) const {
    if (!datasets_.contains(name)) {
        const Quiet quiet;
        datasets_.try_emplace(name, H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
    }
    if (datasets_.at(name) < 0) damaged(name);
    return datasets_.at(name);
}

Shape Hdf5Reader::shape(const std::string& name) const {
    const Sizes all = extent(Handle(H5Dget_space(dataset(name))));
    if (all.empty()) damaged(name);
    return {all.begin(), all.end()};
}

Values Hdf5Reader::read(const std::string& name, Shape start, Shape count) const {
    const Quiet quiet;
    const Shape whole = shape(name);
    if (count.size() > whole.size()) damaged(name);
    start.resize(whole.size());
    count.insert(count.end(), whole.begin() + std::ssize(count), whole.end());
    Values values(product(sizes(count)));
    const Handle space(H5Dget_space(dataset(name)));
    const Handle part(select(space, sizes(start), sizes(count)));
    if (!values.empty() && H5Dread(dataset(name), H5T_NATIVE_DOUBLE, part, space, H5P_DEFAULT, values.data()) < 0)
        damaged(name);
    return values;
}

std::string Hdf5Reader::text(const std::string& name) const {
    const Quiet quiet;
    const hid_t data = dataset(name);
    const Handle type(H5Dget_type(data));
    return read_text(type, Handle(H5Dget_space(data)),
                     [&](char* text) { return H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text); });
}

Values Hdf5Reader::attribute(const std::string& object, const std::string& name) const {
    const Quiet quiet;
    const Handle attribute(H5Aopen_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    Values values(product(extent(Handle(H5Aget_space(attribute)))));
    if (H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0) damaged(object + "/" + name);
    return values;
}

std::string Hdf5Reader::text_attribute(const std::string& object, const std::string& name) const {
    const Quiet quiet;
    const Handle attribute(H5Aopen_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    return read_text(type, Handle(H5Aget_space(attribute)), [&](char* text) { return H5Aread(attribute, type, text); });
}

Hdf5Writer::Hdf5Writer(fs::path path) : path_(std::move(path)), file_(create_file(path_)) { checked(file_); }

std::int64_t Hdf5Writer::checked(std::int64_t status) const {
    if (status < 0) throw RunError("{}: cannot be written: {}", path_.string(), std::generic_category().message(errno));
    return status;
}

bool Hdf5Writer::has(const std::string& name) const { return exists(file_, name); }

void Hdf5Writer::append(const Quantity& quantity, const Shape& shape, const Values& values) {
    const Quiet quiet;
    const char* name = quantity.name.c_str();
    const Sizes count = sizes(shape);
    const int rank = static_cast<int>(count.size());
    if (!has(quantity.name)) {
        Sizes empty = count;
        Sizes limit = count;
        Sizes chunk = count;
        empty[0] = 0;
        limit[0] = H5S_UNLIMITED;
        for (hsize_t& edge : chunk) edge = std::clamp<hsize_t>(edge, 1, hsize_t{1} << 15 / rank);
        const Handle layout(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_chunk(layout, rank, chunk.data());
        checked(Handle(H5Dcreate2(file_, name, H5T_NATIVE_DOUBLE,
                                  Handle(H5Screate_simple(rank, empty.data(), limit.data())), H5P_DEFAULT, layout,
                                  H5P_DEFAULT)));
        set_attribute(quantity.name, "unit", quantity.unit);
    }
    const Handle dataset(checked(H5Dopen2(file_, name, H5P_DEFAULT)));
    Sizes whole = extent(Handle(H5Dget_space(dataset)));
    Sizes start(count.size());
    start[0] = std::exchange(whole[0], whole[0] + count[0]);
    checked(H5Dset_extent(dataset, whole.data()));
    const Handle space(H5Dget_space(dataset));
    checked(
        H5Dwrite(dataset, H5T_NATIVE_DOUBLE, Handle(select(space, start, count)), space, H5P_DEFAULT, values.data()));
    checked(H5Dflush(dataset));
}

void Hdf5Writer::set_attribute(const std::string& object, const std::string& name, std::int64_t type,
                               const void* value) {
    const Quiet quiet;
    const Handle attribute(H5Acreate_by_name(file_, object.c_str(), name.c_str(), type, Handle(H5Screate(H5S_SCALAR)),
                                             H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, value));
}

void Hdf5Writer::set_attribute(const std::string& object, const std::string& name, const std::string& text) {
    const Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, text.size() + 1);
    set_attribute(object, name, type, text.c_str());
}

void Hdf5Writer::set_attribute(const std::string& object, const std::string& name, double number) {
    set_attribute(object, name, H5T_NATIVE_DOUBLE, &number);
}

void Hdf5Writer::flush() {
    const Quiet quiet;
    checked(H5Fflush(file_, H5F_SCOPE_LOCAL));
}

}  // namespace flumen::analysis
