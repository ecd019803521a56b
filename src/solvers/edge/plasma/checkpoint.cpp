// The plasma's part of a checkpoint: the states that the next step reads, and the last step's balances.
#include <string>
#include <vector>

#include "solvers/edge/plasma/balance.hpp"
#include "solvers/edge/plasma/plasma.hpp"

namespace flumen::edge {
namespace {

std::string stored_name(const std::string& field, std::size_t age) {
    return age == 0 ? field : fmt::format("{}.{}", field, age);
}

}  // namespace

void Plasma::save(io::CheckpointWriter& checkpoint) {
    auto& numbers = checkpoint.manifest().numbers;
    numbers["next_step"] = next_step_;
    numbers["retries"] = retries_;
    numbers["longest_step"] = longest_step_;
    numbers["short_steps"] = short_steps_;
    if (model_.physics.kinetic) numbers["steps_taken"] = static_cast<double>(steps_taken_);
    for (const Atoms& atoms : atoms_)
        if (atoms.kinetic) atoms.kinetic->save(checkpoint, atoms.species.name_of(0) + "_profile");
    for (std::size_t n = 0; n < steps_.size(); ++n) numbers[stored_name("step", n + 1)] = steps_[n];
    for (std::size_t n = 0; const auto& name : balance_names(model_)) numbers[name] = balance()[n++];
    std::vector<double> values(grid_.layout().size());
    for (std::size_t age = 0; age <= steps_.size(); ++age)
        for (const auto& [which, info] : model_.stored_fields()) {
            exec::download(values.data(), &states_[age].view()(which, 0), values.size() * sizeof(double));
            grid_.save(checkpoint, stored_name(info.name, age), info.unit, grid_.mesh().planes, values);
        }
}

void Plasma::resume(const io::CheckpointReader& checkpoint) {
    for (int age = 1; age < model_.order && checkpoint.manifest().numbers.contains(stored_name("step", age)); ++age)
        steps_.push_back(checkpoint.number(stored_name("step", age)));
    for (std::size_t age = 0; age <= steps_.size(); ++age)
        for (const auto& [which, info] : model_.stored_fields()) {
            const auto values = grid_.load(checkpoint, stored_name(info.name, age), grid_.mesh().planes);
            exec::upload(&states_[age].view()(which, 0), values.data(), values.size() * sizeof(double));
        }
    look_at_present(checkpoint.manifest().time);
    next_step_ = checkpoint.number("next_step");
    retries_ = checkpoint.number("retries");
    longest_step_ = checkpoint.number("longest_step");
    short_steps_ = static_cast<int>(checkpoint.number("short_steps"));
    if (model_.physics.kinetic) steps_taken_ = static_cast<std::int64_t>(checkpoint.number("steps_taken"));
    for (Atoms& atoms : atoms_)
        if (atoms.kinetic) atoms.kinetic->resume(checkpoint, atoms.species.name_of(0) + "_profile");
    for (const auto& name : balance_names(model_)) balance_.push_back(checkpoint.number(name));
}

}  // namespace flumen::edge
