// The rates of each step of an element's ladder of charges, for kernels.
#pragma once

#include <optional>

#include "atomic/adf11.hpp"
#include "atomic/hydrogen.hpp"
#include "config/section.hpp"

namespace flumen::atomic {

/// A file replaces the built-in fit of its kind.
struct Ladder {
    const Element* element = nullptr;
    double residence = 0;  // for the built-in cooling curve, by which every charge then radiates
    std::optional<Adf11> ionisation{};
    std::optional<Adf11> recombination{};
    std::optional<Adf11> line_radiation{};  // these two come together
    std::optional<Adf11> recombination_radiation{};

    /// Those of its files and its cooling curve, in the table of this name.
    static std::vector<config::Key> keys(const std::string& table);
    static Ladder read(const Element& element, const config::Section& keys);

    ElectronRates at(int step, double temperature, double density) const;
    bool has_files() const { return ionisation || recombination || line_radiation; }
    /// Whether no file's rates are clamped there.
    bool covers(double temperature, double density) const;
    /// Appends each step's table.
    void tabulate(std::vector<double>& table) const;
};

struct LadderRates {
    static constexpr int temperatures = 512;
    static constexpr int densities = 33;

    const double* table = nullptr;

    /// Steps count on through all the ladders of the table.
    FLUMEN_INLINE ElectronRates at(int step, double temperature, double density) const {
        return look_up<temperatures, densities>(table + step * (4 * temperatures * densities), temperature, density);
    }
};

}  // namespace flumen::atomic
