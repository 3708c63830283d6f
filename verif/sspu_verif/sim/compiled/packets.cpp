#include "packets.h"

#include <deque>
#include <vector>

struct Packets::Storage {
  std::deque<std::vector<uint8_t>> queue;
  std::vector<uint8_t> draft;
};

Packets::Packets() noexcept : storage(new Storage) {}
Packets::~Packets() { delete storage; }

void Packets::publish() {
  count = storage->queue.size();
  front = count ? storage->queue.front().data() : nullptr;
  front_size = count ? storage->queue.front().size() : 0;
  draft = storage->draft.data();
  draft_size = storage->draft.size();
}

void Packets::resize_draft(size_t size) noexcept {
  storage->draft.resize(size);
  publish();
}

void Packets::push_draft(size_t size) noexcept {
  storage->draft.resize(size);
  storage->queue.emplace_back().swap(storage->draft);
  publish();
}

void Packets::pop() noexcept {
  storage->queue.pop_front();
  publish();
}

void Packets::clear() noexcept {
  storage->queue.clear();
  publish();
}
