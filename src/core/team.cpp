// A rank that throws sends its error in place of its next part. Every exchange is the same
// collective operation, so it meets the others wherever they are, and nobody waits for ever.
#include "relent/team.hpp"

#include <exception>
#include <new>
#include <stdexcept>
#include <utility>

namespace relent {
namespace {

/// The last byte of a message.
enum Tag : char { fine, refusal, failure };

std::string tagged(std::string text, Tag tag) {
  text.push_back(tag);
  return text;
}

std::string_view untagged(std::string_view message) {
  return message.substr(0, message.size() - 1);
}

std::string current_error(const std::string& prefix) {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return tagged(prefix + error.what(), refusal);
  } catch (const std::bad_alloc&) {
    return tagged(prefix + "out of memory", failure);
  } catch (const std::exception& error) {
    return tagged(prefix + error.what(), failure);
  } catch (...) {
    return tagged(prefix + "an exception of an unknown type", failure);
  }
}

Team::Join with_first_error_winning(const Team::Join& join) {
  return [join](std::string_view earlier, std::string_view later) {
    if (earlier.back() != fine || later.back() != fine) {
      return std::string(earlier.back() != fine ? earlier : later);
    }
    try {
      return tagged(join(untagged(earlier), untagged(later)), fine);
    } catch (...) {
      return current_error("");
    }
  };
}

std::string join_nothing(std::string_view /*earlier*/, std::string_view /*later*/) { return {}; }

}  // namespace

std::string Team::detail_exchange(std::string part, const Join& join) {
  std::string whole = reduce(tagged(std::move(part), fine), with_first_error_winning(join));
  const char tag = whole.back();
  whole.pop_back();
  all_know_of_failure_ = tag != fine;
  if (tag == refusal) {
    throw std::invalid_argument(whole);
  }
  if (tag == failure) {
    throw std::runtime_error(whole);
  }
  return whole;
}

void Team::detail_together(const std::function<void()>& work) {
  all_know_of_failure_ = false;
  try {
    work();
    detail_exchange({}, join_nothing);
  } catch (...) {
    if (!std::exchange(all_know_of_failure_, true)) {
      reduce(current_error("rank " + std::to_string(rank_) + ": "),
             with_first_error_winning(join_nothing));
    }
    throw;
  }
}

}  // namespace relent
