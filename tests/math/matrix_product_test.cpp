#include "math/matrix_product.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "support/targets.hpp"

namespace relent::detail {
namespace {

enum class Layout { by_rows, by_columns, scattered };
enum class Addend { none, per_column, per_row, result };

/// Small whole numbers, whose sums are exact in any order.
template <class T>
std::vector<T> whole_numbers(Index count, std::minstd_rand& random) {
  std::vector<T> values(count);
  for (T& value : values) {
    value = static_cast<T>(random() % 19) - 9;
  }
  return values;
}

/// The storage ends with the last element, so that a sanitizer sees any read past it.
template <class T>
MatrixView<T> fill(std::vector<T>& storage, Index rows, Index columns, Layout layout,
                   std::minstd_rand& random) {
  MatrixView<T> view = layout == Layout::by_rows      ? MatrixView<T>{nullptr, columns, 1}
                       : layout == Layout::by_columns ? MatrixView<T>{nullptr, 1, rows}
                                                      : MatrixView<T>{nullptr, 2 * columns + 1, 2};
  const Index last = (rows - 1) * view.row_stride + (columns - 1) * view.column_stride;
  storage = whole_numbers<T>(rows * columns == 0 ? 0 : last + 1, random);
  view.data = storage.data();
  return view;
}

template <class T>
void check_product(Index rows, Index columns, Index depth, std::minstd_rand& random) {
  const auto a_layout = static_cast<Layout>(random() % 5 / 2);
  const auto b_layout = static_cast<Layout>(random() % 5 / 2);
  const auto addend = static_cast<Addend>(random() % 4);
  const Index stride = columns + static_cast<Index>(random() % 2);
  INFO(rows, " x ", depth, " x ", columns, ", layouts ", a_layout, " and ", b_layout, ", addend ",
       addend, ", stride ", stride);
  std::vector<T> a;
  std::vector<T> b;
  const std::vector<T> bias = whole_numbers<T>(addend == Addend::per_row ? rows : columns, random);
  const std::vector<T> before = whole_numbers<T>(rows * stride, random);
  std::vector<T> out = before;
  const std::array<MatrixView<T>, 4> addends{
      {{}, {bias.data(), 0, 1}, {bias.data(), 1, 0}, {out.data(), stride, 1}}};
  const MatrixProduct<T> p{rows,
                           columns,
                           depth,
                           fill(a, rows, depth, a_layout, random),
                           fill(b, depth, columns, b_layout, random),
                           out.data(),
                           stride,
                           addends[static_cast<int>(addend)]};
  std::vector<T> expected = before;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      T sum = addend == Addend::none ? 0 : *p.addend.at(i, j);
      for (Index k = 0; k < depth; ++k) {
        sum += *p.a.at(i, k) * *p.b.at(k, j);
      }
      expected[i * stride + j] = sum;
    }
  }
  test::for_each_target([&] {
    std::copy(before.begin(), before.end(), out.begin());
    multiply(p);
    CHECK(out == expected);
  });
}

TEST_CASE_TEMPLATE("matrix products match a triple loop in every layout", T, float, double) {
  std::minstd_rand random(1);
  for (const Index rows : {0, 1, 2, 3, 5, 6, 7, 10, 17}) {
    for (const Index columns : {0, 1, 2, 3, 8, 15, 16, 17, 33, 48, 64, 65, 131}) {
      for (const Index depth : {0, 1, 2, 7, 16, 33, 50, 256, 257, 530}) {
        check_product<T>(rows, columns, depth, random);
      }
    }
  }
  for (int repeat = 0; repeat < 4; ++repeat) {
    check_product<T>(1031, 5, 260, random);
    check_product<T>(515, 70, 31, random);
    check_product<T>(1031, 1, 70, random);
  }
}

}  // namespace
}  // namespace relent::detail
