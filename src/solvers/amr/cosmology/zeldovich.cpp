// A Gaussian field with a given power spectrum, in the approximation of Zel'dovich (1970). Each mode is drawn from its
// own wave numbers, so a finer base grid adds detail to the same universe. Each rank makes the whole field.
#include <algorithm>
#include <numbers>

#include "config/table.hpp"
#include "config/text.hpp"
#include "exec/for_each.hpp"
#include "linalg/fft/line_fft.hpp"
#include "solvers/amr/cosmology/lattices.hpp"

namespace flumen::amr {
namespace {

struct Modes {
    Int3 size;
    Real3 fundamental;            // 1/Mpc
    exec::FormulaView log_power;  // of ln k: the variance of a mode
    std::uint64_t seed;

    /// The overdensity and then the displacement, two at a time, as the real and the imaginary part of one field.
    FLUMEN_KERNEL Complex pair(std::int64_t index, int which) const {
        Int3 number{};
        Real3 k{};
        double shift = 0;  // of the phase, to the centres of the cells
        for (int axis = 0; axis < 3; index /= size[axis++]) {
            const int place = static_cast<int>(index % size[axis]);
            if (2 * place == size[axis]) return {};
            number[axis] = 2 * place < size[axis] ? place : place - size[axis];
            k[axis] = number[axis] * fundamental[axis];
            shift += std::numbers::pi * number[axis] / size[axis];
        }
        const double squared = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
        if (squared == 0) return {};
        const int sign = (number[2] != 0 ? number[2] : (number[1] != 0 ? number[1] : number[0])) > 0 ? 1 : -1;
        std::uint64_t hash = config::mix_bits(seed);
        for (const int part : number.items) hash = config::mix_bits(hash ^ static_cast<std::uint32_t>(sign * part));
        const double log_k = 0.5 * std::log(squared);
        const double size_squared = -std::exp(log_power(0, &log_k)) * std::log(0.5 - 0.5 * config::uniform_of(hash));
        const double phase = sign * std::numbers::pi * config::uniform_of(config::mix_bits(hash)) + shift;
        const Complex excess = std::sqrt(size_squared) * Complex{std::cos(phase), std::sin(phase)};
        const Complex shifted = (1 / squared) * times_i(excess);
        return which == 0 ? excess + times_i(k[0] * shifted) : k[1] * shifted + times_i(k[2] * shifted);
    }
};

void draw(const Modes& modes, int which, exec::Array<Complex>& field) {
    Complex* values = field.data();
    exec::for_each("zeldovich.modes", static_cast<std::int64_t>(field.size()),
                   [=] FLUMEN_DEVICE(std::int64_t index) { values[index] = modes.pair(index, which); });
}

void transform_lines(exec::Array<Complex>& field, int length, std::int64_t stride) {
    const linalg::LinePlan plan(length);
    const linalg::LineFft fft = plan.view();
    Complex* values = field.data();
    exec::for_each_tile("zeldovich.transform", static_cast<int>(field.size() / length),
                        {.scratch_doubles = 2 * fft.pitch}, [=] FLUMEN_DEVICE(const exec::Team& team) {
                            Complex* line = values + (team.tile % stride + team.tile / stride * stride * length);
                            auto* held = reinterpret_cast<Complex*>(team.scratch);
                            team.for_each(length, [&](int n) { held[fft.slot(n)] = line[n * stride]; });
                            team.barrier();
                            linalg::transform<linalg::Toward::values>(fft, held);
                            team.for_each(length, [&](int n) { line[n * stride] = held[fft.place(n)]; });
                        });
    exec::synchronize();
}

/// The columns k and P.
std::pair<std::vector<double>, std::vector<double>> read_spectrum(const config::Section& initial) {
    const auto [name, content] = initial.file("spectrum");
    const config::Table table(content, name, config::Table::Rows::curve, {{2, 2}});
    const auto& k = table.column_at(0);
    const auto& power = table.column_at(1);
    for (std::size_t n = 0; n < k.size(); ++n)
        if (!(k[n] > 0 && power[n] > 0))
            throw InputError("{}: k and P must be above zero, and not logarithms", table.place(n));
    return {k, power};
}

class Zeldovich : public LatticeState {
public:
    Zeldovich(config::Case& settings, const GasModel& model)
        : LatticeState(settings, model),
          seed_(static_cast<std::uint64_t>(settings.table("initial").integer("seed"))),
          start_place_(settings.table("time").place("start")) {
        const auto initial = settings.table("initial");
        auto [k, power] = read_spectrum(initial);

        const double h = cosmology().hubble / 100;
        double volume = 1;
        double lowest = exec::infinity;
        double highest = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const int cells = lattices_[0].size[axis] = geometry().roots[axis] * geometry().block();
            if (!linalg::LinePlan::can_transform(cells))
                settings.table("mesh").refuse("cells",
                                              "must be at most 16384, with no prime factor above 61, for zeldovich");
            fundamental_[axis] = 2 * std::numbers::pi / (cells * geometry().base_spacing[axis]);
            volume *= cells * geometry().base_spacing[axis] * h;
            lowest = std::min(lowest, fundamental_[axis] / h);
            highest = std::hypot(highest, (0.5 * cells - 1) * fundamental_[axis] / h);
        }
        if (k.front() > lowest || k.back() < highest)
            initial.refuse("spectrum",
                           fmt::format("covers k from {:.4g} to {:.4g} h/Mpc, and the base grid needs {:.4g} to {:.4g}",
                                       k.front(), k.back(), lowest, highest));
        const double growth = cosmology().growth(cosmology().start) / cosmology().growth(1);
        for (std::size_t n = 0; n < k.size(); ++n) {
            k[n] = std::log(k[n] * h);
            power[n] = std::log(power[n] * growth * growth / volume);
        }
        config::Formula log_power("k", {"k"}, {});
        log_power.look_up_in(k, power);
        log_power_.add(log_power);
    }

protected:
    const std::vector<Lattice>& lattices() const override { return lattices_; }

    std::vector<double> plane(int /*level*/, Quantity quantity, int axis, int z) const override {
        if (fields_.empty()) make_fields();
        const std::ptrdiff_t count = std::ptrdiff_t{lattices_[0].size[0]} * lattices_[0].size[1];
        const bool is_velocity = quantity == Quantity::velocity || quantity == Quantity::gas_velocity;
        const double factor = is_velocity ? velocity_per_displacement() : 1;
        const auto first = fields_[quantity == Quantity::overdensity ? 0 : 1 + axis].begin() + z * count;
        std::vector<double> values(first, first + count);
        for (double& value : values) value *= factor;
        return values;
    }

private:
    void make_fields() const {
        const Int3 size = lattices_[0].size;
        exec::Array<Complex> field(static_cast<std::size_t>(size[0]) * size[1] * size[2]);
        for (int which = 0; which < 2; ++which) {
            draw({size, fundamental_, log_power_.view(), seed_}, which, field);
            std::int64_t stride = 1;
            for (int axis = 0; axis < 3; stride *= size[axis++]) transform_lines(field, size[axis], stride);
            const auto values = field.download();
            for (const auto part : {&Complex::re, &Complex::im}) {
                auto& kept = fields_.emplace_back(values.size());
                std::ranges::transform(values, kept.begin(),
                                       [&](const Complex& value) { return static_cast<float>(value.*part); });
            }
        }
        if (const double least = std::ranges::min(fields_[0]); least <= -1)
            throw InputError("{} is too late for linear theory: the overdensity falls to {:.3g}", start_place_, least);
    }

    std::uint64_t seed_;
    std::string start_place_;
    std::vector<Lattice> lattices_{Lattice{}};
    Real3 fundamental_{};
    exec::FormulaSet log_power_;
    mutable std::vector<std::vector<float>> fields_;
};

const InitialStates::Entry<Zeldovich> zeldovich{
    "zeldovich",
    {{.path = "initial.spectrum",
      .type = config::Type::file,
      .help = "zeldovich: two columns, k in h/Mpc and the linear power at a = 1 in (Mpc/h)^3.",
      .fixed = true},
     {.path = "initial.seed",
      .type = config::Type::integer,
      .help = "zeldovich: of the random field.",
      .fallback = "1",
      .fixed = true}}};

}  // namespace
}  // namespace flumen::amr
