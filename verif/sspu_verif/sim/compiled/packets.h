// A queue of packets. Its containers are hidden, so that they are compiled once for all cores.
#pragma once
#include <cstddef>
#include <cstdint>

class Packets {
 public:
  size_t count = 0;
  const uint8_t *front = nullptr;
  size_t front_size = 0;
  // Room in which to write the next packet.
  uint8_t *draft = nullptr;
  size_t draft_size = 0;

  Packets() noexcept;
  Packets(const Packets &) = delete;
  ~Packets();
  void resize_draft(size_t size) noexcept;
  void push_draft(size_t size) noexcept;
  void pop() noexcept;
  void clear() noexcept;

 private:
  struct Storage;
  Storage *storage;
  void publish();
};
