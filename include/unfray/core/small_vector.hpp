#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>

namespace unfray::detail {

/// A vector of plain items that stays off the heap up to `Inline` of them, which keeps the planning of tiny jobs quick.
template <class T, int Inline = 8>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  SmallVector() noexcept : data_(reinterpret_cast<T*>(inline_)) {}
  SmallVector(std::initializer_list<T> items) : SmallVector() { append(items); }
  SmallVector(int size, T const& item) : SmallVector() { resize(size, item); }
  [[gnu::noinline]] SmallVector(SmallVector const& other) : SmallVector() { append(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(SmallVector const& other) {
    if (this == &other) return *this;
    size_ = 0;
    append(other);
    return *this;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  T const* begin() const { return data_; }
  T const* end() const { return data_ + size_; }
  T& operator[](int index) { return data_[index]; }
  T const& operator[](int index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  T const& back() const { return data_[size_ - 1]; }

  void push_back(T item) {
    if (size_ == capacity_) grow();
    data_[size_++] = item;
  }

  template <class Items>
  void append(Items const& items) {
    for (T const& item : items) push_back(item);
  }

  void resize(int size, T const& item = {}) {
    while (size_ < size) push_back(item);
    size_ = size;
  }

  void erase(int index) {
    for (--size_; index < size_; ++index) data_[index] = data_[index + 1];
  }

  /// The position of `item`, or -1.
  int find(T const& item) const {
    for (int index = 0; index < size_; ++index) {
      if (data_[index] == item) return index;
    }
    return -1;
  }

  bool contains(T const& item) const { return find(item) >= 0; }

  bool operator==(SmallVector const& other) const {
    int index = 0;
    while (index < size_ && index < other.size_ && data_[index] == other.data_[index]) ++index;
    return index == size_ && index == other.size_;
  }

 private:
  static constexpr std::size_t item_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer

  [[gnu::noinline]] void grow() {
    auto* const larger = static_cast<T*>(::operator new(item_bytes * capacity_ * 2));
    std::memcpy(static_cast<void*>(larger), static_cast<void const*>(data_), item_bytes * size_);
    release();
    data_ = larger;
    capacity_ *= 2;
  }

  void release() {
    if (capacity_ > Inline) ::operator delete(static_cast<void*>(data_));
  }

  T* data_;
  int size_ = 0;
  int capacity_ = Inline;
  alignas(T) std::byte inline_[item_bytes * Inline];
};

}  // namespace unfray::detail
