// A timer that fires only if the host runs an event loop.
#pragma once
#include <functional>

#ifdef _WIN32
#include <windows.h>

struct EventTimer {
    static inline std::function<void()> job;
    static void CALLBACK fire(HWND, UINT, UINT_PTR timer, DWORD) { KillTimer(nullptr, timer), job(); }
    void start(std::function<void()> wanted) { job = wanted, SetTimer(nullptr, 0, 10, fire); }
};

#else
#include "src/travesty/view.h"

// On Linux a host offers its loop through its context, which the build has DPF store here.
inline v3_funknown** hostContext = nullptr;

struct EventTimer {
    struct Handler : v3_timer_handler_cpp { std::function<void()> job; } handler, *object = &handler;
    v3_run_loop** loop = nullptr;

    void start(std::function<void()> wanted) {
        handler.job = wanted;
        if (loop || !hostContext || v3_cpp_obj_query_interface(hostContext, v3_run_loop_iid, &loop) != V3_OK) return;
        handler.query_interface = [](void*, const uint8_t*, void**) -> v3_result { return V3_NO_INTERFACE; };
        handler.ref = handler.unref = [](void*) -> uint32_t { return 1; };
        handler.timer.on_timer = [](void* self) { (*static_cast<Handler**>(self))->job(); };
        v3_cpp_obj(loop)->register_timer(loop, reinterpret_cast<v3_timer_handler**>(&object), 10);
    }
};
#endif
