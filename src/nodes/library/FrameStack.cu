// Each thread moves its own piece of every frame along by one, so the stack is updated in place.

template <class Piece>
__device__ __forceinline__ void push(const void *input, unsigned long long piece,
                                     unsigned long long pieces, int frames, bool has_started,
                                     void *output) {
    const Piece newest = static_cast<const Piece *>(input)[piece];
    Piece *slot = static_cast<Piece *>(output) + piece;
#pragma unroll 1
    for (int frame = 1; frame < frames; frame++, slot += pieces) {
        if (has_started) {
            *slot = slot[pieces];
        } else {
            *slot = newest;
        }
    }
    *slot = newest;
}

// `depths` has, for each piece, the frames in its stack: zero after a reset. `piece_bytes` divides
// a frame's size, so every piece is aligned.
extern "C" __global__ void frame_stack(const void *input, int pieces, int piece_bytes, int frames,
                                       unsigned char *depths, void *output) {
    const unsigned piece = blockIdx.x * blockDim.x + threadIdx.x;
    if (piece >= unsigned(pieces)) {
        return;
    }
    const bool has_started = depths[piece] == frames;
    if (!has_started) {
        depths[piece] = frames;
    }
    if (piece_bytes == 16) {
        push<uint4>(input, piece, pieces, frames, has_started, output);
    } else if (piece_bytes == 4) {
        push<unsigned>(input, piece, pieces, frames, has_started, output);
    } else {
        push<unsigned char>(input, piece, pieces, frames, has_started, output);
    }
}
