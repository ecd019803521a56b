// Points and closed contours in the poloidal plane.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace flumen::tokamak {

struct Point {
    double r = 0;
    double z = 0;

    friend Point operator+(Point a, Point b) { return {a.r + b.r, a.z + b.z}; }
    friend Point operator-(Point a, Point b) { return {a.r - b.r, a.z - b.z}; }
    friend Point operator*(double factor, Point a) { return {factor * a.r, factor * a.z}; }
};

inline double dot(Point a, Point b) { return a.r * b.r + a.z * b.z; }
/// Positive if `b` lies anticlockwise of `a`, with R to the right and Z up.
inline double cross(Point a, Point b) { return a.r * b.z - a.z * b.r; }
inline double length(Point a) { return std::sqrt(dot(a, a)); }
inline Point unit(Point a) { return (1 / length(a)) * a; }
/// By a quarter turn, anticlockwise.
inline Point turned(Point a) { return {-a.z, a.r}; }

/// Closed and anticlockwise, with no point twice in a row.
class Polygon {
public:
    /// Takes either orientation, open or closed. Throws an InputError that starts with `name` if it encloses nothing.
    Polygon(const std::vector<Point>& points, const std::string& name);

    /// Rows of R and Z. Titles, comments, empty rows and a leading count of the points are skipped.
    static Polygon read(const std::string& text, const std::string& file_name);

    const std::vector<Point>& points() const { return points_; }
    double perimeter() const { return arc_.back(); }
    bool contains(Point point) const;

    /// The point at a distance along the contour from its first.
    Point at(double arc) const;
    /// The distance along the contour to where it is nearest to `point`.
    double nearest(Point point) const;
    /// The distance along the contour to where the segment first meets it.
    std::optional<double> crossing(Point from, Point to) const;

private:
    Point after(std::size_t n) const { return points_[n + 1 == points_.size() ? 0 : n + 1]; }

    std::vector<Point> points_;
    std::vector<double> arc_;  // to each point, and round to the first again
};

}  // namespace flumen::tokamak
