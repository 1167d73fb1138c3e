// What the audio thread and the link's thread share. segue_host/bridge/wire.py has the same layouts.
#pragma once
#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <string_view>
#include <vector>

constexpr double TICKS_PER_QUARTER = 960;
constexpr int PEDAL = 128, KEYS = PEDAL + 1;  // the sustain pedal is held and released like one more key
using Midi = std::array<uint8_t, 3>;

// To the app. MARK is a change of transport, tempo or meter; BREAK ends a stretch that was played without a jump.
enum class Kind : uint8_t { TICK, MARK, BREAK, MIDI, LOST };
struct Record {
    double quarter, loopStart, loopEnd;
    float bpm, blockSeconds;
    uint8_t numerator, denominator, playing;
    Kind kind;
    Midi midi;
};

// From the app, during a jam.
struct Cue {
    double quarter;
    Midi midi;
};

struct Note {
    int32_t startTick, endTick;
    uint8_t channel, key, velocity;  // with no velocity, it is a note of the track's own that the take leaves out
    uint8_t chased;                  // whether it is struck when playback starts inside it
    double start() const { return startTick / TICKS_PER_QUARTER; }
    double end() const { return endTick / TICKS_PER_QUARTER; }
};
static_assert(sizeof(Record) == 40 && sizeof(Cue) == 16 && sizeof(Note) == 12);

struct Take {
    std::vector<Note> notes;  // by start
    double longest = 0;

    // "1:" and the notes in hexadecimal. Another version plays nothing, and a note that makes no sense is left out.
    explicit Take(std::string_view text = "") {
        if (text.substr(0, 2) != "1:") return;
        for (text.remove_prefix(2); text.size() >= 2 * sizeof(Note); text.remove_prefix(2 * sizeof(Note))) {
            Note note{};
            for (size_t i = 0; i < sizeof note; ++i)
                std::from_chars(&text[2 * i], &text[2 * i] + 2, reinterpret_cast<uint8_t*>(&note)[i], 16);
            const bool inOrder =
                note.startTick < note.endTick && (notes.empty() || notes.back().start() <= note.start());
            if (!inOrder || note.channel > 15 || note.key > PEDAL || note.velocity > 127) continue;
            notes.push_back(note);
            longest = std::max(longest, note.end() - note.start());
        }
    }

    auto from(double quarter) const {
        return std::partition_point(notes.begin(), notes.end(),
                                    [=](const Note& note) { return note.start() < quarter; });
    }
};

// A queue between one writing and one reading thread, in which neither waits.
template <typename Item, size_t SIZE>
class Ring {
    std::array<Item, SIZE> items{};
    std::atomic<size_t> written{0}, read{0};

public:
    bool push(const Item& item) {
        if (written - read == SIZE) return false;
        items[written % SIZE] = item;
        ++written;
        return true;
    }
    const Item* front() const { return read == written ? nullptr : &items[read % SIZE]; }
    void pop() { ++read; }
};

struct Shared {
    Ring<Record, 8192> records;
    Ring<Cue, 1024> cues;
    std::atomic<Take*> incoming{nullptr}, retired{nullptr};  // the audio thread neither makes nor frees a take
    std::atomic<int> part{0};
    std::atomic<bool> running{false}, linked{false}, jamming{false}, showWanted{false};

    ~Shared() { offer(nullptr); }
    void offer(Take* take) {
        delete incoming.exchange(take);
        delete retired.exchange(nullptr);
    }
};
