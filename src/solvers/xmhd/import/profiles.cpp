// The equilibrium: a G-EQDSK file or a cylinder, with the profile files beside C1input.
#include <algorithm>

#include "config/text.hpp"
#include "solvers/xmhd/import/conversion.hpp"
#include "tokamak/equilibrium.hpp"

namespace flumen::xmhd {
namespace {

using Function = std::function<double(double)>;

/// Cubics through the rows of a file, and constant beyond them.
class ProfileFile {
public:
    ProfileFile(const std::filesystem::path& file, double factor) : factor_(factor) {
        const Table table(config::read_text(file), file.string(), Table::Rows::rising, {{2}});
        for (std::size_t n = 0; n < table.column_at(0).size(); ++n)
            rows_.push_back({table.column_at(0)[n], table.column_at(1)[n]});
        if (rows_.size() < 2 || end() <= 0)
            throw InputError("{}: needs two rows or more, and a first column that ends above 0", file.string());
    }

    double end() const { return rows_.back()[0]; }

    double operator()(double at) const {
        at = std::clamp(at, rows_[0][0], end());
        const auto last = std::ssize(rows_) - 1;
        const auto n =
            std::min(std::ranges::upper_bound(rows_, at, {}, [](auto& row) { return row[0]; }) - rows_.begin(), last) -
            1;
        const double step = rows_[n + 1][0] - rows_[n][0];
        const double rise = rows_[n + 1][1] - rows_[n][1];
        const auto slope = [&](std::ptrdiff_t row) {
            const auto& before = rows_[std::max<std::ptrdiff_t>(row - 1, 0)];
            const auto& after = rows_[std::min(row + 1, last)];
            const double across = step * (after[1] - before[1]) / (after[0] - before[0]);
            return std::clamp(across, std::min(0.0, 3 * rise), std::max(0.0, 3 * rise));  // so it does not overshoot
        };
        const double s = (at - rows_[n][0]) / step;
        return factor_ *
               (rows_[n][1] + s * rise + s * (1 - s) * ((1 - s) * (slope(n) - rise) - s * (slope(n + 1) - rise)));
    }

private:
    std::vector<std::array<double, 2>> rows_;
    double factor_;
};

std::optional<ProfileFile> read_profile(Conversion& to, const std::string& key, const std::string& name,
                                        double factor) {
    if (to.choice(key, {0, 1}) == 0) return {};
    return ProfileFile(to.folder / ("profile_" + name), factor);
}

/// A field of the case, as a table of `value` against `of`, from 0 to `end`.
void tabulate(Conversion& to, const std::string& key, const std::string& from, const std::string& of, double end,
              const Function& value) {
    const int steps = static_cast<int>(std::ceil(1000 * std::clamp(end, 0.5, 10.0)));
    std::string table = fmt::format("{},{}\n", of == "psi_n" ? of : "r", key);
    for (int n = 0; n <= steps; ++n) table += fmt::format("{:.10g},{}\n", end * n / steps, value(end * n / steps));
    to.set(key, fmt::format("{{ file = {}, of = \"{}\" }}", to.add_file(key + ".csv", table), of), from);
}

void convert_cylinder(Conversion& to) {
    Namelist& input = to.input;
    const std::string radius =
        fmt::format("sqrt((x - {})^2 + (z - {})^2)", input.number("xmag", 1), input.number("zmag"));
    const auto convert = [&](const char* key, const char* name, double factor, const char* otherwise, double fallback,
                             double offset) {
        const std::string from = std::string("iread_") + name;
        if (const auto profile = read_profile(to, from, name, factor))
            tabulate(to, key, from, radius, profile->end(), [&](double r) { return (*profile)(r) + offset; });
        else
            to.carry(key, otherwise, 1, fallback);
    };
    convert("toroidal_field", "f", 1 / to.field_unit, "bzero", 1, 0);
    convert("pressure", "p", si::mu_0 / (to.field_unit * to.field_unit), "p0", 0.01, input.number("pedge"));
    convert("density", "ne", 1 / to.units.density, "den0", 1, 0);
    convert("rotation", "omega", 1e3 * to.seconds() * input.number("rzero", 1), "vzero", 0, 0);
    const auto current = read_profile(to, "iread_j", "j", si::mu_0 * to.length_unit / to.field_unit);
    if (!current) return;
    // (r ψ′)′ = -r J, in steps that the table's rows take one after another.
    double reached = 0;
    double enclosed = 0;
    double psi = 0;
    tabulate(to, "psi", "iread_j", radius, 10 * current->end(), [&](double r) {
        const double step = (r - reached) / 8;
        for (int n = 0; n < 8 && step > 0; ++n, reached += step) {
            const double middle = reached + step / 2;
            const double more = middle < current->end() ? step * middle * (*current)(middle) : 0;
            psi -= step * (enclosed + more / 2) / middle;
            enclosed += more;
        }
        return psi;
    });
}

void convert_tokamak(Conversion& to) {
    Namelist& input = to.input;
    if (to.field_unit != 1 || to.length_unit != 1)
        input.refuse(to.field_unit != 1 ? "b0_norm" : "l0_norm", "must have its default with a G-EQDSK file");
    const auto name = (to.folder / "geqdsk").string();
    const std::string text = config::read_text(name);
    const tokamak::Equilibrium file(tokamak::Geqdsk::read(text, name), name);
    to.set("file", to.add_file("geqdsk", text), "iread_eqdsk");
    to.carry("field_scale", "batemanscale");
    if (input.number("xlim") != 0 || input.number("xlim2") != 0)
        to.note("xlim: limiter points are not carried over. The wall and the file's limiter bound the plasma.");
    if ((input.number("iread_eqdsk") == 3 || input.number("idevice") == -1) && input.number("xmag0") != 0)
        to.set("axis", fmt::format("[{}, {}]", input.number("xmag0"), input.number("zmag0")), "xmag0");

    const double edge = input.number("pedge") > 0 ? input.number("pedge") : si::mu_0 * std::max(0.0, file.pressure(1));
    const auto measured = read_profile(to, "iread_ne", "ne", 1e20 / to.units.density);
    const Function density = [&](double level) {
        if (measured) return (*measured)(level);
        const double pressure = edge + si::mu_0 * std::max(0.0, file.pressure(level) - file.pressure(1));
        return input.number("den0", 1) * std::pow(pressure / input.number("p0", 0.01), input.number("expn"));
    };
    const auto temperature = read_profile(to, "iread_te", "te", 1e3 / to.electronvolts());
    const double end = std::max({1.0, measured ? measured->end() : 0, temperature ? temperature->end() : 0});
    input.number("expn");  // a measured density overrides it
    tabulate(to, "density", measured ? "iread_ne" : "expn", "psi_n", end, density);

    const bool is_extended = to.choice("igs_extend_p", {0, 1}) == 1 && end > 1;
    const Function electrons = [&](double level) {
        return density(level) * (temperature ? (*temperature)(level) : to.electron_share * edge / density(1));
    };
    const bool needs_electrons = to.has_spitzer || to.has_electron_pressure || input.number("db") > 0;
    if (temperature && !needs_electrons && input.number("ikprad") != 0)
        input.refuse("iread_te", "is not supported where only the impurity needs it; set ipres = 1");
    if (temperature && needs_electrons)
        tabulate(to, "electron_pressure", "iread_te", "psi_n", is_extended ? end : 1, electrons);
    if (is_extended) {
        // The ions keep the temperature that they have on the last closed surface.
        const double ions = std::max(0.0, edge - electrons(1)) / density(1);
        tabulate(to, "outer_pressure", "igs_extend_p", "psi_n", end,
                 [&](double level) { return electrons(level) + ions * density(level); });
    } else {
        to.set("edge_pressure", edge, "pedge");
    }

    const int rotates = to.choice("irot", {0, -1, 1});
    const std::string from = input.number("iread_omega_exb") != 0 ? "iread_omega_exb" : "iread_omega";
    if (rotates == 0) return;
    if (from == "iread_omega_exb" && input.number("db") > 0)
        input.refuse(from, "needs db = 0 here; give the ions' rotation");
    const auto rotation = read_profile(to, from, "omega", 1e3 * to.seconds() * input.number("vscale", 1));
    if (!rotation) input.refuse("irot", "needs iread_omega = 1 here");
    tabulate(to, "rotation", from, "psi_n", std::max(1.0, rotation->end()), *rotation);
    if (rotates == 1) to.set("centrifugal", "true", "irot");
}

}  // namespace

void convert_equilibrium(Conversion& to) {
    to.table("[equilibrium]");
    if (to.input.number("eqsubtract") != 0 && !to.is_linear) to.set("frozen", "true", "eqsubtract");
    if (to.is_torus || to.input.number("ikprad") != 0) {
        to.set("density_unit", to.units.density, "n0_norm");
        to.set("ion_mass", to.units.ion_mass, "ion_mass");
    }
    const char* key = to.is_torus ? "iread_eqdsk" : "itaylor";
    const double kind = to.input.number(key);
    if (to.is_torus ? kind != 1 && kind != 3 : kind != 33)
        to.input.refuse(key, "is not supported: a torus needs iread_eqdsk = 1 or 3, and a cylinder itaylor = 33");
    to.is_torus ? convert_tokamak(to) : convert_cylinder(to);
}

}  // namespace flumen::xmhd
