// All that differs between Linux and Windows.
#pragma once
#include <filesystem>
#include <string>

#ifdef _WIN32
#include <winsock2.h>

inline std::filesystem::path variable(const std::string& name) {
    wchar_t value[4096] = {};
    GetEnvironmentVariableW(std::filesystem::path(name).c_str(), value, std::size(value));
    return value;
}
inline std::filesystem::path dataFolder() {
    const auto chosen = variable("WIN_PD_OVERRIDE_LOCAL_APPDATA");  // as Python's platformdirs does
    return chosen.empty() ? variable("LOCALAPPDATA") : chosen;
}

struct Sockets {
    Sockets() {
        WSADATA ignored;
        WSAStartup(MAKEWORD(2, 2), &ignored);
    }
    ~Sockets() { WSACleanup(); }
};
constexpr int MSG_NOSIGNAL = 0;
constexpr auto poll = WSAPoll;
inline SOCKET openSocket() {
    SOCKET made = WSASocketW(AF_INET, SOCK_STREAM, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    u_long yes = 1;
    ioctlsocket(made, FIONBIO, &yes);
    return made;
}
inline bool wouldWait() { return WSAGetLastError() == WSAEWOULDBLOCK; }
inline void letAppComeForward() { AllowSetForegroundWindow(ASFW_ANY); }

inline void start(const std::string& command) {
    std::wstring line = std::filesystem::u8path(command).wstring();
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    PROCESS_INFORMATION process;
    if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, false, CREATE_NO_WINDOW, nullptr, nullptr, &startup,
                       &process))
        CloseHandle(process.hThread), CloseHandle(process.hProcess);
}

#else
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

inline std::filesystem::path variable(const char* name) { return getenv(name) ? getenv(name) : ""; }
inline std::filesystem::path dataFolder() {
    const auto chosen = variable("XDG_DATA_HOME");
    return chosen.empty() ? variable("HOME") / ".local/share" : chosen;
}

struct Sockets {};
using SOCKET = int;
constexpr SOCKET INVALID_SOCKET = -1;
constexpr auto closesocket = close;
inline SOCKET openSocket() { return socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0); }
inline bool wouldWait() { return errno == EAGAIN || errno == EINTR; }
inline void letAppComeForward() {}

// In a session of its own, and with none of the DAW's open files, such as its sound card.
inline void start(const std::string& command) {
    const std::string line = command + " &";
    const char* words[] = {"sh", "-c", line.c_str(), nullptr};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files), posix_spawn_file_actions_addclosefrom_np(&files, 3);
    posix_spawnattr_t session;
    posix_spawnattr_init(&session), posix_spawnattr_setflags(&session, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    if (pid_t shell; !posix_spawn(&shell, "/bin/sh", &files, &session, const_cast<char**>(words), environ))
        waitpid(shell, nullptr, 0);
    posix_spawn_file_actions_destroy(&files), posix_spawnattr_destroy(&session);
}
#endif
