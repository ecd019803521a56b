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

    virtual double longest_step() const { return HUGE_VAL; }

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
    /// Turbines that another run had too, by name, go on from its filters and controllers.
    virtual void inherit(const io::CheckpointReader& checkpoint) = 0;

protected:
    std::vector<std::string> names_;
    std::vector<Reach> reaches_;
};

template <class T>
inline constexpr std::size_t doubles_in = sizeof(T) / alignof(double);

/// For structures of doubles that every rank holds alike.
template <class T>
void save_shared(io::CheckpointWriter& checkpoint, const std::string& name, const exec::Array<T>& array, bool is_root) {
    const auto items = array.download();
    checkpoint.write(name, "", io::Box::rows(items.size(), 0, is_root ? items.size() : 0, doubles_in<T>),
                     reinterpret_cast<const double*>(items.data()));
}

template <class T>
void load_shared(const io::CheckpointReader& checkpoint, const std::string& name, exec::Array<T>& array) {
    std::vector<T> items(array.size());
    checkpoint.read(name, io::Box::rows(items.size(), 0, items.size(), doubles_in<T>),
                    reinterpret_cast<double*>(items.data()));
    array.upload(items);
}

/// Saves the turbines' states, and which row is whose.
template <class State>
void save_states(io::CheckpointWriter& checkpoint, const std::string& kind, const std::vector<std::string>& names,
                 const exec::Array<State>& states, bool is_root) {
    for (std::size_t n = 0; n < names.size(); ++n)
        checkpoint.manifest().numbers[kind + "." + names[n]] = static_cast<double>(n);
    save_shared(checkpoint, kind, states, is_root);
}

/// Calls `take(turbine, its state, its saved state)` for each turbine that the checkpoint has.
template <class State, class Take>
void inherit_states(const io::CheckpointReader& checkpoint, const std::string& kind,
                    const std::vector<std::string>& names, exec::Array<State>& states, const Take& take) {
    auto own = states.download();
    for (std::size_t n = 0; n < names.size(); ++n) {
        const auto row = checkpoint.manifest().numbers.find(kind + "." + names[n]);
        if (row == checkpoint.manifest().numbers.end()) continue;
        State saved{};
        checkpoint.read(kind, io::Box::rows(0, static_cast<std::size_t>(row->second), 1, doubles_in<State>),
                        reinterpret_cast<double*>(&saved));
        take(n, own[n], saved);
    }
    states.upload(own);
}

}  // namespace flumen::les
