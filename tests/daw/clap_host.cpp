// Plays Segue.clap in a loop of one 6/8 bar at 100 bpm, with a held key going in: a block for each byte of input.
// Prints each MIDI message after its frame and, at the end, how often `process` allocated, freed or locked.
#include <dlfcn.h>
#include <pthread.h>

#include <cmath>
#include <cstdio>

#include "src/clap/entry.h"
#include "src/clap/plugin-factory.h"

static thread_local bool processing;
static long sins, frame;

extern "C" void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void*, size_t),
    __libc_free(void*);
extern "C" void* malloc(size_t size) { return sins += processing, __libc_malloc(size); }
extern "C" void* calloc(size_t count, size_t size) { return sins += processing, __libc_calloc(count, size); }
extern "C" void* realloc(void* old, size_t size) { return sins += processing, __libc_realloc(old, size); }
extern "C" void free(void* old) { sins += processing && old, __libc_free(old); }
extern "C" int pthread_mutex_lock(pthread_mutex_t* mutex) {
    static auto real = reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
    return sins += processing, real(mutex);
}

int main(int, char** words) {
    const auto entry = static_cast<const clap_plugin_entry*>(dlsym(dlopen(words[1], RTLD_NOW), "clap_entry"));
    entry->init(words[1]);
    const auto factory = static_cast<const clap_plugin_factory*>(entry->get_factory(CLAP_PLUGIN_FACTORY_ID));
    clap_host host{CLAP_VERSION,
                   nullptr,
                   "Test",
                   "",
                   "",
                   "1",
                   [](const clap_host*, const char*) -> const void* { return nullptr; }};
    const clap_plugin* plugin = factory->create_plugin(factory, &host, factory->get_plugin_descriptor(factory, 0)->id);
    plugin->init(plugin), plugin->activate(plugin, 48000, 256, 256), plugin->start_processing(plugin);

    static clap_event_midi key{{sizeof key, 7, 0, CLAP_EVENT_MIDI, 0}, 0, {0x91, 40, 90}};
    const clap_input_events in{nullptr, [](auto) -> uint32_t { return frame == 0; },
                               [](auto, auto) -> const clap_event_header* { return &key.header; }};
    const clap_output_events out{nullptr, [](auto, const clap_event_header* event) {
                                     const auto data = reinterpret_cast<const clap_event_midi*>(event)->data;
                                     processing = false;
                                     if (event->type == CLAP_EVENT_MIDI)
                                         printf("%ld %d %d %d\n", frame + event->time, data[0], data[1], data[2]);
                                     return processing = true;
                                 }};
    float left[256], right[256], *channels[] = {left, right};
    clap_audio_buffer sound{channels, nullptr, 2};
    clap_event_transport time{};
    time.flags = CLAP_TRANSPORT_HAS_TEMPO | CLAP_TRANSPORT_HAS_BEATS_TIMELINE | CLAP_TRANSPORT_HAS_TIME_SIGNATURE |
                 CLAP_TRANSPORT_IS_PLAYING | CLAP_TRANSPORT_IS_LOOP_ACTIVE;
    time.tempo = 100, time.tsig_num = 6, time.tsig_denom = 8, time.loop_end_beats = 3 * CLAP_BEATTIME_FACTOR;
    for (; getchar() != EOF; frame += 256) {
        time.song_pos_beats = std::llround(frame % 86400 / 28800. * CLAP_BEATTIME_FACTOR);
        const clap_process block{frame, 256, &time, nullptr, &sound, 0, 1, &in, &out};
        processing = true, plugin->process(plugin, &block), processing = false;
        fflush(stdout);
    }
    plugin->stop_processing(plugin), plugin->deactivate(plugin), plugin->destroy(plugin), entry->deinit();
    printf("%ld\n", sins);
}
