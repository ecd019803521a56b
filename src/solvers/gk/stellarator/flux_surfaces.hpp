// The nested surfaces of a field that depends on phi, fitted to its lines. A surface's label s is its distance from the
// axis, outwards at phi = 0, over that of the last. With r and theta about the axis, (s / r)^2 is a short series in s
// and theta, even for flat ellipses; it is fitted on even sections of a period, and interpolated between them.
#pragma once

#include <array>
#include <optional>

#include "solvers/gk/stellarator/fields.hpp"

namespace flumen::gk {

class FluxSurfaces {
public:
    /// Refuses `geometry.axis` or `geometry.radii` if there is no axis, or a line within `last_radius` is lost.
    FluxSurfaces(const ToroidalField& field, double last_radius, const config::Section& keys);

    Point axis(double phi) const;
    double label(Point at, double phi) const;
    double largest_field(double label) const;
    /// The most that the label changes along a line, from a surface and for a period; NaN if a line is lost.
    double drift(double from_label) const;

    Point lower{HUGE_VAL, HUGE_VAL};  // the box round the last surface
    Point upper{-HUGE_VAL, -HUGE_VAL};

private:
    static constexpr int sections = 32;
    static constexpr int lines = 16;
    static constexpr int powers = 6;      // of s
    static constexpr int harmonics = 21;  // 1, cos(theta), sin(theta), and so on

    /// Along one ray from the axis.
    struct Series {
        std::array<double, powers> terms;
        /// s / r
        double steepness(double label) const;
    };
    struct Crossing {
        Point at;
        double label;
    };
    struct Section {
        Point axis;
        std::vector<double> coefficients;  // [power][harmonic]
    };

    static std::array<double, harmonics> waves_at(Point offset);
    Series series_along(Point offset, double phi) const;
    Point on_surface(double label, double theta, double phi) const;
    /// To the next section.
    Point follow(Point at, int section) const;
    Point follow_period(Point at) const;
    std::optional<Point> find_axis(Point guess, double size) const;
    void fit(Section& section, const std::vector<Crossing>& crossings) const;
    /// Calls `visit(section, weight)` for the four around `phi`.
    template <class Visit>
    void around(double phi, const Visit& visit) const;

    const ToroidalField& field_;
    double step_;  // between sections
    double last_radius_;
    std::array<Section, sections> sections_;
    std::array<double, lines + 1> largest_fields_{};  // from the axis to the last line
};

}  // namespace flumen::gk
