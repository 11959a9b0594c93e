#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <unfray/core/transfer.hpp>
#include <unfray/mpi/comm.hpp>
#include <unfray/sort/detail/merge.hpp>
#include <unfray/sort/detail/permute.hpp>

// What all calls across ranks share: their memory, and the way of a View's rows to MPI and back.
namespace unfray::detail::collective {

template <class View>
std::int64_t row_bytes_of(View const& view) {
  return sorting::entries_in_row(view) * std::int64_t{sizeof(typename View::value_type)};
}

template <class View>
std::string describe_rows(View const& view) {
  std::string text = phrase({" ", name_of(typeid(typename View::value_type))});
  for (std::size_t axis = 1; axis < View::rank(); ++axis) text += phrase({"[", view.extent(axis), "]"});
  return text;
}

template <class View>
DynamicExtents<View> extents_with_rows(auto const& view, std::int64_t rows) {
  DynamicExtents<View> extents;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) extents[axis] = axis == 0 ? rows : view.extent(axis);
  return extents;
}

/// Rows travel packed: one after another, each with its last axis fastest.
template <class View>
auto packed_like(View const& view, void* memory, std::int64_t rows) {
  using Packed = Kokkos::View<typename View::non_const_data_type, Kokkos::LayoutRight, typename View::memory_space,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  return std::apply(
      [&](auto... extent) { return Packed(static_cast<typename Packed::pointer_type>(memory), extent...); },
      extents_with_rows<Packed>(view, rows));
}

template <class View>
bool is_packed(View const& view) {
  std::size_t stride = 1;
  for (std::size_t axis = View::rank(); axis-- > 0; stride *= view.extent(axis)) {
    if (view.extent(axis) > 1 && view.stride(axis) != stride) return false;
  }
  return true;
}

template <class Memory>
struct Workspace {
  sorting::SortWorkspace<Memory> local;
  Buffer<Memory> packed{"unfray::mpi::packed"};
  Buffer<Memory> table{"unfray::mpi::table"};
};

/// One public call. A Buffer that has served a size gives it again without allocating, so a call asks for all its
/// memory once while the ranks agree, and cannot fail later.
template <class Exec>
struct Call {
  using Memory = typename Exec::memory_space;

  Call(char const* call, Exec const& instance, mpi::Comm const& comm)
      : name(call), exec(instance), ranks(ranks_of(comm)), region(call) {}

  /// The next call may use the same buffers on another instance.
  ~Call() { exec.fence("unfray::mpi::finish"); }

  char* spare(std::int64_t bytes) const { return own.local.spare.template get<char>(name, exec, bytes); }
  char* packed(std::int64_t bytes) const { return own.packed.template get<char>(name, exec, bytes); }
  std::int64_t* table(std::int64_t size) const { return own.table.template get<std::int64_t>(name, exec, size); }

  char* host_copy(std::int64_t bytes) const {
    return ranks.host_buffer(name, ranks.options.takes_device_pointers ? 0 : host_copy_bytes<Exec>(bytes));
  }

  /// Room to send `sent` rows of any of the Views and to receive `received`, beside the spare buffer.
  template <class... Views>
  void reserve(std::int64_t sent, std::int64_t received, Views const&... views) const {
    packed(std::max(sent, received) * std::max({(is_packed(views) ? 0 : row_bytes_of(views))...}));
    host_copy((sent + received) * std::max({row_bytes_of(views)...}));
  }

  /// The first rows of `view`, where they are if they are packed, and otherwise copied to `buffer`.
  template <class View, class GetBuffer>
  void const* pack(View const& view, std::int64_t rows, GetBuffer const& buffer) const {
    if (is_packed(view)) return view.data();
    auto const copy = packed_like(view, buffer(rows * row_bytes_of(view)), rows);
    sorting::move_rows<false>(exec, copy, view, {{}, rows});
    return copy.data();
  }

  /// Lets fill(memory) write packed rows, and puts row i at `targets`[i] of `view`, or without targets at i.
  template <class View, class Fill>
  void unpack(View const& view, std::int64_t rows, sorting::AnyColumn targets, Fill const& fill) const {
    if (targets.data == nullptr && is_packed(view)) return fill(view.data());
    auto const copy = packed_like(view, packed(rows * row_bytes_of(view)), rows);
    fill(copy.data());
    sorting::move_rows<false>(exec, view, copy, {{}, rows, 0, 0, targets});
  }

  void exchange(void const* from, Numbers const& sent, void* to, Numbers const& received,
                std::int64_t row_bytes) const {
    exec.fence("unfray::mpi::exchange");
    auto const send = [&](void const* out, void* in) { ranks.exchange(out, sent, in, received, row_bytes); };
    if (ranks.options.takes_device_pointers) return send(from, to);
    std::span const leaving(static_cast<char const*>(from), sent.back() * row_bytes);
    std::span const arriving(static_cast<char*>(to), received.back() * row_bytes);
    through_host(exec, leaving, arriving, host_copy(std::ssize(leaving) + std::ssize(arriving)), send);
  }

  /// Sends the rows of `view` in `order`. `out` gets those that arrive, and may be `view`.
  template <class Out, class View>
  void ship(Out const& out, View const& view, sorting::AnyColumn order, Shipment const& shipment) const {
    std::int64_t const rows = shipment.sent.back();
    auto const sent = packed_like(view, spare(rows * row_bytes_of(view)), rows);
    sorting::move_rows<true>(exec, sent, view, {order, rows});
    unpack(out, shipment.received.back(), {},
           [&](void* to) { exchange(sent.data(), shipment.sent, to, shipment.received, row_bytes_of(view)); });
  }

  char const* name;
  Exec const& exec;
  Ranks& ranks;
  Region region;
  Workspace<Memory>& own = ranks.workspace<Workspace<Memory>>();
  sorting::SortCall<Exec> local{name, exec, own.local};
};

}  // namespace unfray::detail::collective
