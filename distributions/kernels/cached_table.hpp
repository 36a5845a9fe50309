#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace relent::detail::inline kernels {

/// A cache for a table that its owner can build again at any time, with the same bits.
///
/// Each thread holds the last few that it built, so a long list of distributions that are used one
/// after another takes no memory for tables. An owner keeps its table only after several builds.
template <class Table>
class CachedTable {
 public:
  /// The reference is valid until this thread next asks for a table of this type.
  template <class Build>
  /// Returns the cached table or `build()`'s, valid until this thread next asks for any `Table`.
  const Table& get(const Build& build) const {
    if (builds_.load(std::memory_order_relaxed) >= most_builds) {
      std::call_once(kept_once_, [&] { kept_ = std::make_unique<const Table>(build()); });
      return *kept_;
    }
    Recent& recent = recent_tables();
    for (const Slot& slot : recent.slots) {
      if (slot.owner == owner_) {
        return slot.table;
      }
    }
    builds_.fetch_add(1, std::memory_order_relaxed);
    Slot& slot = recent.slots[recent.turn++ % recent.slots.size()];
    slot = {owner_, build()};
    return slot.table;
  }

 private:
  static constexpr int most_builds = 4;  ///< After this many builds, the table is kept for good.

  /// One entry of a thread's cache.
  struct Slot {
    std::uint64_t owner = 0;  ///< The ID of the CachedTable that built `table`, or 0 if unused.
    Table table{};
  };
  /// A thread's cache: a ring buffer of the last tables that it built.
  struct Recent {
    std::array<Slot, 8> slots{};
    std::size_t turn = 0;  ///< Counts insertions; modulo 8, the next slot to overwrite.
  };

  static Recent& recent_tables() {
    thread_local Recent recent;
    return recent;
  }

  /// Returns a unique owner ID. An address would not do, since a later owner may reuse one.
  static std::uint64_t new_owner() {
    static std::atomic<std::uint64_t> count{0};
    return ++count;
  }

  std::uint64_t owner_ = new_owner();          ///< This object's key in the threads' caches.
  mutable std::atomic<int> builds_{0};         ///< How many temporary tables have been built.
  mutable std::once_flag kept_once_;           ///< Guards the building of `kept_`.
  mutable std::unique_ptr<const Table> kept_;  ///< Permanent table, after `most_builds` builds.
};

}  // namespace relent::detail::inline kernels
