// Parallel HDF5 files. Every call on a file that is being written is collective.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "comm/communicator.hpp"
#include "io/box.hpp"
#include "io/files.hpp"

namespace flumen::io {

struct Storage {
    bool single_precision = false;
    bool compressed = false;  // shuffle and deflate, which lose nothing
};

class Hdf5File {
public:
    Hdf5File(fs::path path, const comm::Communicator& ranks);
    ~Hdf5File();
    Hdf5File(const Hdf5File&) = delete;
    Hdf5File& operator=(const Hdf5File&) = delete;

    void add_group(const std::string& path);
    /// Of double, int or bytes.
    template <class T>
    void write(const std::string& path, const Box& box, const T* values, Storage storage = {});
    /// All ranks pass the same text.
    void write_text(const std::string& path, const std::string& text);

    /// Stored as ASCII of fixed length.
    void set_attribute(const std::string& object, const std::string& name, const std::string& text);
    template <class T>
    void set_attribute(const std::string& object, const std::string& name, std::span<const T> values);

    void close();
    /// Closes a file that was opened as `partial(path)`, and renames it once all of it is on the disk.
    void commit(const fs::path& path);

    /// Needs no MPI.
    static std::string read_text(const fs::path& file, const std::string& path);

private:
    std::int64_t checked(std::int64_t status) const;

    fs::path path_;
    comm::Communicator ranks_;
    std::int64_t file_ = -1;
};

std::string hdf5_version();

}  // namespace flumen::io
