// The solver `xmhd`: extended MHD on C1 triangles, nonlinear in 2D and 3D, or linear for one toroidal number.
#include <algorithm>
#include <deque>
#include <numbers>

#include "solvers/xmhd/equilibrium/along_phi.hpp"
#include "solvers/xmhd/equilibrium/earlier_run.hpp"
#include "solvers/xmhd/equilibrium/equilibrium.hpp"
#include "solvers/xmhd/equilibrium/perturbation.hpp"
#include "solvers/xmhd/output/field_tables.hpp"
#include "solvers/xmhd/output/harmonics.hpp"
#include "solvers/xmhd/output/probes.hpp"
#include "solvers/xmhd/output/snapshots.hpp"
#include "solvers/xmhd/output/stored.hpp"
#include "solvers/xmhd/solve/memory.hpp"
#include "solvers/xmhd/solve/split_stepper.hpp"
#include "solvers/xmhd/solve/wanted_mode.hpp"
#include "solvers/xmhd/sources/drives.hpp"

namespace flumen::xmhd {
namespace {

const std::string result_prefix = "results.";

Results results_of(const io::CheckpointReader& checkpoint) {
    Results results;
    for (const auto& [name, value] : checkpoint.manifest().numbers)
        if (name.starts_with(result_prefix)) results[name.substr(result_prefix.size())] = value;
    return results;
}

class Xmhd : public run::Solver {
public:
    explicit Xmhd(config::Case& settings)
        : settings_(settings),
          options_(settings),
          file_(EquilibriumFile::read(settings.table("equilibrium"))),
          recipe_(settings.table("mesh"), file_ ? &file_->field : nullptr),
          physics_(settings, recipe_, options_.harmonic, options_.takes_steps || options_.finds_response),
          coils_(settings, recipe_, options_.harmonic, !options_.finds_eigenvalue),
          equilibrium_(settings.table("equilibrium"), file_.get(), recipe_, coils_, physics_),
          drives_(settings, recipe_, physics_, options_.harmonic.has_value()),
          tables_(is_3d() ? std::optional(Poincare(settings.table("poincare"))) : std::nullopt, recipe_.symmetry(),
                  options_.finds_eigenvalue ? 0 : options_.harmonic.value_or(0)),
          is_frozen_(!options_.harmonic && settings.table("equilibrium").flag("frozen")),
          next_dt_(options_.dt) {
        if (options_.finds_response) require_steady_sources(settings, physics_.model);
        if (options_.finds_response && *options_.harmonic != 0)
            physics_.model.set("coil_speed", *options_.frequency / toroidal().wavenumber);
        if (!options_.finds_eigenvalue && !options_.finds_response)
            perturbation_.emplace(settings.table("initial"), physics_);
        if (is_3d()) mode_energy_ = settings.table("initial").number("mode_energy");
    }

    void advance(const run::Clock& clock, double dt) override {
        drives_.before_step(stepper_->values, clock.time, dt);
        stepper_->advance(clock.time, dt);
        drives_.after_step(stepper_->values, dt);
        if (!options_.harmonic)
            require_sound_state();
        else if (!options_.finds_eigenvalue)
            report(stepper_->growth());
        if (options_.tolerance)
            next_dt_ = dt * std::clamp(0.9 * std::sqrt(*options_.tolerance / stepper_->error()), 0.5, 1.3);
    }

    double time_step(const run::Clock& /*clock*/) override { return next_dt_; }
    std::string time_step_limit() override { return "(to meet time.tolerance)"; }

    void start(const comm::Communicator& ranks) override {
        if (recipe_.share_to_refine() > 0) settings_.table("mesh").refuse("refine", "needs --from, an earlier run");
        start_on(recipe_.build(&ranks), ranks);
    }

    void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        lay_out(checked(load_mesh(checkpoint)), ranks);
        results_ = results_of(checkpoint);
        apply_coils();
        background_ = resume_vector(checkpoint, "equilibrium", *plane_space_);
        make_dynamics();
        freeze();
        drives_.resume(*dynamics_, checkpoint);
        stepper_ = make_stepper(*dynamics_, options_.scheme, resume_vector(checkpoint, "state", space()));
        stepper_->change = resume_vector(checkpoint, "change", space());
        stepper_->last_dt = checkpoint.number("dt");
        has_inherited_equilibrium_ = checkpoint.number("has_inherited_equilibrium") != 0;
        if (options_.tolerance) next_dt_ = checkpoint.number("next_dt");
    }

    void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        const EarlierRun earlier(checkpoint, settings_, recipe_, physics_, coils_, options_.harmonic.has_value());
        const Mesh mesh = earlier.next_mesh(ranks);
        const bool is_mode = earlier.is_mode();
        if (is_mode && !is_3d() && checkpoint.number("has_inherited_equilibrium") == 0) return start_on(mesh, ranks);
        has_inherited_equilibrium_ = true;
        for (const auto& [name, value] : results_of(checkpoint))
            if (name.ends_with("_feedback")) results_[name] = value;

        Projector project(lay_out(checked(mesh), ranks));
        const HostVector state = earlier.state(project);
        if (options_.harmonic) return begin(state, first_state(state, project), project);
        // An axisymmetric state would stay so.
        HostVector first =
            is_3d() && state.planes == 1 && !is_mode ? first_state(state, project) : laid_on(state, space());
        if (is_mode) earlier.add_mode(first, project, space(), mode_energy_);
        Results unused;
        begin(is_frozen_ && !is_mode ? equilibrium_.build(project, unused) : resampled(state, {}), first, project,
              &checkpoint);
    }

    void save(io::CheckpointWriter& checkpoint) override {
        auto& numbers = checkpoint.manifest().numbers;
        numbers["next_dt"] = next_dt_;
        numbers["rings"] = static_cast<double>(coils_.rings().given.size());
        numbers["has_inherited_equilibrium"] = has_inherited_equilibrium_ ? 1 : 0;
        numbers["mesh.torus"] = recipe_.is_torus() ? 1 : 0;
        if (!physics_.is_axisymmetric)
            numbers["wavenumber"] = is_3d() ? 2 * std::numbers::pi / recipe_.period() : toroidal().wavenumber;
        numbers["has_electron_pressure"] = physics_.model.is_on("pe") ? 1 : 0;
        for (const auto& [name, value] : results_) numbers[result_prefix + name] = value;
        save_mesh(checkpoint, space());
        save_vector(checkpoint, "equilibrium", *plane_space_, background_);
        save_vector(checkpoint, "state", space(), stepper_->values);
        save_vector(checkpoint, "change", space(), stepper_->change);
        drives_.save(checkpoint);
    }

    std::vector<exec::FieldInfo> fields() const override { return shown_fields(options_.harmonic.has_value()); }
    std::int64_t cells() const override { return std::int64_t{space().mesh().triangle_count()} * recipe_.planes(); }

    std::vector<std::string> integral_names() const override {
        std::vector<std::string> names;
        for (const auto& measure : measures()) names.push_back(measure.name);
        if (shows_wall())
            for (const auto& measure : mhd_form().wall_integrals) names.push_back(measure.name);
        for (const auto& name : HarmonicEnergies::names(recipe_.planes(), recipe_.symmetry())) names.push_back(name);
        for (const auto& name : drives_.integral_names()) names.push_back(name);
        return names;
    }

    std::vector<double> integrals() override {
        auto values = dynamics_->assembler().integrals(shown());
        values.resize(measures().size());
        const auto append = [&](const std::vector<double>& more) {
            values.insert(values.end(), more.begin(), more.end());
        };
        if (shows_wall()) append(dynamics_->assembler().wall_integrals(shown()));
        if (harmonics_) append((*harmonics_)(state_on_host()));
        append(drives_.integrals(stepper_->values));
        return values;
    }

    std::map<std::string, double> results() override {
        Results all = results_;
        all["vertices"] = space().mesh().vertex_count();
        for (const ImplicitSystem* system : stepper_->systems()) {
            all["factorisations"] += system->factorisations();
            all["iterations"] += system->iterations();
            all["most_iterations"] = std::max(all["most_iterations"], 1.0 * system->most_iterations());
        }
        return all;
    }

    std::map<std::string, std::string> tables() override {
        return tables_.make(space(), physics_.model, state_on_host(), background_on_host());
    }

    void add_probe(const config::Section& probe) override { probes_.add(probe, is_3d()); }

    std::vector<double> probe_values() override {
        return probes_.values(dynamics_->assembler(), shown(), static_cast<int>(fields().size()));
    }

    run::SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields) override {
        Snapshots& snapshots = outputs_.emplace_back(output, fields, is_3d());
        return [this, &snapshots](const io::SnapshotInfo& info) {
            return snapshots.stage(dynamics_->assembler(), shown(), stepper_->values, background_, info);
        };
    }

    void check() const override { checked(recipe_.build()); }

    run::Estimate estimate(int ranks) const override {
        // A refined mesh is only known once the earlier run has been read.
        const double vertices = recipe_.vertex_count() + recipe_.outside_count();
        const Toroidal along = toroidal();
        const double vector_bytes =
            8 * vertices * along.planes * vertex_dofs * along.depth * mhd_form().unknown_count();
        const double cells = 2 * vertices * along.planes;
        return {.decomposition = fmt::format(
                    "about {:.0f} {} a rank, factored by {}", cells / ranks, is_3d() ? "wedges" : "triangles",
                    linalg::direct_solver_name(ranks_of_a_factorisation(along.planes, ranks, options_))),
                .cells = cells,
                .most_ranks = 1 + static_cast<std::int64_t>(vertices * along.planes * along.sides / 500),
                .memory_per_rank = memory(recipe_.vertex_count(), recipe_.outside_count(), ranks),
                .checkpoint_size = 3 * vector_bytes,
                .snapshot_size_per_field = 8 * 20 * vertices + vector_bytes / static_cast<double>(fields().size()),
                .size_key = recipe_.size_key(),
                .caveat = "Cells are triangles, or wedges. Their number and the memory are estimates."};
    }

private:
    bool is_3d() const { return recipe_.planes() > 1; }
    const Space& space() const { return toroidal_space_ ? *toroidal_space_ : *plane_space_; }
    State shown() const { return dynamics_->shown(stepper_->values, 0); }

    bool shows_wall() const { return recipe_.has_zones() && !options_.harmonic; }

    std::span<const Measure> measures() const {
        const auto& all = options_.harmonic ? mhd_form().mode_integrals : mhd_form().integrals;
        return {all.begin(), shows_wall() ? all.end() : std::ranges::find(all, "wall_current", &Measure::name)};
    }

    double memory(double vertices, double outside, int ranks) const {
        return peak_memory({vertices, outside, toroidal(), drives_.table_lines(), ranks}, physics_, options_);
    }

    HostVector background_on_host() const {
        HostVector background(0, mhd_form().unknown_count(), 1);
        background.values = background_.download();
        return background;
    }

    HostVector state_on_host() const {
        HostVector state(0, mhd_form().unknown_count(), toroidal().depth, recipe_.planes());
        state.values = stepper_->values.download();
        return state;
    }

    Toroidal toroidal() const {
        if (is_3d()) return Toroidal::of_wedges(recipe_.is_torus(), recipe_.period(), recipe_.planes());
        return options_.harmonic ? Toroidal::of_harmonic(recipe_.is_torus(), recipe_.period(), *options_.harmonic)
                                 : Toroidal::uniform(recipe_.is_torus(), recipe_.period());
    }

    /// Finds the errors in the case that only a mesh shows.
    Mesh checked(Mesh mesh) const {
        equilibrium_.check(mesh);
        coils_.check(mesh);
        if (options_.periods_x && mesh.period().x == 0)
            settings_.table("linear").refuse("periods_x", "needs a mesh that is periodic along x");
        require_sound_coefficients(settings_, physics_.model, mesh);
        probes_.check(mesh);
        return mesh;
    }

    /// Returns the axisymmetric space.
    const Space& lay_out(const Mesh& mesh, const comm::Communicator& ranks) {
        const auto inside = static_cast<double>(std::ranges::count(mesh.vertices(), Vertex::plasma, &Vertex::zone));
        ranks.together([&] { exec::require_memory(memory(inside, mesh.vertex_count() - inside, ranks.size())); });
        plane_space_.emplace(mesh, Toroidal::uniform(recipe_.is_torus(), recipe_.period()), ranks);
        if (options_.harmonic || is_3d()) toroidal_space_.emplace(mesh, toroidal(), ranks);
        if (is_3d()) harmonics_.emplace(space(), physics_.model);
        return *plane_space_;
    }

    /// Once their currents are known. The probes follow, since their points hold the coils' field.
    void apply_coils() {
        (toroidal_space_ ? *toroidal_space_ : *plane_space_).apply(coils_.field(equilibrium_.feedback(results_)));
        probes_.place_in(space());
    }

    void start_on(const Mesh& mesh, const comm::Communicator& ranks) {
        Projector project(lay_out(checked(mesh), ranks));
        const HostVector background = equilibrium_.build(project, results_);
        begin(background, first_state(background, project), project);
    }

    HostVector first_state(const HostVector& background, Projector& project) const {
        HostVector state =
            options_.harmonic ? HostVector(space().node_count(), background.unknowns, 2) : laid_on(background, space());
        if (perturbation_) perturbation_->add_to(state, project, space());
        return state;
    }

    void make_dynamics() {
        if (options_.harmonic)
            dynamics_ = std::make_unique<Linearised>(space(), physics_.model, physics_.constraints, background_);
        else
            dynamics_ =
                std::make_unique<Nonlinear>(space(), physics_.model, physics_.constraints, options_.preconditioners);
    }

    void freeze() {
        if (!is_frozen_) return;
        Vector steady = to_device(laid_on(background_on_host(), space()).values);
        if (is_3d()) dynamics_->complete(steady);
        dynamic_cast<Nonlinear&>(*dynamics_).freeze(steady);
    }

    /// `background` has all vertices, and `first` those that this rank holds.
    void begin(HostVector background, HostVector first, Projector& project,
               const io::CheckpointReader* earlier = nullptr) {
        clear_outside(background, *plane_space_, physics_.constraints);
        if (!options_.harmonic) clear_outside(first, space(), physics_.constraints);
        apply_coils();
        background_.upload(background.values);
        complete_equilibrium(*plane_space_, physics_.model, background_);
        make_dynamics();
        Vector values = to_device(first.values);
        if (options_.finds_eigenvalue)
            find_mode(values);
        else if (options_.finds_response)
            values = dynamic_cast<Linearised&>(*dynamics_).response(*options_.frequency);
        else
            dynamics_->complete(values);
        freeze();
        drives_.start(*dynamics_, project, earlier, values);
        stepper_ = make_stepper(*dynamics_, options_.scheme, std::move(values));
        if (!options_.harmonic) require_sound_state();
    }

    void find_mode(Vector& values) {
        auto mode =
            wanted_mode(dynamic_cast<Linearised&>(*dynamics_), background_, options_, recipe_.size_key(), results_);
        report(mode ? mode->rate : 0);
        if (mode) values = std::move(mode->shape);
    }

    /// Modes go as exp(i n φ - i ω t + γ t).
    void report(Complex rate) {
        results_["growth_rate"] = rate.real();
        results_["frequency"] = 0 - rate.imag();
        if (const auto unit = equilibrium_.alfven_time()) results_["growth_rate_per_second"] = rate.real() / *unit;
    }

    void require_sound_state() {
        stepper_->require_bounded();
        const auto density = at_nodes(space(), stepper_->values, mhd_form().unknown("n"), work_);
        const auto lowest = std::ranges::min_element(density);
        space().held().sharers().together([&] {
            if (lowest == density.end() || *lowest > 0) return;
            const int vertex = space().held().numbers()[(lowest - density.begin()) / recipe_.planes()];
            throw RunError("the density is {:.3g} at {}. Refine the mesh there, or raise physics.diffusion", *lowest,
                           to_string(space().mesh().vertices()[vertex].at));
        });
    }

    config::Case& settings_;
    Options options_;
    std::unique_ptr<EquilibriumFile> file_;
    MeshRecipe recipe_;
    Physics physics_;
    Coils coils_;
    Equilibrium equilibrium_;
    Drives drives_;
    FieldTables tables_;
    std::optional<Perturbation> perturbation_;
    bool is_frozen_;
    bool has_inherited_equilibrium_ = false;
    double mode_energy_ = 0;
    Probes probes_;
    std::deque<Snapshots> outputs_;

    std::optional<Space> plane_space_;
    std::optional<Space> toroidal_space_;
    std::optional<HarmonicEnergies> harmonics_;
    Vector background_;
    std::unique_ptr<Dynamics> dynamics_;
    std::unique_ptr<Stepper> stepper_;
    double next_dt_;
    Results results_;
    Vector work_;
};

class XmhdKind : public run::SolverKind {
public:
    void declare_keys(config::Schema& schema) const override {
        for (const auto& keys : {MeshRecipe::keys(), Physics::keys(), Equilibrium::keys(), Perturbation::keys(),
                                 Coils::keys(), Drives::keys(), Options::keys(), Snapshots::keys(), Poincare::keys()})
            schema.add(keys);
        schema.repeated.insert({"coil", "frame", "pellet"});
    }

    std::unique_ptr<run::Solver> make(config::Case& settings) const override {
        return std::make_unique<Xmhd>(settings);
    }
};

const run::Solvers::Entry<XmhdKind> kind{"xmhd"};

}  // namespace
}  // namespace flumen::xmhd
