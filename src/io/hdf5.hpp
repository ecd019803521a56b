// Parallel HDF5 files. Every call on a file that is being written is collective.
#pragma once

#include <cstdint>
#include <future>
#include <span>
#include <string>

#include "comm/communicator.hpp"
#include "io/box.hpp"
#include "io/compression.hpp"
#include "io/files.hpp"
#include "io/scratch.hpp"

namespace flumen::io {

class Hdf5File {
public:
    Hdf5File(fs::path path, const comm::Communicator& ranks);
    ~Hdf5File();
    Hdf5File(const Hdf5File&) = delete;
    Hdf5File& operator=(const Hdf5File&) = delete;

    void add_group(const std::string& path);
    /// Of double, int or bytes. `box` is whole rows.
    template <class T>
    void write(const std::string& path, const Box& box, const T* values, Storage storage = {});
    /// All ranks pass the same text.
    void write_text(const std::string& path, const std::string& text);

    /// Stored as ASCII of fixed length.
    void set_attribute(const std::string& object, const std::string& name, const std::string& text);
    template <class T>
    void set_attribute(const std::string& object, const std::string& name, std::span<const T> values);

    void close();
    const comm::Communicator& ranks() const { return ranks_; }

    /// Needs no MPI.
    static std::string read_text(const fs::path& file, const std::string& path);

private:
    std::int64_t checked(std::int64_t status) const;
    template <class Stored>
    void write_rounded(const std::string& path, const Box& box, const double* values, Storage storage);
    template <class T>
    void write_exactly(const std::string& path, const Box& box, const T* values, bool compressed);
    template <class T>
    void write_chunks(std::int64_t dataset, const Box& box, const T* values, std::size_t chunk_rows);
    void start_flushing();

    fs::path path_;
    comm::Communicator ranks_;
    std::int64_t file_ = -1;
    Scratch rounded_;
    std::future<void> flushing_;
};

/// Collective, before HDF5 opens a new file: its own opening hangs if it fails on only some ranks.
void create_together(const fs::path& path, const comm::Communicator& ranks);

std::string hdf5_version();

}  // namespace flumen::io
