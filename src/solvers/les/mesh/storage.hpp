// Every field of a slab, in one array. A field is declared once, and its halos and checkpoints follow from that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "comm/exchange.hpp"
#include "config/complex.hpp"
#include "io/checkpoint.hpp"
#include "solvers/les/mesh/grid.hpp"

namespace flumen::les {

struct Field {
    int id = -1;
    explicit operator bool() const { return id >= 0; }
};

/// A field as kernels see it: by the plane's number in the whole grid, and the place within the plane.
template <class T>
struct Planes {
    T* data = nullptr;
    std::ptrdiff_t stride = 0;
    int first = 0;

    FLUMEN_INLINE T& operator()(int k, int index) const { return data[(k - first) * stride + index]; }
};

using Modes = Planes<Complex>;
using Sites = Planes<double>;

enum class Form : std::uint8_t { modes, sites, numbers };

/// What a field is kept for. The two kinds of scratch share their memory.
enum class Life : std::uint8_t { saved, step, stress_scratch, filter_scratch };

struct FieldSpec {
    std::string name;
    Form form = Form::modes;
    Life life = Life::step;
    std::string unit{};
    std::optional<Range> planes{};  // default: all
    std::optional<Band> band{};     // of modes; default: the grid's whole plane
    int numbers = 0;                // in a plane of that form
};

/// How many planes of a field a slab takes from the slab below and from the one above.
struct HaloPart {
    Field field;
    int below = 0;
    int above = 0;
};

class Storage {
public:
    /// The names of its fields start with `prefix` in checkpoints.
    Storage(const Grid& grid, std::string prefix) : grid_(grid), prefix_(std::move(prefix)) {}

    const std::string& prefix() const { return prefix_; }
    /// Another run may have no such domain, and then gives its main one.
    std::string prefix_in(const io::CheckpointReader& checkpoint) const {
        return checkpoint.has(prefix_ + "u") ? prefix_ : "";
    }
    /// No field if there is none of that name.
    Field find(const std::string& name) const;

    /// Needs no device.
    Field add(FieldSpec spec);
    double bytes(Range slab) const { return sizeof(double) * static_cast<double>(lay_out(slab).back().offset); }
    double saved_bytes() const;

    /// For the grid's present slab. Every value starts at zero.
    void allocate(const comm::Communicator& ranks);

    const FieldSpec& spec(Field field) const { return specs_[field.id]; }
    /// Of a plane of modes.
    int width(Field field) const { return spec(field).band ? spec(field).band->columns : grid_.width(); }
    int height(Field field) const { return spec(field).band ? 2 * spec(field).band->rows - 1 : grid_.ny; }

    double* start() const { return const_cast<double*>(values_.data()); }
    Sites sites(Field field) const;
    Modes modes(Field field) const;
    void clear(Field field) const;
    /// This rank's own planes of it, one after the other.
    std::vector<double> download(Field field) const;
    Range own_planes(Field field) const {
        return grid_.own_planes().within(spec(field).planes.value_or(grid_.all_faces()));
    }

    /// Collective. One message to each neighbour holds all the parts.
    void exchange_halos(const std::vector<HaloPart>& parts);

    void save(io::CheckpointWriter& checkpoint) const;
    /// Reads the halo planes too. False if the checkpoint lacks the field.
    bool load(const io::CheckpointReader& checkpoint, Field field) const;
    void load_all(const io::CheckpointReader& checkpoint) const;

private:
    struct Place {
        std::size_t offset;
        Range planes;
    };

    std::size_t plane_size(Field field) const;
    /// Sites are saved row by row, whatever the back end.
    std::size_t saved_plane_size(Field field) const;
    /// Ends with a place after the last field.
    std::vector<Place> lay_out(Range slab) const;
    double* plane(Field field, int k) const { return &sites(field)(k, 0); }

    const Grid& grid_;
    std::string prefix_;
    std::vector<FieldSpec> specs_;
    std::vector<Place> places_;
    exec::Array<double> values_;

    int rank_ = 0;
    std::optional<comm::Exchange> exchange_;
    exec::Array<double> outbox_;
    exec::Array<double> inbox_;
};

}  // namespace flumen::les
