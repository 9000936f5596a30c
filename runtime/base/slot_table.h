// A copy-on-write array in pages: copying it is constant time, and a write copies only the page that it touches.
#pragma once

#include <cstdint>

#include "runtime/base/ref.h"

namespace fuelsh {

// A number that no other table of any thread has had.
uint64_t fresh_table_stamp();

template <class T>
class SlotTable {
 public:
  SlotTable() = default;
  SlotTable(const SlotTable& other) : directory_(other.directory_), pages_(other.pages_), size_(other.size_) {
    if (directory_ && !directory_->frozen()) other.stamp_ = kOwnsNothing;
  }
  SlotTable& operator=(const SlotTable&) = delete;

  // How many slots exist, each starting as T{}.
  uint32_t size() const { return size_; }
  void grow_to(uint32_t size) {
    if (size > size_) [[unlikely]]
      add_pages(size);
  }

  const T& operator[](uint32_t slot) const { return pages_[slot >> kPageBits]->cells[slot & kPageMask]; }
  // The cell if it can be written as it is, with one comparison; otherwise null.
  T* owned(uint32_t slot) {
    Page& page = *pages_[slot >> kPageBits];
    return page.owner == stamp_ ? &page.cells[slot & kPageMask] : nullptr;
  }
  T& edit(uint32_t slot) {
    T* cell = owned(slot);
    return cell ? *cell : take_page(slot);
  }

  // Lets any thread copy this table, which must then live forever.
  void freeze() {
    directory_->freeze();
    for (const Ref<Page>& page : directory_->pages) page->freeze();
    stamp_ = kOwnsNothing;
  }

 private:
  static constexpr uint32_t kPageBits = 4;
  static constexpr uint32_t kPageMask = (1U << kPageBits) - 1;
  static constexpr uint64_t kOwnsNothing = UINT64_MAX;

  struct Page : Counted {
    uint64_t owner = 0;
    T cells[1U << kPageBits]{};
  };
  struct Directory : Counted {
    Vector<Ref<Page>> pages;
  };

  void own_directory() {
    if (stamp_ == kOwnsNothing) stamp_ = fresh_table_stamp();
    if (directory_ && directory_->unique()) return;
    owe(price::kAllocation + (size_ >> kPageBits));
    directory_ = directory_ ? make<Directory>(*directory_) : make<Directory>();
    pages_ = directory_->pages.data();
  }

  [[gnu::noinline]] T& take_page(uint32_t slot) {
    own_directory();
    Ref<Page>& page = pages_[slot >> kPageBits];
    if (!page->unique()) {
      owe(2 * price::kAllocation);
      page = make<Page>(*page);
    }
    page->owner = stamp_;
    return page->cells[slot & kPageMask];
  }

  [[gnu::noinline]] void add_pages(uint32_t size) {
    own_directory();
    while (size_ < size) {
      owe(price::kAllocation);
      directory_->pages.push_back(make<Page>());
      pages_ = directory_->pages.data();
      size_ += 1U << kPageBits;
    }
  }

  Ref<Directory> directory_;
  Ref<Page>* pages_ = nullptr;
  uint32_t size_ = 0;
  // Pages that bear this stamp are ours alone. Being copied gives it up.
  mutable uint64_t stamp_ = kOwnsNothing;
};

}  // namespace fuelsh
