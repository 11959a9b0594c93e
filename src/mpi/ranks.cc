// The only file that calls MPI.
#include <algorithm>
#include <climits>
#include <new>
#include <numeric>
#include <unfray/core/error.hpp>
#include <unfray/core/host_memory.hpp>
#include <unfray/mpi/detail/ranks.hpp>
#include <utility>

namespace unfray::detail::collective {
namespace {

/// MPI returns from a failure only if the user's communicator asks for that.
void require_success(int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  fail("unfray::mpi", {"MPI failed: ", std::string_view(text, length)});
}

bool mpi_is_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

/// MPI gives an operation no state but its datatype, so that carries the function under this key.
int join_key() {
  static int const key = [] {
    int made = 0;
    require_success(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made, nullptr));
    return made;
  }();
  return key;
}

void run_join(void* earlier, void* later, int* count, MPI_Datatype* type) {
  JoinItems const* join_items = nullptr;
  int is_found = 0;
  MPI_Type_get_attr(*type, join_key(), static_cast<void*>(&join_items), &is_found);
  (*join_items)(static_cast<char const*>(earlier), static_cast<char*>(later), *count);
}

}  // namespace

Ranks::Ranks(MPI_Comm comm, mpi::Options const& given) : options(given) {
  constexpr char const* call = "unfray::mpi::Comm";
  if (!mpi_is_running()) fail(call, {"MPI must be running: call MPI_Init first"});
  int joins_two_groups = 0;
  if (comm != MPI_COMM_NULL) require_success(MPI_Comm_test_inter(comm, &joins_two_groups));
  if (comm == MPI_COMM_NULL || joins_two_groups != 0) fail(call, {"the communicator must be an intracommunicator"});
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm node = MPI_COMM_NULL;
  require_success(MPI_Comm_dup(comm, &own));
  handle_ = MPI_Comm_c2f(own);
  try {
    MPI_Comm_rank(own, &rank);
    MPI_Comm_size(own, &size);
    require_success(MPI_Comm_split_type(own, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MPI_Comm_size(node, &size_on_node);
    MPI_Comm_free(&node);
    agree(call, [&] {
      if (options.max_message_bytes < 1 || options.max_message_bytes > INT_MAX) {
        fail(call, {"max_message_bytes must be from 1 to ", INT_MAX, ", but is ", options.max_message_bytes});
      }
      return phrase({"with max_message_bytes ", options.max_message_bytes});
    });
  } catch (...) {
    MPI_Comm_free(&own);
    throw;
  }
}

Ranks::~Ranks() {
  if (!mpi_is_running()) return;
  MPI_Comm own = MPI_Comm_f2c(handle_);
  MPI_Comm_free(&own);
}

void Ranks::count_round(std::int64_t bytes) { traffic = {traffic.rounds + 1, traffic.bytes + bytes}; }

std::string Ranks::text_of(int owner, std::string text) const {
  constexpr int longest = 2000;
  text.resize(longest);
  require_success(MPI_Bcast(text.data(), longest, MPI_CHAR, owner, MPI_Comm_f2c(handle_)));
  return text.substr(0, text.find('\0'));
}

std::int64_t Ranks::agree(char const* call, std::function<std::string()> const& prepare, std::int64_t offer) {
  std::string text;
  bool has_failed = true;
  try {
    std::string const description = prepare();
    text = phrase({call, description.empty() ? "" : " ", description});
    has_failed = false;
  } catch (std::bad_alloc const&) {
    text = "out of memory";
  } catch (std::exception const& error) {
    text = error.what();
    if (std::string const prefix = phrase({call, ": "}); text.starts_with(prefix)) text.erase(0, prefix.size());
  }
  // This has one size in every call, so ranks that make different calls still meet here.
  std::int64_t const hash = hash_of(text);
  std::int64_t least[] = {has_failed ? rank : size, hash, ~hash, offer};
  require_success(MPI_Allreduce(MPI_IN_PLACE, least, 4, MPI_INT64_T, MPI_MIN, MPI_Comm_f2c(handle_)));
  count_round(sizeof(least));
  if (least[0] < size) fail(call, {"on rank ", least[0], ", ", text_of(static_cast<int>(least[0]), text)});
  if (least[1] == ~least[2]) return least[3];

  std::string const first = text_of(0, text);
  std::int64_t first_hash = hash;
  require_success(MPI_Bcast(&first_hash, 1, MPI_INT64_T, 0, MPI_Comm_f2c(handle_)));
  int other = hash == first_hash ? size : rank;
  require_success(MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, MPI_Comm_f2c(handle_)));
  fail(call, {"the ranks must agree, but rank 0 calls ", first, "; and rank ", other, " calls ", text_of(other, text)});
}

void Ranks::add(std::span<std::int64_t> numbers) {
  require_success(MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_INT64_T, MPI_SUM,
                                MPI_Comm_f2c(handle_)));
  count_round(8 * std::ssize(numbers));
}

void Ranks::add_lower(std::span<std::int64_t> numbers) {
  require_success(MPI_Exscan(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_INT64_T, MPI_SUM,
                             MPI_Comm_f2c(handle_)));
  if (rank == 0) std::ranges::fill(numbers, 0);
  count_round(8 * std::ssize(numbers));
}

void Ranks::join(char* items, std::int64_t count, std::int64_t item_bytes, JoinItems const& join_items, bool commutes) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;
  require_success(MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &type));
  require_success(MPI_Type_commit(&type));
  require_success(MPI_Type_set_attr(type, join_key(), const_cast<JoinItems*>(&join_items)));
  require_success(MPI_Op_create(run_join, commutes ? 1 : 0, &operation));
  std::int64_t const step = std::max<std::int64_t>(1, options.max_message_bytes / item_bytes);
  for (std::int64_t first = 0; first < count; first += step) {
    auto const part = static_cast<int>(std::min(step, count - first));
    require_success(
        MPI_Allreduce(MPI_IN_PLACE, items + first * item_bytes, part, type, operation, MPI_Comm_f2c(handle_)));
    count_round(part * item_bytes);
  }
  MPI_Op_free(&operation);
  MPI_Type_free(&type);
}

Shipment Ranks::announce(Numbers sent) {
  Numbers counts(size + 1);
  std::adjacent_difference(sent.begin(), sent.end(), counts.begin());
  Numbers received(size + 1);
  require_success(MPI_Alltoall(&counts[1], 1, MPI_INT64_T, &received[1], 1, MPI_INT64_T, MPI_Comm_f2c(handle_)));
  count_round(8 * (size - 1));
  std::partial_sum(received.begin(), received.end(), received.begin());
  return {std::move(sent), std::move(received)};
}

// MPI_Alltoallv counts its offsets in an int. In step k each rank sends to the one k after it, so none is swamped.
void Ranks::exchange(void const* from, Numbers const& sent, void* to, Numbers const& received, std::int64_t row_bytes) {
  constexpr int steps_in_flight = 32;
  std::vector<MPI_Request> requests;
  auto const post = [&](auto const& start, auto* memory, Numbers const& offsets, int peer) {
    std::int64_t const end = offsets[peer + 1] * row_bytes;
    for (std::int64_t byte = offsets[peer] * row_bytes; byte < end; byte += options.max_message_bytes) {
      auto const bytes = static_cast<int>(std::min(options.max_message_bytes, end - byte));
      require_success(start(memory + byte, bytes, MPI_BYTE, peer, 0, MPI_Comm_f2c(handle_), &requests.emplace_back()));
    }
  };
  for (int step = 0; step < size; ++step) {
    post(MPI_Irecv, static_cast<char*>(to), received, (rank - step + size) % size);
    post(MPI_Isend, static_cast<char const*>(from), sent, (rank + step) % size);
    if ((step + 1) % steps_in_flight != 0 && step + 1 < size) continue;
    for (MPI_Request& request : requests) require_success(MPI_Wait(&request, MPI_STATUS_IGNORE));
    requests.clear();
  }
  count_round((sent.back() - (sent[rank + 1] - sent[rank])) * row_bytes);
}

char* Ranks::host_buffer(char const* call, std::int64_t bytes) {
  if (bytes <= host_bytes_) return host_.get();
  release_host_memory(std::exchange(host_bytes_, 0));
  host_.reset();
  claim_host_memory(call, "unfray::mpi::host_buffer", bytes);
  host_ = std::make_unique_for_overwrite<char[]>(bytes);
  host_bytes_ = bytes;
  return host_.get();
}

void Ranks::free_buffers() {
  workspaces_.clear();
  host_.reset();
  host_bytes_ = 0;
}

}  // namespace unfray::detail::collective
