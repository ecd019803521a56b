// A checkpoint is a folder: global arrays in BP5 or HDF5, and a manifest with each file's checksum.
#pragma once

#include <memory>
#include <string>

#include "comm/communicator.hpp"
#include "io/box.hpp"
#include "io/manifest.hpp"

namespace flumen::io {

class ArrayFile;

struct CheckpointLayout {
    bool hdf5 = false;
    // Of BP5. Zero or empty leaves the choice to the library.
    int aggregators = 0;
    int subfiles = 0;
    std::string aggregation{};
};

/// Every call is collective. Arrays are of double or int.
class CheckpointWriter {
public:
    CheckpointWriter(fs::path checkpoint, const comm::Communicator& ranks, const CheckpointLayout& layout = {});
    ~CheckpointWriter();

    Manifest& manifest() { return manifest_; }

    /// `values` may be reused as soon as this returns. Further calls with the same name add blocks to the array.
    template <class T>
    void write(const std::string& name, const std::string& unit, const Box& box, const T* values);

    /// The checkpoint appears under its name only when all of it is on the disk.
    void commit();

private:
    fs::path path_;
    comm::Communicator ranks_;
    Manifest manifest_;
    std::unique_ptr<ArrayFile> file_;
};

class CheckpointReader {
public:
    /// Collective. Checks every file first, and throws DamagedCheckpoint on all ranks if one fails.
    CheckpointReader(fs::path checkpoint, const comm::Communicator& ranks);
    ~CheckpointReader();

    const fs::path& path() const { return path_; }
    const Manifest& manifest() const { return manifest_; }
    double number(const std::string& name) const { return manifest_.numbers.at(name); }
    bool has(const std::string& name) const;

    /// Not collective. `box.shape` is not needed.
    template <class T>
    void read(const std::string& name, const Box& box, T* values) const;

private:
    fs::path path_;
    Manifest manifest_;
    std::unique_ptr<ArrayFile> file_;
};

std::string adios2_version();

}  // namespace flumen::io
