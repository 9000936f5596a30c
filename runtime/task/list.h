// An intrusive list: joining and leaving never allocate, so destructors may do both.
#pragma once

namespace fuelsh {

template <class T>
class Link {
 public:
  explicit Link(T* owner = nullptr) : owner_(owner) {}
  ~Link() { unlink(); }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }
  // Null at the end of the list.
  T* next() const { return next_->owner_; }

 private:
  template <class>
  friend class List;
  T* owner_;
  Link* previous_ = this;
  Link* next_ = this;
};

template <class T>
class List {
 public:
  T* front() const { return head_.next(); }
  bool empty() const { return front() == nullptr; }
  void pop_front() { head_.next_->unlink(); }
  // Takes `link` out of whichever list it was in.
  void push_back(Link<T>& link) {
    link.unlink();
    link.previous_ = head_.previous_;
    link.next_ = &head_;
    head_.previous_->next_ = &link;
    head_.previous_ = &link;
  }

 private:
  Link<T> head_;
};

}  // namespace fuelsh
