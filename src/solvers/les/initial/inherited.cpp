#include "solvers/les/initial/inherited.hpp"

#include "exec/for_each_in_box.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/mesh/noise.hpp"
#include "solvers/les/mesh/plane_transform.hpp"

namespace flumen::les {
namespace detail {

void tile_plane(const Grid& old, const double* from, const Grid& grid, int k, double noise, int stream, double* to) {
    exec::for_each_in_box("initial.tile", 1, grid.ny, grid.nx, [=] FLUMEN_DEVICE(int, int j, int i) {
        const double x = i * grid.dx / old.dx, y = j * grid.dy / old.dy;
        const int left = static_cast<int>(x), front = static_cast<int>(y);
        double sum = noise * cell_noise(grid, i, j, k, stream);
        for (int b = 0; b < 2; ++b)
            for (int a = 0; a < 2; ++a)
                sum += (1 - std::fabs(x - left - a)) * (1 - std::fabs(y - front - b)) *
                       from[(front + b) % old.ny * old.nx + (left + a) % old.nx];
        to[j * grid.nx + i] = sum;
    });
}

}  // namespace detail

void save_grid(const Flow& flow, std::map<std::string, double>& numbers) {
    const Grid& grid = flow.grid;
    numbers.insert({{"grid.nx", grid.nx},
                    {"grid.ny", grid.ny},
                    {"grid.nz", grid.nz},
                    {"grid.lx", grid.lx},
                    {"grid.ly", grid.ly},
                    {"grid.lz", grid.lz},
                    {"grid.width", grid.width()},
                    {"units.length", flow.scales.length},
                    {"units.velocity", flow.scales.velocity},
                    {"units.temperature", flow.scales.temperature}});
}

Inherited::Inherited(const io::CheckpointReader& checkpoint, const Flow& flow) : checkpoint_(checkpoint), flow_(flow) {
    const auto number = [&](const std::string& name) {
        return checkpoint.number(flow.storage.prefix_in(checkpoint) + "grid." + name);
    };
    const auto count = [&](const std::string& name) { return static_cast<int>(number(name)); };
    old_ = make_grid({count("nx"), count("ny"), count("nz")}, {number("lx"), number("ly"), number("lz")});
    old_.keeps_nyquist = count("width") > old_.nx / 2;
    if (checkpoint.number("units.length") != flow.scales.length ||
        checkpoint.number("units.velocity") != flow.scales.velocity ||
        (checkpoint.has("temperature") && flow.heat.is_on &&
         checkpoint.number("units.temperature") != flow.scales.temperature))
        throw InputError("{}: that run has other [units] than this case, so its fields are in other units",
                         checkpoint.path().string());
}

bool Inherited::has_same_grid() const {
    const Grid& grid = flow_.grid;
    return old_.nx == grid.nx && old_.ny == grid.ny && old_.nz == grid.nz && old_.lx == grid.lx && old_.ly == grid.ly &&
           old_.lz == grid.lz;
}

std::vector<Complex> Inherited::plane_at(const std::string& name, bool on_faces, double z) const {
    const int last = on_faces ? old_.nz : old_.nz - 1;
    double place = std::clamp<double>(z / old_.dz - (on_faces ? 0 : 0.5), 0, last);
    if (std::fabs(place - std::round(place)) < 1e-9) place = std::round(place);
    const int below = std::min(static_cast<int>(place), last - 1);
    const std::size_t size = old_.modes();
    std::vector<Complex> planes(2 * size);
    checkpoint_.read(name, io::Box::rows(0, below, 2, 2 * size), &planes.front().re);
    for (std::size_t n = 0; n < size; ++n)
        planes[n] = (1 - (place - below)) * planes[n] + (place - below) * planes[size + n];
    planes.resize(size);
    return planes;
}

bool Inherited::fill(Field field, bool on_faces) const {
    const std::string name = flow_.storage.prefix_in(checkpoint_) + flow_.storage.spec(field).name;
    if (!checkpoint_.has(name)) return false;
    const Grid& grid = flow_.grid;
    const bool is_tiled = old_.lx != grid.lx || old_.ly != grid.ly;
    std::optional<PlaneTransform> from, to;
    exec::Array<Complex> old_modes;
    exec::Array<double> old_values, values;
    if (is_tiled) {
        from.emplace(old_);
        to.emplace(grid);
        old_values.resize(static_cast<std::size_t>(old_.nx) * old_.ny);
        values.resize(static_cast<std::size_t>(grid.nx) * grid.ny);
    }
    for (int k = grid.slab.first; k < grid.slab.end; ++k) {
        const auto source = plane_at(name, on_faces, on_faces ? k * grid.dz : grid.centre_height(k));
        Complex* target = &flow_.modes(field)(k, 0);
        if (is_tiled) {
            old_modes.upload(source);
            from->to_values(old_modes.data(), old_values.data());
            // Without noise the copies would stay copies for ever.
            double variance = 0;
            for (std::size_t n = 1; n < source.size(); ++n) variance += dot(source[n], source[n]);
            detail::tile_plane(old_, old_values.data(), grid, k, 0.01 * std::sqrt(variance), field.id, values.data());
            to->to_modes(values.data(), target);
        } else {
            std::vector<Complex> modes(grid.modes());
            const int rows = std::min(old_.ny, grid.ny) / 2;
            for (int ky = 1 - rows; ky < rows; ++ky)
                std::copy_n(&source[row_start(ky, old_.width(), old_.ny)], std::min(old_.nx, grid.nx) / 2,
                            &modes[row_start(ky, grid.width(), grid.ny)]);
            exec::upload(target, modes.data(), modes.size() * sizeof(Complex));
        }
    }
    return true;
}

}  // namespace flumen::les
