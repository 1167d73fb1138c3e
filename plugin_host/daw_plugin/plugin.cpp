// Segue inside a DAW. It plays the notes that it is given and reports those that it gets; the app does the rest.
#include "link.hpp"
#include "player.hpp"
#include "preview.hpp"

START_NAMESPACE_DISTRHO

class Segue : public Plugin, Player::Output {
public:
    Segue() : Plugin(PARAMETERS, 0, 1) {}

private:
    enum { PART, PREVIEW, SHOW, LINKED, PARAMETERS };
    static constexpr const char* PARTS[] = {"This track", "Melody", "Chords", "Bass", "Drums"};

    Shared shared;
    Player player{shared, *this};
    Link link{shared};
    Preview preview;
    std::array<MidiEvent, 512> input;
    std::atomic<bool> previewing{true}, switchedOn{false};
    std::atomic<double> ranSeconds{0};  // since its state was restored
    float* samples = nullptr;
    int rendered = 0;

    const char* getLabel() const override { return "Segue"; }
    const char* getMaker() const override { return "Segue"; }
    const char* getLicense() const override { return "GPL-3.0-only"; }
    uint32_t getVersion() const override { return d_version(1, 0, 0); }
    int64_t getUniqueId() const override { return d_cconst('S', 'g', 'u', 'e'); }

    void initAudioPort(bool isInput, uint32_t index, AudioPort& port) override {
        port.groupId = kPortGroupStereo;
        Plugin::initAudioPort(isInput, index, port);
    }

    void initParameter(uint32_t index, Parameter& parameter) override {
        parameter.name = std::array{"Part", "Preview sound", "Show Segue", "Linked"}[index];
        parameter.symbol = std::array{"part", "preview", "show", "linked"}[index];
        parameter.hints = kParameterIsInteger | (index == LINKED ? kParameterIsOutput : kParameterIsAutomatable);
        parameter.ranges = {float(index == PREVIEW), 0, index == PART ? std::size(PARTS) - 1.f : 1};
        if (index != PART) {
            parameter.hints |= kParameterIsBoolean;
            return;
        }
        auto& choices = parameter.enumValues;
        choices.count = std::size(PARTS), choices.restrictedMode = true;
        choices.values = new ParameterEnumerationValue[choices.count];
        for (int i = 0; i < choices.count; ++i) choices.values[i].value = i, choices.values[i].label = PARTS[i];
    }

    float getParameterValue(uint32_t index) const override {
        return std::array<int, PARAMETERS>{shared.part, previewing, switchedOn, shared.linked}[index];
    }

    void setParameterValue(uint32_t index, float value) override {
        if (index == PART) shared.part = std::lround(value);
        if (index == PREVIEW) previewing = value > 0.5;
        // Any flip shows the app, but not the one that comes of opening a project.
        if (index == SHOW && switchedOn.exchange(value > 0.5) != (value > 0.5) && ranSeconds > 0.25)
            shared.showWanted = true;
    }

    void initState(uint32_t, State& state) override { state.key = "segue"; }
    String getState(const char*) const override { return String(link.state().c_str()); }
    void setState(const char*, const char* value) override { ranSeconds = 0, link.restore(value); }

    void activate() override { shared.running = true; }
    void deactivate() override { player.suspend(); }

    void run(const float**, float** outputs, uint32_t frames, const MidiEvent* events, uint32_t count) override {
        count = std::min<size_t>(count, input.size());
        for (uint32_t i = 0; i < count; ++i) {  // DPF can put controllers out of order among the notes
            input[i] = events[i], input[i].frame = std::min(events[i].frame, frames - 1);
            for (uint32_t j = i; j && input[j].frame < input[j - 1].frame; --j) std::swap(input[j], input[j - 1]);
        }
        samples = outputs[0], rendered = 0;
        std::fill_n(samples, frames, 0.f);
        player.play(getTimePosition(), getSampleRate(), frames, input.data(), count);
        renderUntil(frames);
        if (!previewing) std::fill_n(samples, frames, 0.f);
        std::copy_n(samples, frames, outputs[1]);
        ranSeconds = ranSeconds + frames / getSampleRate();
    }

    void send(int frame, Midi midi) override {
        renderUntil(frame);
        preview.hear(midi, getSampleRate());
        const uint32_t size = midi[0] >> 4 == 12 || midi[0] >> 4 == 13 ? 2 : 3;
        writeMidiEvent({uint32_t(frame), size, {midi[0], midi[1], midi[2]}, nullptr});
    }

    void renderUntil(int frame) { preview.render(samples + rendered, frame - rendered), rendered = frame; }
};

Plugin* createPlugin() { return new Segue; }

END_NAMESPACE_DISTRHO
