// HDF5 files for one process, without MPI.
#pragma once

#include <map>

#include "analysis/data.hpp"

namespace flumen::analysis {

using Shape = std::vector<std::int64_t>;

/// Owns any kind of HDF5 identifier.
class Hdf5Handle {
public:
    explicit Hdf5Handle(std::int64_t id) : id_(id) {}
    Hdf5Handle(const Hdf5Handle&) = delete;
    Hdf5Handle& operator=(const Hdf5Handle&) = delete;
    ~Hdf5Handle();
    operator std::int64_t() const { return id_; }

private:
    std::int64_t id_;
};

/// Numbers of any type are read as doubles. What is absent or damaged gives an InputError.
class Hdf5Reader {
public:
    explicit Hdf5Reader(fs::path path);

    const fs::path& path() const { return path_; }
    bool has(const std::string& object) const;
    Shape shape(const std::string& name) const;
    /// A box of the dataset. Dimensions beyond those given are read whole.
    Values read(const std::string& name, Shape start = {}, Shape count = {}) const;
    std::string text(const std::string& name) const;
    Values attribute(const std::string& object, const std::string& name) const;
    /// Empty if it is absent.
    std::string text_attribute(const std::string& object, const std::string& name) const;
    [[noreturn]] void damaged(const std::string& object) const;

private:
    std::int64_t dataset(const std::string& name) const;

    fs::path path_;
    Hdf5Handle file_;
    mutable std::map<std::string, Hdf5Handle> datasets_;  // kept open, with their last inflated chunks
};

class Hdf5Writer {
public:
    explicit Hdf5Writer(fs::path path);

    bool has(const std::string& name) const;
    /// Lengthens a dataset along its first dimension, and creates it at the first call.
    void append(const Quantity& quantity, const Shape& shape, const Values& values);
    void set_attribute(const std::string& object, const std::string& name, const std::string& text);
    void set_attribute(const std::string& object, const std::string& name, double number);
    void flush();

private:
    std::int64_t checked(std::int64_t status) const;
    void set_attribute(const std::string& object, const std::string& name, std::int64_t type, const void* value);

    fs::path path_;
    Hdf5Handle file_;
};

}  // namespace flumen::analysis
