// What the translator says about a form file: its unknowns, settings and point functions.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace flumen::xmhd {

using Mask = std::uint32_t;
constexpr bool has_bit(Mask mask, int bit) { return ((mask >> bit) & 1) != 0; }

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// A derivative of an unknown, or of its test function.
struct Factor {
    int unknown = 0;
    int poloidal = 0;  // 1, R, Z, RR, RZ, ZZ
    int toroidal = 0;  // how many times along φ
};

/// A number that point functions read. For all kinds but the first two, `of.unknown` says which one.
struct Input {
    enum Kind : int { state, rate, coefficient, source, geometry, applied } kind;
    Factor of;
};

/// A number that a point function gives.
struct Result {
    Factor test;
    Factor trial;
    std::vector<Mask> needs;  // it is zero unless all conditions of one of these hold
};

enum class Purpose : int {
    volume_residual,
    volume_jacobian,
    wall_residual,
    wall_jacobian,
    field,
    mode_field,
    integral,
    mode_integral,
    wall_integral
};

struct Routine {
    int id;
    Purpose purpose;
    std::vector<int> inputs;
    std::vector<Result> results;
};

struct Setting {
    enum Kind : int { parameter, coefficient, source, flag } kind;
    std::string name;
    std::string fallback;
    std::string help;  // empty if it is no key
    double least;
    int first;  // among the parameters, or among the coefficients and sources
    int components;
    Mask equations;  // by the unknowns that they are tested with
};

struct Measure {
    std::string name;
    std::string unit;
};

struct Form {
    std::vector<std::string> unknowns;
    std::vector<std::string> conditions;  // "torus", "three_d", then all that `when` asks about
    std::vector<Setting> settings;
    std::vector<Input> inputs;  // x and the weight come first
    std::vector<Routine> routines;
    std::vector<Measure> fields;
    std::vector<Measure> integrals;
    std::vector<Measure> mode_integrals;
    std::vector<Measure> wall_integrals;

    int unknown_count() const { return static_cast<int>(unknowns.size()); }
    int unknown(const std::string& name) const;
    Mask mask_of(const std::vector<std::string>& names) const;
    const Setting& setting(const std::string& name) const;
    /// The unknowns whose time derivative appears in no equation of their own.
    Mask algebraic_unknowns() const;
};

const Form& mhd_form();
const Form& elliptic_form();

}  // namespace flumen::xmhd
