// The memory behind tensors in compiled programs. Safe to use from many threads.
//
// A loop asks for the same few sizes again and again, and fresh memory costs a page fault for every
// page. So freed buffers are kept, by size, for the next request.
#pragma once

#include <cstddef>
#include <span>

namespace toy::runtime {

/// Aligned for any vector. Throws ProgramError when memory runs out.
void *allocateBuffer(size_t bytes);
void freeBuffer(void *buffer);

size_t countLiveBuffers();

/// Frees every live buffer but those in `kept`, and gives all spare memory back to the system. A
/// run that fails leaves its buffers behind, and so does a variable that the REPL replaces.
void freeBuffersExcept(std::span<void *const> kept);

} // namespace toy::runtime
