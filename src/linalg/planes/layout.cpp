#include "linalg/planes/layout.hpp"

#include <algorithm>

#include "linalg/planes/for_each_plane.hpp"

namespace flumen::linalg {
namespace {

using Way = comm::Route::Way;

void ask_owners(comm::Route& route, const exec::Array<int>& ghosts, int first, exec::Array<int>& wanted_rows) {
    int* request = route.outbox<int>(Way::out);
    const int* ghost = ghosts.data();
    const int* item = route.sent_items();
    exec::for_each("halo.ask", route.sent(), [=] FLUMEN_DEVICE(int n) { request[n] = ghost[item[n]]; });
    route.start();
    const int* asked = route.finish<int>();
    wanted_rows.resize(route.received());
    int* wanted = wanted_rows.data();
    exec::for_each("halo.note", route.received(), [=] FLUMEN_DEVICE(int n) { wanted[n] = asked[n] - first; });
}

}  // namespace

PlaneLayout::PlaneLayout(const comm::Communicator& ranks, int planes, std::vector<int> starts, std::vector<int> ghosts)
    : ranks_(ranks), planes_(planes), starts_(std::move(starts)), ghosts_(std::move(ghosts)), route_(ranks) {
    std::vector<int> owners;
    owners.reserve(ghosts_.size());
    for (const int row : ghosts_)
        owners.push_back(static_cast<int>(std::ranges::upper_bound(starts_, row) - starts_.begin()) - 1);
    exec::Array<int> on_device;
    on_device.upload(owners);
    route_.plan(on_device);
    on_device.upload(ghosts_);
    ask_owners(route_, on_device, first(), wanted_rows_);
}

void PlaneLayout::exchange(exec::FieldView fields) const {
    const int planes = planes_;
    double* outbox = route_.outbox<double>(Way::back, fields.count * planes);
    const int* wanted = wanted_rows_.data();
    for_each_plane("halo.pack", route_.received() * fields.count, planes, [=] FLUMEN_DEVICE(int n, int k) {
        outbox[n * planes + k] = fields(n % fields.count, wanted[n / fields.count] * planes + k);
    });
    route_.start();
    const double* inbox = route_.finish<double>();
    const int* item = route_.sent_items();
    const int own = rows();
    for_each_plane("halo.unpack", route_.sent() * fields.count, planes, [=] FLUMEN_DEVICE(int n, int k) {
        fields(n % fields.count, (own + item[n / fields.count]) * planes + k) = inbox[n * planes + k];
    });
}

}  // namespace flumen::linalg
