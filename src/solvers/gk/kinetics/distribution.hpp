// f and its three work arrays, with their halos.
#pragma once

#include <array>

#include "solvers/gk/kinetics/borders.hpp"
#include "solvers/gk/kinetics/sweeps.hpp"
#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/parallel/plane_halo.hpp"

namespace flumen::gk {

/// One of the arrays, with what other ranks hold of its neighbours. A halo is null where the grid ends.
struct Neighbourhood {
    PlaneStack planes;
    Vec<const double*, 2> v_halos;   // [layer][plane][point][2]
    Vec<const double*, 2> mu_halos;  // [species][plane][point][v]
};

/// The factors on f in each moment, as [block][species][moment][on B, on the twist][v], for this rank's velocities.
std::vector<double> moment_weights(const Model& model, Range v, int moments);

/// The values themselves on a CPU, and a copy in `staging` on a GPU.
const double* on_host(const double* values, std::size_t count, exec::Staging& staging);

class Distribution : public Sweeps {
public:
    static constexpr int arrays = 4;

    Distribution(const Model& model, const Mesh& mesh);

    const PhaseView& phase() const { return phase_; }
    int moment_count() const { return moments_; }
    double* array(int which) { return arrays_[which].data(); }
    Neighbourhood neighbourhood(int which);

    void find_rate(const Stage& stage, int from, int to, Terms terms) override;
    void update(const Stage& stage, const Update& update) override;
    void wait_for_halos() override;

    /// This rank's part of them.
    void find_moments(const Stage& stage, int which, PointList MeshView::* points = &MeshView::active);
    /// Sets the images and ghosts that copy other points, and starts the halos.
    void share(const Stage& stage, int which);
    /// The boundary's values must stand in every array.
    void copy_to_others(int which);

    void save(io::CheckpointWriter& checkpoint, int which);
    void read(const io::CheckpointReader& checkpoint, int which);

private:
    /// The rows at both ends of a velocity axis.
    struct VelocityHalo {
        explicit VelocityHalo(const comm::Communicator& ranks) : exchange(ranks) {}
        void plan(const Decomposition& split, int which, int rows, int width);

        comm::Exchange exchange;
        std::vector<comm::Message> messages;
        Vec<const double*, 2> sides{};
        exec::Array<double> outbox;
        exec::Array<double> inbox;
    };

    /// Calls `visit(box, offset)` for blocks of bounded size, as often on every rank.
    template <class Visit>
    void each_block(const Visit& visit) const;

    const Mesh& mesh_;
    PhaseView phase_{};
    int moments_;
    std::vector<SpeciesView> host_kinds_;  // [block][species]
    exec::Array<SpeciesView> kinds_;
    exec::Array<MuNode> nodes_;
    exec::Array<double> moment_weights_;
    exec::Array<double> ladders_;
    exec::Array<Copy> copies_;
    std::optional<Borders> borders_;
    std::array<exec::Array<double>, arrays> arrays_;
    PlaneHalo plane_halo_;
    VelocityHalo v_halo_;
    VelocityHalo mu_halo_;
};

}  // namespace flumen::gk
