// The life of one atom or molecule: straight flights in Cartesian space, through the cells of one plane after another.
// Its weight decays by ionisation. Include this only in files that CMake lists under KERNELS.
#pragma once

#include <numbers>

#include "atomic/hydrogen.hpp"
#include "config/random.hpp"
#include "solvers/edge/neutrals/geometry.hpp"
#include "solvers/edge/neutrals/options.hpp"
#include "solvers/edge/plasma/physics.hpp"

namespace flumen::edge {

/// A stream for each history.
struct Random {
    std::uint64_t counter;

    FLUMEN_INLINE static Random of(std::uint64_t seed, std::uint64_t number) {
        return {config::scramble(config::scramble(seed) + number)};
    }
    /// Between 0 and 1, and neither. Samples are drawn in single precision, and all that follows from them is double.
    FLUMEN_INLINE float operator()() {
        const std::uint64_t bits = config::scramble(counter += config::random_stride);
        return (static_cast<float>(static_cast<int>(bits >> 41)) + 0.5F) * 0x1p-23F;
    }
    /// A point on a circle.
    FLUMEN_INLINE Vec<float, 2> around(float radius) {
        const float angle = 2 * std::numbers::pi_v<float> * ((*this)() - 0.5F);
#ifdef __CUDA_ARCH__
        return {radius * __cosf(angle), radius * __sinf(angle)};
#else
        return {radius * std::cos(angle), radius * std::sin(angle)};
#endif
    }
    FLUMEN_INLINE float exponential() { return -std::log((*this)()); }
    FLUMEN_INLINE Vec<float, 2> normals() { return around(std::sqrt(2 * exponential())); }
};

/// The plasma in one cell and plane, and what it sends out.
struct Background {
    double ionisation;  // these two are frequencies
    double dissociation;
    double partners;  // their density
    double flow;
    double temperature;
    double source;  // atoms a second
};

struct WallSource {
    double source;
    double impact;  // eV an ion
};

/// Whole numbers, so that no sum depends on its order. All are sums of weights over the count of the histories.
struct Tallies {
    static constexpr int batches = 16;  // whose scatter gives the standard errors
    /// For each cell and plane. The first are each batch's time there; a collision is an ionisation or an exchange.
    enum : int { exchanges = batches, collision_flow, collision_energy, molecule_time, pumped, per_place = 24 };
    /// After those. `load` is the size of all that went into the cells' tallies, so it bounds each of them.
    enum : int { pumped_by_batch = 0, lost = batches, flights, load, overall };
    // The integers that stand for 1 s, 1, 1 m/s and 1 eV, at a fineness of 1.
    static constexpr double time_unit = 1e20, count_unit = 1e13, flow_unit = 1e11, energy_unit = 1e12;
    static constexpr double molecule_unit = 1e16;  // also for 1 s: they are slow, and last long in a cold plasma
    /// So small that the load of the longest history fits.
    static constexpr double load_unit = 0x1p-26;

    std::int64_t* data;
    std::int64_t places;
    double share;         // of one history
    double fineness = 1;  // below 1 where the atoms last so long that the tallies would overflow

    FLUMEN_KERNEL void add(std::int64_t place, int which, double value) const {
        exec::atomic_add(data + place * per_place + which, std::llrint(fineness * share * value));
    }
    FLUMEN_INLINE double at(std::int64_t place, int which) const {
        return static_cast<double>(data[place * per_place + which]) / fineness;
    }
};

struct World {
    const FlightCell* cells;
    const Surface* surfaces;
    const Nozzle* nozzles;
    const Background* background;
    const WallSource* wall_sources;
    atomic::HydrogenRates rates;
    Tallies tallies;
    int cell_count;
    int surface_count;
    int planes;
    double plane_step;
    Vec<double, 2> half_turn;  // the cosine and the sine of half a plane's angle
    double mass;
    double birth_energy;
    KineticOptions options;
};

/// Positions and velocities are in the frame of the middle of its plane: x along R, y along the third axis, z up.
template <bool is_torus>
class Flight {
public:
    bool is_alive = false;
    double load = 0;  // of this history so far

    FLUMEN_KERNEL explicit Flight(const World& world) : world_(world) {}

    /// The sources are the surfaces, the cells and the nozzles, each in every plane.
    FLUMEN_KERNEL void begin(int source, Random random, int batch) {
        random_ = random;
        batch_ = batch;
        weight_ = 1;
        flights_ = 0;
        load = 0;
        is_alive = true;
        is_molecule_ = false;
        depth_ = random_.exponential();
        plane_ = source % world_.planes;
        const int row = source / world_.planes;
        if (row < world_.surface_count) {
            const Surface& surface = world_.surfaces[row];
            cell_ = surface.cell;
            double along = random_();
            const double near = surface.from.r;
            const double far = surface.to.r;
            if (is_torus) along *= (near + far) / (near + std::sqrt(near * near + along * (far * far - near * near)));
            settle(near + along * (far - near), surface.from.z + along * (surface.to.z - surface.from.z));
            leave_wall(surface, world_.wall_sources[source].impact);
        } else if (row < world_.surface_count + world_.cell_count) {
            cell_ = row - world_.surface_count;
            const Vec<Point, side::count>& corner = world_.cells[cell_].corners;
            const double u = random_();
            const double v = random_();
            const auto between = [&](double Point::* axis) {
                return (1 - v) * ((1 - u) * (corner[0].*axis) + u * (corner[1].*axis)) +
                       v * ((1 - u) * (corner[3].*axis) + u * (corner[2].*axis));
            };
            settle(between(&Point::r), between(&Point::z));
            take_from_ions();
        } else {
            const Nozzle& nozzle = world_.nozzles[row - world_.surface_count - world_.cell_count];
            cell_ = nozzle.cell;
            settle(nozzle.r, nozzle.z);
            const double speed = slow_speed();
            const Real3& way = nozzle.direction;
            way[0] == 0 && way[1] == 0 && way[2] == 0 ? scatter(speed)
                                                      : aim(speed * way[0], speed * way[1], speed * way[2]);
        }
    }

    /// To the next side, plane or collision.
    FLUMEN_KERNEL void fly() {
        constexpr int most_flights = 1000000;
        const FlightCell& cell = world_.cells[cell_];
        const Background& plasma = world_.background[place()];
        const double square = vx_ * vx_ + vy_ * vy_ + vz_ * vz_;
        const double energy = 0.5 * world_.mass * square;
        const double frequency = is_molecule_ ? plasma.dissociation : exchange_frequency(plasma, energy);

        double time = 1;  // s: longer than any flight that meets something
        int event = no_event;
        FLUMEN_UNROLL
        for (int s = 0; s < side::count; ++s) sooner(time_to(cell.sides[s]), s, time, event);
        if (world_.planes > 1) sooner(time_to_plane(1), next_plane, time, event);
        if (world_.planes > 1) sooner(time_to_plane(-1), last_plane, time, event);
        if (depth_ < frequency * time) {
            time = depth_ / frequency;
            event = collision;
        }
        depth_ -= frequency * time;
        tally(cell, plasma, time, frequency, energy);
        x_ += vx_ * time;
        y_ += vy_ * time;
        z_ += vz_ * time;

        if (event == no_event || ++flights_ > most_flights) {
            world_.tallies.add(world_.tallies.places, Tallies::lost, Tallies::count_unit * weight_);
            weight_ = 0;
        } else if (event == collision) {
            collide(square);
        } else if (event >= side::count) {
            cross_plane(event == next_plane ? 1 : -1);
        } else if (const int other = cell.sides[event].beyond; other >= 0) {
            if (!is_torus) x_ += cell.shifts[event].r;
            if (!is_torus) z_ += cell.shifts[event].z;
            cell_ = other;
        } else {
            meet(world_.surfaces[-1 - other], energy);
        }
        play_roulette();
    }

private:
    enum : int { next_plane = side::count, last_plane, collision, no_event };

    FLUMEN_KERNEL std::int64_t place() const { return std::int64_t{cell_} * world_.planes + plane_; }

    /// A side that rounding has left just behind counts as met.
    FLUMEN_KERNEL static void sooner(double candidate, int which, double& time, int& event) {
        if (!(candidate > -1e-10 && candidate < time)) return;
        time = larger(candidate, 0.0);
        event = which;
    }

    /// When it next passes outwards; below zero for never. On a cone, r R(t) = offset - z Z(t) squares to a quadratic,
    /// of whose roots the outward one has the sign of r before its square root.
    FLUMEN_KERNEL double time_to(const FlightSide& side) const {
        const double room = side.offset - side.z * z_;
        const double closing = side.z * vz_;
        if (!is_torus) return side.r * vx_ + closing > 0 ? (room - side.r * x_) / (side.r * vx_ + closing) : -1;
        const double slope = side.r * side.r;
        const double turning = x_ * vy_ - y_ * vx_;
        const double gap_x = closing * x_ + room * vx_;
        const double gap_y = closing * y_ + room * vy_;
        const double discriminant = gap_x * gap_x + gap_y * gap_y - slope * turning * turning;
        const double root = side.r * exec::root_of_ratio(larger(discriminant, 1e-100), 1);
        const double half = slope * (x_ * vx_ + y_ * vy_) + room * closing;
        const bool is_direct = half * root <= 0;
        const double time =
            (is_direct ? root - half : room * room - slope * (x_ * x_ + y_ * y_)) *
            exec::reciprocal(is_direct ? slope * (vx_ * vx_ + vy_ * vy_) - closing * closing : half + root);
        return discriminant > 0 && side.r * (room - closing * time) > 0 ? time : -1;
    }

    FLUMEN_KERNEL double time_to_plane(int way) const {
        const Vec<double, 2>& turn = world_.half_turn;
        const double speed = is_torus ? way * turn[0] * vy_ - turn[1] * vx_ : way * vy_;
        const double room = is_torus ? turn[1] * x_ - way * turn[0] * y_ : 0.5 * world_.plane_step - way * y_;
        return speed > 0 ? room / speed : -1;
    }

    FLUMEN_KERNEL void cross_plane(int way) {
        plane_ = linalg::wrapped(plane_ + way, world_.planes);
        if (!is_torus) {
            y_ -= way * world_.plane_step;
            return;
        }
        const double cosine = 1 - 2 * world_.half_turn[1] * world_.half_turn[1];
        const double sine = 2 * way * world_.half_turn[0] * world_.half_turn[1];
        const auto turn = [&](double& x, double& y) {
            const double turned = cosine * x + sine * y;
            y = cosine * y - sine * x;
            x = turned;
        };
        turn(x_, y_);
        turn(vx_, vy_);
    }

    /// The direction of R.
    FLUMEN_KERNEL Vec<double, 2> outwards() const {
        const double inverse = is_torus ? exec::root_of_ratio(1, x_ * x_ + y_ * y_) : 0;
        return {is_torus ? x_ * inverse : 1, y_ * inverse};
    }
    FLUMEN_KERNEL Real3 local_velocity() const {
        const Vec<double, 2> out = outwards();
        return {out[0] * vx_ + out[1] * vy_, out[0] * vy_ - out[1] * vx_, vz_};
    }
    /// From a velocity along R, the third axis and Z.
    FLUMEN_KERNEL void aim(double r, double third, double z) {
        const Vec<double, 2> out = outwards();
        vx_ = out[0] * r - out[1] * third;
        vy_ = out[1] * r + out[0] * third;
        vz_ = z;
    }

    /// Anywhere within its plane.
    FLUMEN_KERNEL void settle(double r, double z) {
        const double third = world_.planes > 1 ? (random_() - 0.5) * world_.plane_step : 0;
        x_ = is_torus && world_.planes > 1 ? r * std::cos(third) : r;
        y_ = is_torus && world_.planes > 1 ? r * std::sin(third) : third;
        z_ = z;
    }

    FLUMEN_KERNEL double exchange_frequency(const Background& plasma, double energy) const {
        if (plasma.partners == 0 || world_.options.scattering > 0) return plasma.partners * world_.options.scattering;
        const double per_mass_number = atomic_mass / (elementary_charge * world_.mass);
        return plasma.partners * world_.rates.charge_exchange((plasma.temperature + energy / 1.5) * per_mass_number);
    }

    FLUMEN_KERNEL void add(int which, double value) {
        world_.tallies.add(place(), which, value);
        load += std::abs(value);
    }

    /// By the length of the track.
    FLUMEN_KERNEL void tally(const FlightCell& cell, const Background& plasma, double time, double frequency,
                             double energy) {
        if (is_molecule_) return add(Tallies::molecule_time, Tallies::molecule_unit * weight_ * time);
        const double absorbed = -weight_ * std::expm1(-plasma.ionisation * time);
        const double stay = absorbed * exec::reciprocal(plasma.ionisation);
        weight_ -= absorbed;
        const double exchanges = world_.options.scattering > 0 ? 0 : stay * frequency;
        const Real3 v = local_velocity();
        const double flow = v[0] * cell.field[0] + v[1] * cell.field[1] + v[2] * cell.field[2];
        add(batch_, Tallies::time_unit * stay);
        add(Tallies::exchanges, Tallies::count_unit * exchanges);
        add(Tallies::collision_flow, Tallies::flow_unit * (absorbed + exchanges) * flow);
        add(Tallies::collision_energy, Tallies::energy_unit * (absorbed + exchanges) * energy);
    }

    FLUMEN_KERNEL void scatter(double speed) {
        const float up = 2 * random_() - 1;
        const Vec<float, 2> level = random_.around(std::sqrt(1 - up * up));
        vx_ = speed * level[0];
        vy_ = speed * level[1];
        vz_ = speed * up;
    }

    FLUMEN_KERNEL void take_from_ions() {
        const Background& plasma = world_.background[place()];
        const Vec<double, 3>& b = world_.cells[cell_].field;
        const double thermal = exec::root_of_ratio(plasma.temperature, world_.mass);
        const Vec<float, 2> pair = random_.normals();
        aim(plasma.flow * b[0] + thermal * pair[0], plasma.flow * b[1] + thermal * pair[1],
            plasma.flow * b[2] + thermal * random_.normals()[0]);
    }

    /// The weight counts nuclei, so a molecule goes on as one of its two atoms.
    FLUMEN_KERNEL void collide(double square) {
        constexpr double franck_condon = 3;  // eV
        if (is_molecule_ || world_.options.scattering > 0)
            scatter(exec::root_of_ratio(is_molecule_ ? 2 * franck_condon / world_.mass : square, 1));
        else
            take_from_ions();
        is_molecule_ = false;
        depth_ = random_.exponential();
    }

    /// Makes it what the wall or a nozzle gives off. A molecule has the mean energy of a thermal flux, 2 T.
    FLUMEN_KERNEL double slow_speed() {
        is_molecule_ = world_.options.wall_temperature > 0;
        return exec::root_of_ratio(2 * (is_molecule_ ? world_.options.wall_temperature : world_.birth_energy),
                                   world_.mass);
    }

    /// By the cosine law.
    FLUMEN_KERNEL void leave_wall(const Surface& surface, double impact) {
        const bool is_fast = !is_molecule_ && surface.reflection > 0 && random_() < surface.reflection;
        const double kept = larger(surface.reflected_energy * impact, world_.birth_energy);
        const double speed = is_fast ? exec::root_of_ratio(2 * kept, world_.mass) : slow_speed();
        const FlightSide& normal = world_.cells[cell_].sides[surface.side];
        const float square = random_();
        const double inwards = std::sqrt(square);
        const Vec<float, 2> along = random_.around(std::sqrt(1 - square));
        aim(-speed * (inwards * normal.r + along[0] * normal.z), speed * along[1],
            -speed * (inwards * normal.z - along[0] * normal.r));
    }

    FLUMEN_KERNEL void meet(const Surface& surface, double energy) {
        if (!surface.is_wall) {
            const FlightSide& normal = world_.cells[cell_].sides[surface.side];
            const Real3 v = local_velocity();
            const double twice = 2 * larger(v[0] * normal.r + v[2] * normal.z, 1e-3);
            return aim(v[0] - twice * normal.r, v[1], v[2] - twice * normal.z);
        }
        if (surface.albedo < 1) {
            const double pumped = Tallies::count_unit * weight_ * (1 - surface.albedo);
            add(Tallies::pumped, pumped);
            world_.tallies.add(world_.tallies.places, Tallies::pumped_by_batch + batch_, pumped);
            weight_ *= surface.albedo;
        }
        leave_wall(surface, energy);
    }

    FLUMEN_KERNEL void play_roulette() {
        constexpr double light = 0.4;
        constexpr double revived = 0.8;
        if (weight_ >= light) return;
        is_alive = random_() * revived < weight_;
        weight_ = revived;
    }

    const World& world_;
    Random random_{};
    double x_ = 0, y_ = 0, z_ = 0;
    double vx_ = 0, vy_ = 0, vz_ = 0;
    double weight_ = 0;
    double depth_ = 0;  // the optical depth that is left to its next collision
    int cell_ = 0;
    int plane_ = 0;
    int batch_ = 0;
    int flights_ = 0;
    bool is_molecule_ = false;
};

}  // namespace flumen::edge
