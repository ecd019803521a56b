#include "io/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <vector>

#include "config/error.hpp"
#include "io/workers.hpp"

namespace flumen::io {
namespace {

/// Small enough that a slice inflates little more than it needs.
constexpr std::size_t chunk_values = 1 << 15;

/// Owns any kind of HDF5 identifier.
struct Handle {
    explicit Handle(hid_t handle) : id(handle) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        if (id >= 0) H5Idec_ref(id);
    }
    operator hid_t() const { return id; }

    hid_t id;
};

template <class T>
hid_t native_type() {
    if (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
    if (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
    return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT;
}

std::vector<hsize_t> sizes(const std::vector<std::size_t>& values) { return {values.begin(), values.end()}; }

hid_t space_of(const std::vector<std::size_t>& shape) {
    return H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr);
}

hid_t text_type(const std::string& text) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, std::max<std::size_t>(1, text.size()));
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    return type;
}

/// We report errors ourselves, and close our own files: at exit the library would retry one that failed.
void start_library() {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

std::string innermost_error() {
    std::string text;
    const auto note = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
        if (depth == 0) *static_cast<std::string*>(out) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &text);
    return text;
}

}  // namespace

void create_together(const fs::path& path, const comm::Communicator& ranks) {
    ranks.together([&] { append_to_file(path, ""); });
}

Hdf5File::Hdf5File(fs::path path, const comm::Communicator& ranks) : path_(std::move(path)), ranks_(ranks) {
    start_library();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    if (ranks_.size() > 1) {
        create_together(path_, ranks_);
        H5Pset_fapl_mpio(access, ranks_.handle(), MPI_INFO_NULL);
        H5Pset_coll_metadata_write(access, true);
    }
    file_ = checked(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

// A file that failed is left open: closing it is collective, and the other ranks may never come.
Hdf5File::~Hdf5File() = default;

void Hdf5File::close() {
    checked(H5Fclose(file_));
    if (flushing_.valid()) flushing_.get();
}

std::int64_t Hdf5File::checked(std::int64_t status) const {
    if (status < 0) throw RunError("{}: cannot be written: {}", path_.string(), innermost_error());
    return status;
}

void Hdf5File::add_group(const std::string& path) {
    checked(H5Gclose(checked(H5Gcreate2(file_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT))));
}

template <class T>
void Hdf5File::write(const std::string& path, const Box& box, const T* values, Storage storage) {
    if constexpr (std::is_same_v<T, double>) {
        if (storage.single_precision) return write_rounded<float>(path, box, values, storage);
        if (storage.tolerance > 0) return write_rounded<double>(path, box, values, storage);
    }
    write_exactly(path, box, values, storage.compressed);
}

template <class Stored>
void Hdf5File::write_rounded(const std::string& path, const Box& box, const double* values, Storage storage) {
    auto* rounded = rounded_.room_for<Stored>(box.size());
    in_parallel(box.size(), 8 * chunk_values, [&](std::size_t first, std::size_t end) {
        if (!round_values({values + first, values + end}, storage.tolerance, rounded + first))
            throw RunError("{} goes beyond single precision; set output.precision = \"double\"",
                           fs::path(path).filename().string());
    });
    write_exactly(path, box, rounded, storage.compressed);
}

template <class T>
void Hdf5File::write_exactly(const std::string& path, const Box& box, const T* values, bool compressed) {
    const Handle layout(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
    auto chunk = sizes(box.shape);
    const hsize_t row = std::reduce(chunk.begin() + 1, chunk.end(), hsize_t{1}, std::multiplies());
    compressed = compressed && chunk[0] * row > 256;  // the index of the chunks would outweigh the gain
    if (compressed) {
        chunk[0] = std::clamp<hsize_t>(chunk_values / row, 1, chunk[0]);
        H5Pset_chunk(layout, static_cast<int>(chunk.size()), chunk.data());
        H5Pset_shuffle(layout);
        H5Pset_deflate(layout, 1);
    }
    const Handle whole(space_of(box.shape));
    const Handle part(space_of(box.count));
    const hid_t dataset =
        checked(H5Dcreate2(file_, path.c_str(), native_type<T>(), whole, H5P_DEFAULT, layout, H5P_DEFAULT));
    H5Sselect_hyperslab(whole, H5S_SELECT_SET, sizes(box.start).data(), nullptr, sizes(box.count).data(), nullptr);
    // Each rank's part is one stretch of the file, which it can write alone unless a filter is on.
    const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
    const bool collective = compressed && ranks_.size() > 1;
    if (collective) H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    const T nothing{};
    if (compressed && !collective)
        write_chunks(dataset, box, values, chunk[0]);
    else if (collective || !box.is_empty())
        checked(H5Dwrite(dataset, native_type<T>(), part, whole, transfer, box.is_empty() ? &nothing : values));
    checked(H5Dclose(dataset));
    if (ranks_.size() == 1 && box.size() > 128 * chunk_values) start_flushing();
}

/// HDF5 would deflate them in one thread. It takes ready chunks only into a file that one rank writes.
template <class T>
void Hdf5File::write_chunks(std::int64_t dataset, const Box& box, const T* values, std::size_t chunk_rows) {
    const std::size_t capacity = box.size() / box.shape[0] * chunk_rows;
    std::vector<std::vector<unsigned char>> chunks((box.size() + capacity - 1) / capacity);
    in_parallel(box.size(), capacity, [&](std::size_t first, std::size_t end) {
        chunks[first / capacity] = deflated_chunk<T>({values + first, values + end}, capacity);
    });
    std::vector<hsize_t> corner(box.shape.size());
    for (const auto& chunk : chunks) {
        checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corner.data(), chunk.size(), chunk.data()));
        corner[0] += chunk_rows;
    }
}

/// So that the disk works while the next dataset is prepared.
void Hdf5File::start_flushing() {
    if (flushing_.valid()) {
        if (flushing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
        flushing_.get();
    }
    flushing_ = std::async(std::launch::async, flush_to_disk, path_);
}

void Hdf5File::write_text(const std::string& path, const std::string& text) {
    const Handle type(text_type(text));
    H5Tset_cset(type, H5T_CSET_UTF8);
    const hid_t dataset = checked(
        H5Dcreate2(file_, path.c_str(), type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (ranks_.is_root()) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
    checked(H5Dclose(dataset));
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, const std::string& text) {
    const Handle type(text_type(text));
    const Handle attribute(
        checked(H5Acreate_by_name(file_, object.c_str(), name.c_str(), type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT,
                                  H5P_DEFAULT, H5P_DEFAULT)));
    checked(H5Awrite(attribute, type, text.c_str()));
}

template <class T>
void Hdf5File::set_attribute(const std::string& object, const std::string& name, std::span<const T> values) {
    const Handle space(values.size() == 1 ? H5Screate(H5S_SCALAR) : space_of({values.size()}));
    const Handle attribute(checked(H5Acreate_by_name(file_, object.c_str(), name.c_str(), native_type<T>(), space,
                                                     H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
    checked(H5Awrite(attribute, native_type<T>(), values.data()));
}

std::string Hdf5File::read_text(const fs::path& file, const std::string& path) {
    start_library();
    const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    const Handle dataset(H5Dopen2(opened, path.c_str(), H5P_DEFAULT));
    const Handle type(H5Dget_type(dataset));
    const bool is_text = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
                         H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))) == 1;
    std::string text(is_text ? H5Tget_size(type) : 0, '\0');
    if (!is_text || H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()) < 0)
        throw InputError("{}: not a run, a checkpoint or a whole snapshot of Flumen's", file.string());
    return text;
}

template void Hdf5File::write(const std::string&, const Box&, const double*, Storage);
template void Hdf5File::write(const std::string&, const Box&, const int*, Storage);
template void Hdf5File::write(const std::string&, const Box&, const std::uint8_t*, Storage);
template void Hdf5File::set_attribute(const std::string&, const std::string&, std::span<const double>);
template void Hdf5File::set_attribute(const std::string&, const std::string&, std::span<const int>);

std::string hdf5_version() { return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE); }

}  // namespace flumen::io
