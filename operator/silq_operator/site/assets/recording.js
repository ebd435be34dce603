// Reads the chunks that evidence/recording.py writes, unpacking only those that are looked at.
"use strict";

const REELS_KEPT = 8;

class Recording {
  constructor(chunks) {
    this.chunks = chunks;
    this.unpacked = new Map();
    this.depthChanges = chunks
      .flatMap((chunk) => chunk.depths)
      .filter(([, depth], index, all) => depth !== (all[index - 1]?.[1] ?? 0));
  }

  // The recorded frame nearest to the one wanted, in the direction of travel: a follower can leave gaps.
  nearest(frame, forwards) {
    const chunk = forwards
      ? (this.chunks.find((each) => each.last >= frame) ?? this.chunks.at(-1))
      : (this.chunks.findLast((each) => each.first <= frame) ?? this.chunks[0]);
    return Math.min(Math.max(frame, chunk.first), chunk.last);
  }

  // A recorded frame's screen, and the frames that led to it.
  async at(frame) {
    const index = this.chunks.findIndex((chunk) => chunk.last >= frame);
    const [earlier, whole] = await Promise.all([index ? this.unpack(index - 1) : [], this.unpack(index)]);
    const frames = whole.slice(0, frame - this.chunks[index].first + 1);
    const text = [], colours = [];
    for (const { changes } of frames) {
      for (const [start, characters, codes] of changes) {
        for (let offset = 0; offset < characters.length; offset++) {
          text[start + offset] = characters[offset];
          colours[start + offset] = codes[offset];
        }
      }
    }
    return { ...frames.at(-1), text: text.join(""), colours: colours.join(""), history: [...earlier, ...frames] };
  }

  unpack(index) {
    const frames = this.unpacked.get(index) ?? inflate(this.chunks[index]);
    this.unpacked.delete(index);
    this.unpacked.set(index, frames);
    if (this.unpacked.size > REELS_KEPT) this.unpacked.delete(this.unpacked.keys().next().value);
    return frames;
  }
}

async function inflate(chunk) {
  const stream = new DecompressionStream("deflate"), writer = stream.writable.getWriter();
  writer.write(Uint8Array.from(atob(chunk.frames), (character) => character.charCodeAt(0)));
  writer.close();
  const frames = await new Response(stream.readable).json();
  return frames.map(([seconds, key, depth, cursor, messages, changes], offset) => (
    { frame: chunk.first + offset, seconds, key, depth, cursor, messages, changes }
  ));
}
