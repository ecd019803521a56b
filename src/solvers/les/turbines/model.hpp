// One kind of turbine: all those of a case that are disks, or all that are lines.
#pragma once

#include "solvers/les/flow.hpp"
#include "solvers/les/turbines/placement.hpp"

namespace flumen::les {

class TurbineModel {
public:
    virtual ~TurbineModel() = default;

    const std::vector<std::string>& names() const { return names_; }
    const std::vector<Reach>& reaches() const { return reaches_; }
    /// Each turbine's columns in the series.
    virtual std::vector<std::string> reading_names() const = 0;

    /// The calls from here on are collective.
    virtual void start(const comm::Communicator& ranks) = 0;
    /// Reads the velocity, moves the turbines, finds their forces, and writes each one's power, in W, to the device.
    virtual void respond(const Step& step, const RotorZone& zone, double* powers) = 0;
    virtual void add_forces(const RotorZone& zone) const = 0;

    /// Turbine by turbine.
    virtual std::vector<double> readings() const = 0;
    virtual void add_tables(std::map<std::string, std::string>&) const {}
    virtual void save(io::CheckpointWriter& checkpoint, bool is_root) const = 0;
    virtual void load(const io::CheckpointReader& checkpoint) = 0;

protected:
    std::vector<std::string> names_;
    std::vector<Reach> reaches_;
};

/// For structures of doubles that every rank holds alike.
template <class T>
void save_shared(io::CheckpointWriter& checkpoint, const std::string& name, const exec::Array<T>& array, bool is_root) {
    const auto items = array.download();
    checkpoint.write(name, "", io::Box::rows(items.size(), 0, is_root ? items.size() : 0, sizeof(T) / sizeof(double)),
                     reinterpret_cast<const double*>(items.data()));
}

template <class T>
void load_shared(const io::CheckpointReader& checkpoint, const std::string& name, exec::Array<T>& array) {
    std::vector<T> items(array.size());
    checkpoint.read(name, io::Box::rows(items.size(), 0, items.size(), sizeof(T) / sizeof(double)),
                    reinterpret_cast<double*>(items.data()));
    array.upload(items);
}

}  // namespace flumen::les
