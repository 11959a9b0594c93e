#pragma once

#include <mpi.h>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeindex>
#include <unfray/core/error.hpp>
#include <unfray/mpi/options.hpp>
#include <vector>

namespace unfray::detail::collective {

using Numbers = std::vector<std::int64_t>;

/// Where the rows for each rank start among those sent, and the rows from each among those received; then the totals.
struct Shipment {
  Numbers sent;
  Numbers received;
};

/// Joins `count` items of lower ranks into those of higher ones.
using JoinItems = std::function<void(char const* earlier, char* later, std::int64_t count)>;

/// Every use of MPI, and the memory that a Comm keeps. It knows neither Kokkos nor the type of any data.
class Ranks {
 public:
  Ranks(MPI_Comm comm, mpi::Options const& given);
  Ranks(Ranks const&) = delete;
  Ranks& operator=(Ranks const&) = delete;
  ~Ranks();

  /// Each call starts here. `prepare` makes all its checks and allocations, and describes what ranks must have in
  /// common. If it throws on any rank, or the descriptions differ, all ranks throw. Gives the least of their offers.
  std::int64_t agree(char const* call, std::function<std::string()> const& prepare, std::int64_t offer = 0);

  /// Each number becomes its sum over all ranks, or over the lower ones.
  void add(std::span<std::int64_t> numbers);
  void add_lower(std::span<std::int64_t> numbers);
  void join(char* items, std::int64_t count, std::int64_t item_bytes, JoinItems const& join_items, bool commutes);

  /// Learns what arrives, from what each rank sends.
  Shipment announce(Numbers sent);
  void exchange(void const* from, Numbers const& sent, void* to, Numbers const& received, std::int64_t row_bytes);

  /// Host memory that only grows, and then loses its content.
  char* host_buffer(char const* call, std::int64_t bytes);
  void free_buffers();

  template <class Workspace>
  Workspace& workspace() {
    std::shared_ptr<void>& own = workspaces_[typeid(Workspace)];
    if (own == nullptr) own = std::make_shared<Workspace>();
    return *static_cast<Workspace*>(own.get());
  }

  mpi::Options options;
  mpi::Traffic traffic;
  int rank = 0;
  int size = 0;
  int size_on_node = 0;
  std::int64_t routes_made = 0;

 private:
  std::string text_of(int owner, std::string text) const;
  void count_round(std::int64_t bytes);

  /// The Fortran handle is an integer in every MPI, so no other object file depends on which one is used.
  MPI_Fint handle_ = 0;
  std::map<std::type_index, std::shared_ptr<void>> workspaces_;
  std::unique_ptr<char[]> host_;
  std::int64_t host_bytes_ = 0;
};

/// For descriptions.
std::string phrase(std::initializer_list<MessagePart> parts);
std::string name_of(std::type_info const& type);
std::string checksum_of(std::span<std::int64_t const> numbers);
std::int64_t hash_of(std::string_view bytes);

}  // namespace unfray::detail::collective
