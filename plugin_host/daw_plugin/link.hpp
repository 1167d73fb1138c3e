// The thread that talks to the app, and the state that the DAW saves. docs/daws.md describes the messages.
#pragma once
#include <chrono>
#include <cstring>
#include <fstream>
#include <mutex>
#include <thread>

#include "shared.hpp"
#include "system.hpp"

class Link : Sockets {
public:
    explicit Link(Shared& shared) : shared(shared), thread([this] { run(); }) {}
    ~Link() { closing = true, thread.join(), hangUp(); }

    // The take, a space, and the song, which only the app can read.
    std::string state() const {
        std::lock_guard lock(mutex);
        return take + " " + song;
    }

    // The link is made again, so that nothing that the app sent for the state before can overwrite this one.
    void restore(std::string_view state) {
        std::lock_guard lock(mutex);
        const size_t space = std::min(state.find(' '), state.size());
        take = state.substr(0, space), song = state.substr(std::min(space + 1, state.size())), restored = true;
        shared.offer(new Take(take));
    }

private:
    using Clock = std::chrono::steady_clock;
    using Milliseconds = std::chrono::milliseconds;
    enum Message : char { SONG = 'S', PART = 'P', SHOW = 'W', RECORDS = 'R', TAKE = 'T', JAM = 'J', CUE = 'C' };
    static constexpr const char* GREETING = "Segue link 001 ";
    static constexpr size_t HEAD = 5, TOKEN = 32, MOST_BYTES = 1 << 28, MOST_UNSENT = 1 << 23;
    static constexpr Milliseconds RETRY{250}, PATIENCE{5000}, STARTING{20000};

    Shared& shared;
    const std::filesystem::path folder = dataFolder() / "segue" / "daw";
    mutable std::mutex mutex;
    std::string take, song;
    bool restored = false;
    SOCKET socket = INVALID_SOCKET;
    std::string answer, inbox, outbox, unsent;
    Record latest{};
    int partSent = -1;
    Clock::time_point dialled, started;
    std::atomic<bool> closing{false};
    std::thread thread;

    std::ifstream file(const char* name) const { return std::ifstream(folder / name); }

    void run() {
        while (!closing) {
            delete shared.retired.exchange(nullptr);
            gather();
            if (socket == INVALID_SOCKET && shared.running && Clock::now() - dialled > RETRY) dial();
            if (socket == INVALID_SOCKET)
                startIfWanted(), std::this_thread::sleep_for(Milliseconds(10));
            else if (!exchange())
                hangUp(), startIfWanted();
        }
    }

    // What is played while the app is away waits for it, less the playhead's ticks.
    void gather() {
        for (const Record* record; (record = shared.records.front()); shared.records.pop()) {
            if (unsent.size() > MOST_UNSENT) unsent.clear();
            if (record->kind <= Kind::MARK) latest = *record;
            if (shared.linked || record->kind != Kind::TICK) keep(*record);
        }
    }

    void keep(const Record& record) { unsent.append(reinterpret_cast<const char*>(&record), sizeof record); }

    void startIfWanted() {
        if (!shared.showWanted.exchange(false) || (started != Clock::time_point() && Clock::now() - started < STARTING))
            return;
        if (std::string command; std::getline(file("command"), command)) started = Clock::now(), start(command);
    }

    void dial() {
        dialled = Clock::now();
        uint16_t port;
        std::string token;
        if (!(file("link") >> port >> token >> answer) || answer.size() != TOKEN) return;
        sockaddr_in address{};
        address.sin_family = AF_INET, address.sin_port = htons(port), address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        const int yes = 1;
        socket = openSocket();
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&yes), sizeof yes);
        connect(socket, reinterpret_cast<sockaddr*>(&address), sizeof address);
        outbox = GREETING + token;
    }

    void hangUp() {
        if (socket != INVALID_SOCKET) closesocket(socket);
        socket = INVALID_SOCKET, shared.linked = shared.jamming = false, partSent = -1, inbox.clear();
    }

    void post(Message kind, std::string_view body) {
        const uint32_t size = body.size();
        outbox.append(reinterpret_cast<const char*>(&size), sizeof size).append(1, kind).append(body);
    }

    // Returns false when the link is lost.
    bool exchange() {
        if (shared.linked && outbox.empty()) {
            if (const char part = shared.part; part != partSent) post(PART, {&part, 1}), partSent = part;
            if (!unsent.empty()) post(RECORDS, unsent), unsent.clear();
            if (shared.showWanted.exchange(false)) letAppComeForward(), post(SHOW, "");
        }
        pollfd watched{socket, short(outbox.empty() ? POLLIN : POLLIN | POLLOUT), 0};
        poll(&watched, 1, shared.jamming ? 1 : 15);
        if (watched.revents & POLLOUT) {
            const int sent = send(socket, outbox.data(), outbox.size(), MSG_NOSIGNAL);
            if (sent < 0 && !wouldWait()) return false;
            outbox.erase(0, std::max(sent, 0));
        }
        if (watched.revents & ~POLLOUT) {
            char bytes[1 << 16];
            const int got = recv(socket, bytes, sizeof bytes, 0);
            if (got == 0 || (got < 0 && !wouldWait())) return false;
            inbox.append(bytes, std::max(got, 0));
        }
        std::lock_guard lock(mutex);
        return shared.linked ? !restored && obey() : recognise();
    }

    // Until the other end has shown that it wrote the link file, it is told nothing and obeyed in nothing.
    bool recognise() {
        if (inbox.size() < TOKEN) return Clock::now() - dialled < PATIENCE;
        if (inbox.compare(0, TOKEN, answer)) return false;
        inbox.erase(0, TOKEN), restored = false, started = {}, shared.linked = true;
        post(SONG, song);
        if (latest.bpm && !latest.playing) keep(latest);  // the tempo and meter, which a DAW at rest does not repeat
        return true;
    }

    bool obey() {
        for (uint32_t size; inbox.size() >= HEAD; inbox.erase(0, HEAD + size)) {
            std::memcpy(&size, inbox.data(), sizeof size);
            if (inbox.size() - HEAD < size) return size <= MOST_BYTES;
            const std::string_view body(inbox.data() + HEAD, size);
            const char kind = inbox[HEAD - 1];
            if (kind == TAKE) take = body, shared.offer(new Take(take));
            if (kind == SONG) song = body;
            if (kind == JAM) shared.jamming = size && body[0];
            if (Cue cue; kind == CUE && size == sizeof cue) {
                std::memcpy(&cue, body.data(), size);
                if (!shared.cues.push(cue)) return false;  // a release may be lost, so the jam ends
            }
        }
        return true;
    }
};
