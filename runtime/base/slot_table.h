// A copy-on-write array, under the shell's variables and the file tree. Copying it takes constant time.
//
// The cells lie in pages of 16, and a directory lists the pages. A copy shares the directory, and so every page. The
// first write to a page copies the directory and that page alone:
//
//     x=1; (x=2); echo $x      # the subshell copies the page that holds x, and the parent's is untouched
//
// A write must know that its page is private, and counting references on the way to each would be slow. So a table has
// a stamp, which it puts on each page that it finds to be its own. Being copied takes the stamp away, which disowns
// every page at once. None of this is billed: a subshell's price covers it.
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

  const T& operator[](uint32_t slot) const { return page_of(slot).cells[slot & kPageMask]; }
  // The cell if it can be written as it is, with one comparison; otherwise null.
  T* owned(uint32_t slot) {
    Page& page = page_of(slot);
    return page.owner == stamp_ ? &page.cells[slot & kPageMask] : nullptr;
  }
  T& edit(uint32_t slot) {
    T* cell = owned(slot);
    return cell ? *cell : take_page(slot);
  }

  // Lets any thread copy this table. It visits only the pages that are not frozen yet, and `parts` their cells.
  void freeze(auto& freezer, auto&& parts) const {
    stamp_ = kOwnsNothing;
    if (!directory_ || !freezer.freeze(*directory_)) return;
    const auto freeze_page = [&](const Ref<Page>& page) {
      if (!page || !freezer.freeze(*page)) return;
      for (const T& cell : page->cells) parts(cell);
    };
    for (const Ref<Page>& page : directory_->pages) freeze_page(page);
    for (const Ref<Group>& group : directory_->groups) {
      if (!freezer.freeze(*group)) continue;
      for (const Ref<Page>& page : group->pages) freeze_page(page);
    }
  }

  // Each slot of the pages that are not frozen.
  void each_unfrozen(auto&& visit) const {
    each_slot(size_, visit, [&](uint32_t slot, auto part_of) { return part_of(*this, slot)->frozen(); });
  }
  // Each slot, of either table, in the pages that the two do not share.
  void each_unshared(const SlotTable& other, auto&& visit) const {
    each_slot(size_ > other.size_ ? size_ : other.size_, visit, [&](uint32_t slot, auto part_of) {
      return slot < size_ && slot < other.size_ && part_of(*this, slot) == part_of(other, slot);
    });
  }

 private:
  static constexpr uint32_t kPageBits = 4;
  static constexpr uint32_t kPageMask = (1U << kPageBits) - 1;
  static constexpr uint32_t kGroupPages = 64;
  static constexpr uint64_t kOwnsNothing = UINT64_MAX;

  struct Page : Counted {
    uint64_t owner = 0;
    T cells[1U << kPageBits]{};
  };
  struct Group : Counted {
    Ref<Page> pages[kGroupPages];
  };
  // The first group's pages are one step nearer, and most tables have no others.
  struct Directory : Counted {
    Vector<Ref<Page>> pages;
    Vector<Ref<Group>> groups;
  };

  Page& page_of(uint32_t slot) const {
    const uint32_t page = slot >> kPageBits;
    if (page < kGroupPages) [[likely]]
      return *pages_[page];
    return *directory_->groups[page / kGroupPages - 1]->pages[page % kGroupPages];
  }

  // `skips` is asked about each group, and then about its pages.
  static void each_slot(uint32_t end, auto&& visit, auto&& skips) {
    constexpr uint32_t kGroupSlots = kGroupPages << kPageBits;
    const auto page = [](const SlotTable& table, uint32_t slot) { return &table.page_of(slot); };
    const auto group = [](const SlotTable& table, uint32_t slot) {
      return table.directory_->groups[slot / kGroupSlots - 1].get();
    };
    for (uint32_t slot = 0; slot < end;) {
      if (slot > 0 && slot % kGroupSlots == 0 && skips(slot, group)) slot += kGroupSlots;
      else if ((slot & kPageMask) == 0 && skips(slot, page)) slot += kPageMask + 1;
      else visit(slot++);
    }
  }

  // The place that holds a page, in a directory and a group that are ours alone. It is made if it is the next one.
  Ref<Page>& own_place(uint32_t page) {
    if (stamp_ == kOwnsNothing) stamp_ = fresh_table_stamp();
    if (!directory_ || !directory_->unique()) {
      directory_ = directory_ ? make<Directory>(*directory_) : make<Directory>();
      pages_ = directory_->pages.data();
    }
    if (page < kGroupPages) {
      if (page == directory_->pages.size()) directory_->pages.emplace_back();
      pages_ = directory_->pages.data();
      return pages_[page];
    }
    if (page / kGroupPages > directory_->groups.size()) directory_->groups.push_back(make<Group>());
    Ref<Group>& group = directory_->groups[page / kGroupPages - 1];
    if (!group->unique()) group = make<Group>(*group);
    return group->pages[page % kGroupPages];
  }

  [[gnu::noinline]] T& take_page(uint32_t slot) {
    Ref<Page>& page = own_place(slot >> kPageBits);
    if (!page->unique()) page = make<Page>(*page);
    page->owner = stamp_;
    return page->cells[slot & kPageMask];
  }

  [[gnu::noinline]] void add_pages(uint32_t size) {
    for (; size_ < size; size_ += 1U << kPageBits) own_place(size_ >> kPageBits) = make<Page>();
  }

  Ref<Directory> directory_;
  Ref<Page>* pages_ = nullptr;
  uint32_t size_ = 0;
  // Pages that bear this stamp are ours alone. Being copied gives it up.
  mutable uint64_t stamp_ = kOwnsNothing;
};

}  // namespace fuelsh
